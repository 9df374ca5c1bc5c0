"""Bytes to values and back, for any declared blocks. The array codec, which loads Numba, is in `arrays`."""

from collections.abc import Callable
from typing import Any

from fusewire.codec.fast import Codec, Data, codec_for, command_bytes_from_json, schema_named_by, to_json
from fusewire.protocol import DecodeError, EncodeError, Record, Schema, View
from fusewire.protocol.declare import schema_of

__all__ = [
    "Codec",
    "DecodeError",
    "EncodeError",
    "codec_for",
    "command_bytes_from_json",
    "decode",
    "decode_command",
    "encode",
    "to_json",
]

_NAMING_BYTES = 3  # the wire version and the game's id
_decoders: dict[bytes, Callable[[Data], Any]] = {}  # by those bytes
_encoders: dict[type, Callable[[Any], bytes]] = {}


def decode(data: Data, schema: Schema | None = None) -> Any:
    """Read one snapshot, whole and alone. With no schema, it is read as the installed game that it names."""
    if schema or type(data) is not bytes:
        return codec_for(schema or schema_named_by(data)).decode(data)
    if (decoder := _decoders.get(data[:_NAMING_BYTES])) is None:
        decoder = _decoders[data[:_NAMING_BYTES]] = codec_for(schema_named_by(data)).decode
    return decoder(data)


def decode_command(data: Data, schema: Schema) -> Any:
    """Read one command. It has no header, so it needs its game's schema."""
    return codec_for(schema).decode_command(data)


def encode(snapshot: View | Record) -> bytes:
    """Write a snapshot, or a command."""
    if (kind := type(snapshot)) not in _encoders:
        codec = codec_for(schema_of(snapshot))
        _encoders[kind] = codec.encode if isinstance(snapshot, View) else codec.encode_command
    return _encoders[kind](snapshot)
