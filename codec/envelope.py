"""Writing the header and block prefixes around records, whichever way the records are packed."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

from fusewire.protocol import Block, EncodeError, Field, Schema, View
from fusewire.protocol.declare import Header
from fusewire.protocol.schema import Reader

Packer = Callable[[Any], bytes]


def reader_of(seat: int | None) -> Reader:
    return "spectator" if seat is None else "seat"


def count_problem(block: Block, count: int) -> str | None:
    if block.least <= count <= block.most:
        return None
    legal = f"exactly {block.most}" if block.least == block.most else f"{block.least} to {block.most}"
    return f"holds {count} records, and must hold {legal}"


def repeated(block: str, field: Field, values: Any) -> Any:
    """The values of a repeated field, if there is the right number of them."""
    in_order = isinstance(values, Sequence) or getattr(values, "ndim", None) == 1
    if not in_order or len(values) != field.count:
        raise EncodeError(block, field.name, f"needs exactly {field.count} values")
    return values


def refuse_record(block: str, record: object) -> NoReturn:
    raise EncodeError(block, "record", f"a {type(record).__name__} is not this block's record")


def write_snapshot(schema: Schema, snapshot: View, packers: Mapping[str, Packer]) -> bytes:
    blocks = []
    for block in schema.blocks_for(reader_of(snapshot.seat)):
        if not hasattr(snapshot, block.name):
            raise EncodeError("header", "seat", f"{snapshot.seat} is not legal in a {type(snapshot).__name__}")
        held = getattr(snapshot, block.name)
        records = () if held is None else held if block.many else (held,)
        if not isinstance(records, (list, tuple)):
            raise EncodeError(block.name, "length", f"needs a list of records, not a {type(held).__name__}")
        if problem := count_problem(block, len(records)):
            raise EncodeError(block.name, "length", problem)
        if records:
            blocks.append(bytes((block.id, block.size * len(records))) + b"".join(map(packers[block.name], records)))
    header = Header(
        wire_version=schema.wire_version,
        game_id=schema.game_id,
        layout_version=schema.layout_version,
        tick=snapshot.tick,
        seat=snapshot.seat,
        last_command=snapshot.last_command,
        block_count=len(blocks),
    )
    return packers["header"](header) + b"".join(blocks)
