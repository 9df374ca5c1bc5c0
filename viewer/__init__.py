"""The browser page, and its bridge to the gRPC API."""
