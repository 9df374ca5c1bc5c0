"""The life of a job: a client is issued it, plays it, and returns a result that the ladder verifies."""
