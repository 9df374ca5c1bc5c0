"""The JSON form of snapshots and commands: the decoded records, field for field."""

import reprlib
from operator import methodcaller

import msgspec

from fusewire.codec.fast import codec_for
from fusewire.protocol import EncodeError, Schema
from fusewire.protocol.declare import classes_of


def to_json(value: msgspec.Struct) -> str:
    return msgspec.json.encode(value, enc_hook=methodcaller("tolist")).decode()  # a field may hold a NumPy value


def command_bytes_from_json(text: str | bytes, schema: Schema) -> bytes:
    """A field that is left out does nothing."""
    try:
        values = msgspec.json.decode(text, type=dict[str, object])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise EncodeError("command", "json", f"is not a JSON object: {error}") from None
    command = classes_of(schema).records["command"]
    for name in values:
        if name not in command.__struct_fields__:
            raise EncodeError(
                "command", "json", f"{reprlib.repr(name)} is not one of {', '.join(command.__struct_fields__)}"
            )
    return codec_for(schema).encode_command(command(**values))
