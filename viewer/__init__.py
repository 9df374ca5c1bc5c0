"""The viewer is a browser page, and a web server that bridges it to the gRPC API and to replays."""
