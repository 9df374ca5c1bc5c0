"""Protobuf that today's generated classes cannot write."""

from google.protobuf.wrappers_pb2 import BytesValue

_TAG = b"\xc2\x3e"  # field 1000, with a length


def unknown_field(payload: bytes) -> bytes:
    """Append it to any serialised message."""
    return _TAG + (BytesValue(value=payload).SerializeToString()[1:] or b"\0")
