"""Golden vectors for decoders and command encoders, and the runner that feeds them to any program."""
