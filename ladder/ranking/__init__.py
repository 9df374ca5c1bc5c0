"""The arithmetic of a ranking: which battles count, each bot's score, and who should play next."""
