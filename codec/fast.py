"""The everyday codec, which turns one snapshot or command at a time into records or JSON, and back."""

import reprlib
from collections import Counter
from collections.abc import Callable
from functools import cache, cached_property
from operator import methodcaller
from typing import Any

import msgspec

from fusewire.codec import codegen
from fusewire.protocol import DecodeError, EncodeError, Record, Schema, View
from fusewire.protocol.declare import HEADER, classes_of
from fusewire.protocol.game import installed_games

Data = bytes | bytearray | memoryview
_KEPT_CODECS = 64
(_GAME_ID,) = (field for field in HEADER.fields if field.name == "game_id")
_START = _GAME_ID.offset // 8
_END = _START + _GAME_ID.bits // 8


class Codec:
    """The decoders and encoders of one schema. Get it from `codec_for`, since building one takes milliseconds."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.decode: Callable[[Data], Any] = codegen.snapshot_decoder(schema)  # reads a snapshot
        self.decode_command: Callable[[Data], Any] = codegen.command_decoder(schema)  # reads a command
        self.encode_command: Callable[[Record], bytes] = codegen.command_encoder(schema)  # writes a command

    @cached_property
    def encode(self) -> Callable[[View], bytes]:
        """The function that writes a snapshot. It is made on first use, since a bot never needs it."""
        return codegen.snapshot_encoder(self.schema)


_codecs: dict[str, Codec] = {}  # by identity, since hashing a schema would cost a tenth of reading a command


def codec_for(schema: Schema) -> Codec:
    """Return the codec of a schema. It is built on first use, and then kept."""
    try:
        return _codecs[schema.identity]
    except KeyError:
        if len(_codecs) >= _KEPT_CODECS:
            _codecs.clear()
        return _codecs.setdefault(schema.identity, Codec(schema))


@cache
def _installed() -> dict[bytes, Schema]:
    """Map each id's bytes to its game's schema. An id that two games share names neither."""
    schemas = [game.schema for game in installed_games().values()]
    uses = Counter(schema.game_id for schema in schemas)
    return {each.game_id.to_bytes(_END - _START, "little"): each for each in schemas if uses[each.game_id] == 1}


def schema_named_by(data: Data) -> Schema:
    """Find the schema of the installed game whose id a snapshot holds."""
    schema = _installed().get(bytes(data[_START:_END]))
    if schema is None:
        from fusewire.codec.reference import read_header

        game_id = read_header(bytes(data))[_GAME_ID.name]
        twins = " and ".join(key for key, game in installed_games().items() if game.schema.game_id == game_id)
        problem = f"{twins} share the id {game_id}" if twins else f"no installed game has id {game_id}"
        raise DecodeError(HEADER.name, _GAME_ID.name, _START, f"{problem}: pass its schema")
    return schema


def to_json(value: msgspec.Struct) -> str:
    """Write the JSON form of a snapshot or a command, which is its decoded record, field for field."""
    return msgspec.json.encode(value, enc_hook=methodcaller("tolist")).decode()  # a field may hold a NumPy value


def command_bytes_from_json(text: str | bytes, schema: Schema) -> bytes:
    """Encode a command that is given in its JSON form. A field that is left out does nothing."""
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
