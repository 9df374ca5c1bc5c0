"""Scripted situations for an agent in any language, in real rooms over real gRPC."""
