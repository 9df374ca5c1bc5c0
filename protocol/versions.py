"""The versions that belong to no game. Each game has its own layout and behaviour versions."""

WIRE_VERSION = 1  # the snapshot header and the block prefix
API_VERSION = 1  # the messages of the Play stream, and their order
