"""Finding the schema of a snapshot that comes with none."""

from collections import Counter
from functools import cache

from fusewire.protocol import DecodeError, Schema
from fusewire.protocol.declare import HEADER
from fusewire.protocol.game import installed_games

(_GAME_ID,) = (field for field in HEADER.fields if field.name == "game_id")
_START = _GAME_ID.offset // 8
_END = _START + _GAME_ID.bits // 8


@cache
def _installed() -> dict[bytes, Schema]:
    """An id that two games share names neither."""
    schemas = [game.schema for game in installed_games().values()]
    uses = Counter(schema.game_id for schema in schemas)
    return {each.game_id.to_bytes(_END - _START, "little"): each for each in schemas if uses[each.game_id] == 1}


def schema_named_by(data: bytes | bytearray | memoryview) -> Schema:
    schema = _installed().get(bytes(data[_START:_END]))
    if schema is None:
        from fusewire.codec.reference import read_header

        game_id = read_header(bytes(data))[_GAME_ID.name]
        twins = " and ".join(key for key, game in installed_games().items() if game.schema.game_id == game_id)
        problem = f"{twins} share the id {game_id}" if twins else f"no installed game has id {game_id}"
        raise DecodeError(HEADER.name, _GAME_ID.name, _START, f"{problem}: pass its schema")
    return schema
