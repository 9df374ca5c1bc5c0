"""Checks of a game: that rooms, replays and rankings can rely on it."""
