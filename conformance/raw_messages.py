"""Messages built by hand from raw integers, with the values that those stand for. They may be as wrong as a case needs.

This reads the schema and shares no code with the codecs or the quantiser, so that their faults fail the vectors.
"""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

from google.protobuf.wrappers_pb2 import BytesValue

from fusewire.protocol.schema import Block, Field, Layout, Reader, Schema

Raws = Mapping[str, int]  # by field. A repeated field has this last, and samples before it.
_UNKNOWN_TAG = b"\xc2\x3e"  # field 1000, with a length


def sample(field: Field, salt: object) -> int:
    """Pick a legal raw value by a hash of its name, so that no vector changes when other fields are added."""
    return field.low + zlib.crc32(f"{field.name} {salt}".encode()) % (field.high - field.low + 1)


def samples(layout: Layout, number: int = 0) -> Raws:
    return {field.name: sample(field, (layout.name, number)) for field in layout.fields}


def pack(layout: Layout, raws: Raws) -> bytes:
    """Write a record one bit at a time. Shifting a negative integer gives its two's complement."""
    data = bytearray(layout.size)
    for field in layout.fields:
        for index, raw in enumerate(_each(field, raws)):
            for bit in range(field.bits):
                byte, place = divmod(field.offset + index * field.bits + bit, 8)
                data[byte] |= (raw >> bit & 1) << place
    return bytes(data)


def value_of(field: Field, raw: int) -> Any:
    if raw == field.absent:
        return None
    if field.kind in ("number", "angle"):
        return float(raw * Fraction(*field.step))
    return raw == 1 if field.kind == "flag" else dict(enumerate(field.choices)).get(raw, raw)


def values_of(layout: Layout, raws: Raws) -> dict[str, Any]:
    values = {}
    for field in layout.fields:
        each = [value_of(field, raw) for raw in _each(field, raws)]
        values[field.name] = each if field.count > 1 else each[0]
    return values


def illegal_raws(field: Field) -> Iterator[tuple[str, int]]:
    """Yield the nearest raw value past each end of the range, where the bits can hold one."""
    floor = -(2 ** (field.bits - 1)) if field.signed else 0
    for end, raw in (("lowest", field.low - 1), ("highest", field.high + 1)):
        if floor <= raw < floor + 2**field.bits and raw != field.absent:
            yield end, raw


def _each(field: Field, raws: Raws) -> list[int]:
    return [*(sample(field, index) for index in range(field.count - 1)), raws[field.name]]


def prefixed(block_id: int, payload: bytes) -> bytes:
    return bytes([block_id, len(payload)]) + payload


def idle_raws(layout: Layout) -> Raws:
    return {field.name: field.absent or 0 for field in layout.fields}


def pack_command(schema: Schema, raws: Raws) -> bytes:
    """Write the record, then each block that has a field among `raws` and is not idle. Other fields are idle."""
    data = pack(schema.command, {**idle_raws(schema.command), **raws})
    for block in schema.command_blocks:
        idle = idle_raws(block)
        own = {**idle, **raws}
        if idle.keys() & raws.keys() and any(set(_each(field, own)) != {idle[field.name]} for field in block.fields):
            data += prefixed(block.id, pack(block, own))
    return data


@dataclass(frozen=True)
class RawSnapshot:
    """A snapshot as raw integers. Nothing here checks it, so it can be as wrong as a vector needs."""

    schema: Schema
    reader: Reader
    header: Raws
    records: Mapping[Block, Sequence[Raws]]

    @classmethod
    def least(cls, schema: Schema, reader: Reader) -> Self:
        """Make a snapshot with only the blocks that its reader always gets."""
        nobody = next(field.absent for field in schema.header.fields if field.name == "seat")
        assert nobody is not None
        header = {name: getattr(schema, name) for name in ("wire_version", "game_id", "layout_version")}
        header |= {"tick": 70_000, "seat": 1 if reader == "seat" else nobody, "last_command": 69_996}
        return cls(schema, reader, header, {}).counted({block: block.least for block in schema.blocks_for(reader)})

    def counted(self, counts: Mapping[Block, int]) -> Self:
        made = {block: [samples(block, number) for number in range(count)] for block, count in counts.items()}
        return replace(self, records={**self.records, **made})

    def having(self, layout: Layout, raws: Raws) -> Self:
        """Make a copy with these values in the header, or in a block's last record."""
        if not isinstance(layout, Block):
            return replace(self, header={**self.header, **raws})
        *others, last = self.records[layout] or [samples(layout)]
        return replace(self, records={**self.records, layout: [*others, {**last, **raws}]})

    def blocks(self) -> dict[int, bytes]:
        """Write each block with its prefix, by id."""
        payloads = {block.id: b"".join(pack(block, raws) for raws in own) for block, own in self.records.items()}
        return {block_id: prefixed(block_id, payload) for block_id, payload in sorted(payloads.items()) if payload}

    def around(self, blocks: Sequence[bytes]) -> bytes:
        """Write the header, and then these blocks."""
        return pack(self.schema.header, {"block_count": len(blocks), **self.header}) + b"".join(blocks)

    def data(self, instead: Mapping[int, bytes] | None = None) -> bytes:
        """Write the snapshot, with some blocks added or replaced."""
        return self.around([block for _, block in sorted({**self.blocks(), **(instead or {})}.items())])

    def decoded(self) -> dict[str, Any]:
        header = values_of(self.schema.header, {"block_count": 0, **self.header})
        view = {name: header[name] for name in ("tick", "seat", "last_command")}
        for block in self.schema.blocks_for(self.reader):
            records = [values_of(block, raws) for raws in self.records[block]]
            view[block.name] = records if block.many else records[0] if records else None
        return view


def unknown_ids(schema: Schema) -> list[int]:
    return sorted(set(range(1, 256)) - {block.id for block in schema.blocks})


def unknown_field(payload: bytes) -> bytes:
    """Write a protobuf field that no generated class knows. It can follow any serialised message."""
    return _UNKNOWN_TAG + (BytesValue(value=payload).SerializeToString()[1:] or b"\0")
