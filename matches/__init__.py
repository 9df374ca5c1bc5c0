"""Staging a match: finding bots, launching them, and seeing it through."""
