"""The readable codec, on construct. It is slow, and says exactly what is wrong with bad bytes or values.

The faster codecs only notice that something is wrong, and come here for the error.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import construct

from fusewire.codec.command_blocks import missing_block
from fusewire.protocol import WIRE_VERSION, Block, DecodeError, EncodeError, Field, Record, Schema, View
from fusewire.protocol.declare import HEADER, Header, classes_of
from fusewire.protocol.quantise import dequantise, is_legal, quantiser
from fusewire.protocol.schema import PREFIX_BYTES, CommandBlock, Layout, Reader


@dataclass(frozen=True)
class RawRecord:
    """One record as it lay in the bytes: each field's raw integers, by name."""

    layout: Layout
    offset: int
    raw: dict[str, list[int]]


@dataclass(frozen=True)
class Prefix:
    """The start of a block. `block` is None for one that the schema does not know."""

    offset: int
    id: int
    length: int
    block: Layout | None


def decode(data: bytes, schema: Schema) -> View:
    header, *records = (part for part in walk(data, schema) if isinstance(part, RawRecord))
    values = _values(header, schema)
    reader = _reader_of(values["seat"])
    blocks = []
    for block in classes_of(schema).schema.blocks_for(reader):
        own = [_record(read, schema) for read in records if read.layout.name == block.name]
        blocks.append(own if block.many else next(iter(own), None))
    return classes_of(schema).views[reader](values["tick"], values["seat"], values["last_command"], *blocks)


def decode_command(data: bytes, schema: Schema) -> Record:
    reads = [part for part in walk_command(data, schema) if isinstance(part, RawRecord)]
    values = {name: value for read in reads for name, value in _values(read, schema).items()}
    return classes_of(schema).records["command"](**values)


def encode(snapshot: View, schema: Schema) -> bytes:
    blocks = []
    for block in schema.blocks_for(_reader_of(snapshot.seat)):
        if not hasattr(snapshot, block.name):
            raise EncodeError("header", "seat", f"{snapshot.seat} is not legal in a {type(snapshot).__name__}")
        held = getattr(snapshot, block.name)
        records = () if held is None else held if block.many else (held,)
        if not isinstance(records, (list, tuple)):
            raise EncodeError(block.name, "length", f"needs a list of records, not a {type(held).__name__}")
        if problem := block.count_problem(len(records)):
            raise EncodeError(block.name, "length", problem)
        if records:
            payload = b"".join(_build(block, record) for record in records)
            blocks.append(bytes((block.id, len(payload))) + payload)
    header = Header(
        wire_version=schema.wire_version,
        game_id=schema.game_id,
        layout_version=schema.layout_version,
        tick=snapshot.tick,
        seat=snapshot.seat,
        last_command=snapshot.last_command,
        block_count=len(blocks),
    )
    return _build(HEADER, header) + b"".join(blocks)


def encode_command(command: Record, schema: Schema) -> bytes:
    own = classes_of(schema).schema
    _expect_fields(own.whole_command, command)
    data = _pack(own.command, _raws("command", own.command, command))
    raws = [(block, _raws("command", block, command)) for block in own.command_blocks]
    for block, raw in raws:
        if any(value != field.idle for field in block.fields for value in raw[field.name]):
            if all(known.id != block.id for known in schema.command_blocks):
                raise missing_block(block)
            data += bytes((block.id, block.size)) + _pack(block, raw)
    return data


def read_header(data: bytes) -> dict[str, Any]:
    """Read the header's values, for any game."""
    return {name: raws[0] for name, raws in _read_header(data).raw.items()}


def walk(data: bytes, schema: Schema) -> Iterator[RawRecord | Prefix]:
    """Yield the parts of a snapshot in order, up to the first fault."""
    header = _read_header(data)
    _expect(header, "game_id", schema.game_id, f"the schema is for {schema.game}, id")
    _expect(header, "layout_version", schema.layout_version, f"this reader knows {schema.game}'s layout")
    yield header
    reader = _reader_of(_values(header, schema)["seat"])
    known = {block.id: block for block in schema.blocks}
    missing = [block for block in schema.blocks_for(reader) if block.least]
    offset, previous = HEADER.size, 0
    for _ in range(header.raw["block_count"][0]):
        prefix = _read_prefix(data, offset, previous, known)
        block, start = known.get(prefix.id), offset + PREFIX_BYTES
        if block and reader not in block.readers:
            raise DecodeError(block.name, "id", offset, f"this block is never sent to a {reader}")
        yield prefix
        if block:
            yield from (_read(data, at, block) for at in range(start, start + prefix.length, block.size))
        elif start + prefix.length > len(data):
            raise DecodeError(f"block {prefix.id}", "payload", len(data), "the bytes end too soon")
        missing = [required for required in missing if required is not block]
        offset, previous = start + prefix.length, prefix.id
    if len(data) > offset:
        problem = f"the bytes should end here, and there are {len(data) - offset} more"
        raise DecodeError("header", "block_count", offset, problem)
    if missing:
        raise DecodeError(missing[0].name, "id", offset, f"this block is missing, and every {reader} gets it")


def walk_command(data: bytes, schema: Schema) -> Iterator[RawRecord | Prefix]:
    """Yield the parts of a command in order, up to the first fault."""
    yield _read(data, 0, schema.command)
    known = {block.id: block for block in schema.command_blocks}
    offset, previous = schema.command.size, 0
    while offset < len(data):
        if len(data) - offset < PREFIX_BYTES:
            raise DecodeError("command", "length", offset, "a byte is left over, which is too little for a block")
        block = _command_block(data, offset, previous, known)
        yield Prefix(offset, block.id, block.size, block)
        yield _read(data, offset + PREFIX_BYTES, block)
        offset, previous = offset + PREFIX_BYTES + block.size, block.id


