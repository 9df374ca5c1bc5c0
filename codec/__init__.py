"""Bytes to values and back, for any declared blocks. The array codec, which loads Numba, is in `arrays`."""

from typing import Any

from fusewire.codec.fast import Codec, Data, codec_for
from fusewire.codec.lookup import schema_named_by
from fusewire.protocol import DecodeError, EncodeError, Record, Schema, View
from fusewire.protocol.declare import schema_of

__all__ = ["Codec", "DecodeError", "EncodeError", "codec_for", "decode", "decode_command", "encode"]

_NAMING_BYTES = 3  # the wire version and the game's id
_by_start: dict[bytes, Codec] = {}


def decode(data: Data, schema: Schema | None = None) -> Any:
    """Read one snapshot, whole and alone. With no schema, that of the installed game which it names."""
    if schema or type(data) is not bytes:
        return codec_for(schema or schema_named_by(data)).decode(data)
    if (codec := _by_start.get(data[:_NAMING_BYTES])) is None:
        codec = _by_start[data[:_NAMING_BYTES]] = codec_for(schema_named_by(data))
    return codec.decode(data)


def decode_command(data: Data, schema: Schema) -> Any:
    """Read one command. It has no header, so it needs its game's schema."""
    return codec_for(schema).decode_command(data)


def encode(snapshot: View | Record) -> bytes:
    """Write a snapshot, or a command."""
    codec = codec_for(schema_of(snapshot))
    return codec.encode(snapshot) if isinstance(snapshot, View) else codec.encode_command(snapshot)
