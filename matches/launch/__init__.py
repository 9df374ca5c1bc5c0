"""Bots as processes: starting them, watching them, timing them and ending them."""
