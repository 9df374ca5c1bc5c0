"""Reinforcement-learning environments that run the server's own kernels."""