def _reader_of(seat: int | None) -> Reader:
    return "spectator" if seat is None else "seat"


def _command_block(data: bytes, offset: int, previous: int, known: dict[int, CommandBlock]) -> CommandBlock:
    """An unknown block is refused, since its sender would believe that the order had been obeyed."""
    block_id, length = data[offset : offset + PREFIX_BYTES]
    if (block := known.get(block_id)) is None:
        names = ", ".join(f"{each.id} ({each.name})" for each in known.values()) or "none"
        raise DecodeError(f"block {block_id}", "id", offset, f"no such command block is known: the game has {names}")
    if block_id <= previous:
        raise DecodeError(block.name, "id", offset, f"id {block_id} follows {previous}, and ids must rise")
    if length != block.size:
        raise DecodeError(block.name, "length", offset + 1, f"is {length}, and the block takes {block.size} bytes")
    return block


def _read_header(data: bytes) -> RawRecord:
    # Another version may have another header, so nothing past this byte can be trusted.
    if len(data) and data[0] != WIRE_VERSION:
        raise DecodeError("header", "wire_version", 0, f"is {data[0]}, and this reader knows version {WIRE_VERSION}")
    return _read(data, 0, HEADER)


def _expect(header: RawRecord, name: str, wanted: int, because: str) -> None:
    (found,) = header.raw[name]
    if found != wanted:
        offset = next(field.offset // 8 for field in HEADER.fields if field.name == name)
        raise DecodeError("header", name, offset, f"is {found}, and {because} {wanted}")


def _read_prefix(data: bytes, offset: int, previous: int, known: dict[int, Block]) -> Prefix:
    if offset == len(data):
        raise DecodeError("header", "block_count", offset, "the bytes end before the last block")
    block_id = data[offset]
    block = known.get(block_id)
    name = block.name if block else f"block {block_id}"
    if block_id <= previous:
        raise DecodeError(name, "id", offset, f"id {block_id} follows {previous}, and ids must rise")
    if offset + 1 == len(data):
        raise DecodeError(name, "length", offset + 1, "the bytes end too soon")
    length = data[offset + 1]
    problem = None
    if length == 0:
        problem = "is 0, and an empty block must be left out"
    elif block and length % block.size:
        problem = f"{length} bytes are not whole records of {block.size}"
    elif block:
        problem = block.count_problem(length // block.size)
    if problem:
        raise DecodeError(name, "length", offset + 1, problem)
    return Prefix(offset, block_id, length, block)


@cache
def _format(word: tuple[Field, ...]) -> Any:
    """Build the construct that turns a word's bytes into a list of raw integers for each field."""
    if len(word) == 1:
        (field,) = word
        whole = construct.BytesInteger(field.bits // 8, signed=field.signed, swapped=True)
        return construct.Struct(field.name / construct.Array(field.count, whole))
    # construct reads the most significant bit first, and ours are counted from the least.
    parts = [field.name / construct.Array(1, construct.BitsInteger(field.bits)) for field in reversed(word)]
    return construct.ByteSwapped(construct.BitStruct(*parts))


def _read(data: bytes, offset: int, layout: Layout) -> RawRecord:
    raw = {}
    for word in layout.words():
        start, shape = offset + word[0].offset // 8, _format(word)
        if start + shape.sizeof() > len(data):
            raise DecodeError(layout.name, word[0].name, len(data), "the bytes end too soon")
        parsed = shape.parse(bytes(data[start : start + shape.sizeof()]))
        for field in word:
            raw[field.name] = list(parsed[field.name])
            for index, value in enumerate(raw[field.name]):
                if not is_legal(field, value):
                    at = offset + (field.offset + index * field.bits) // 8
                    raise DecodeError(
                        layout.name, field.name, at, f"raw {value} is outside {field.low} to {field.high}"
                    )
    return RawRecord(layout, offset, raw)


def _values(read: RawRecord, schema: Schema) -> dict[str, Any]:
    choices = classes_of(schema).choices
    record = "command" if isinstance(read.layout, CommandBlock) else read.layout.name
    values = {}
    for field in read.layout.fields:
        named = choices.get((record, field.name), ())
        each = tuple(dequantise(field, raw, named) for raw in read.raw[field.name])
        values[field.name] = each if field.count > 1 else each[0]
    return values


def _record(read: RawRecord, schema: Schema) -> Record:
    return classes_of(schema).records[read.layout.name](**_values(read, schema))


def _build(layout: Layout, record: Any) -> bytes:
    _expect_fields(layout, record)
    return _pack(layout, _raws(layout.name, layout, record))


def _expect_fields(layout: Layout, record: Any) -> None:
    if getattr(record, "__struct_fields__", None) != tuple(field.name for field in layout.fields):
        raise EncodeError(layout.name, "record", f"a {type(record).__name__} is not this block's record")


def _raws(name: str, layout: Layout, record: Any) -> dict[str, list[int]]:
    raw = {}
    for field in layout.fields:
        value = getattr(record, field.name)
        values = value if field.count > 1 else (value,)
        in_order = isinstance(values, Sequence) or getattr(values, "ndim", None) == 1
        if not in_order or len(values) != field.count:
            raise EncodeError(name, field.name, f"needs exactly {field.count} values")
        raw[field.name] = list(map(quantiser(name, field), values))
    return raw


def _pack(layout: Layout, raw: dict[str, list[int]]) -> bytes:
    return b"".join(_format(word).build(raw) for word in layout.words())
