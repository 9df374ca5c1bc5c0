"""Descriptions of a game's schema in formats that other languages' tools read."""
