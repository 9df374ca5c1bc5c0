"""The everyday codec: one snapshot or command at a time, to and from records."""

from collections.abc import Callable
from functools import lru_cache
from itertools import compress
from operator import is_not
from typing import Any

import msgspec

from fusewire.codec.command_blocks import framing_for
from fusewire.codec.envelope import Packer, refuse_record, repeated, write_snapshot
from fusewire.codec.generate import REFUSALS, generate_decoders
from fusewire.protocol import DecodeError, Field, Record, Schema, View
from fusewire.protocol.declare import HEADER, classes_of
from fusewire.protocol.quantise import dequantise, quantiser
from fusewire.protocol.schema import Layout

Data = bytes | bytearray | memoryview
_KEPT_CODECS = 64


class Codec:
    """Reads and writes one schema. Get it from `codec_for`, since building one takes a few milliseconds."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._read_snapshot, self._read_command = generate_decoders(schema)
        self._packers = packers_for(schema)
        self.encode_command: Callable[[Record], bytes] = _command_packer(schema)

    def decode(self, data: Data) -> Any:
        try:
            return self._read_snapshot(data if type(data) is bytes else _plain(data))
        except REFUSALS:
            raise refusal(_plain(data), self.schema) from None

    def decode_command(self, data: Data) -> Any:
        try:
            return self._read_command(data if type(data) is bytes else _plain(data))
        except REFUSALS:
            raise refusal(_plain(data), self.schema, command=True) from None

    def encode(self, snapshot: View) -> bytes:
        return write_snapshot(self.schema, snapshot, self._packers)


def _plain(data: Data) -> bytes:
    """A view may have gaps, or items that are not unsigned bytes."""
    return memoryview(data).tobytes()


_codecs: dict[str, Codec] = {}  # by identity, since hashing a schema would cost a tenth of reading a command


def codec_for(schema: Schema) -> Codec:
    try:
        return _codecs[schema.identity]
    except KeyError:
        if len(_codecs) >= _KEPT_CODECS:
            _codecs.clear()
        return _codecs.setdefault(schema.identity, Codec(schema))


@lru_cache(maxsize=_KEPT_CODECS)
def packers_for(schema: Schema) -> dict[str, Packer]:
    """All that writing a snapshot needs, which is much quicker to build than a decoder."""
    return {layout.name: _packer(layout) for layout in (HEADER, *schema.blocks)}


def refusal(data: bytes, schema: Schema, *, command: bool = False) -> DecodeError:
    """The reference codec's error for bytes that a faster codec would not take."""
    from fusewire.codec import reference  # construct is slow to import, and good bytes never need it

    try:
        (reference.decode_command if command else reference.decode)(data, schema)
    except DecodeError as error:
        return error
    raise AssertionError(f"the codecs disagree about {bytes(data).hex()}")


def _command_packer(schema: Schema) -> Packer:
    own = classes_of(schema).schema
    pack, framing = _packer(own.whole_command), framing_for(own)
    if len(own.command_blocks) > len(schema.command_blocks):
        return lambda command: framing.compact_for(schema, pack(command))
    return (lambda command: framing.compact(pack(command))) if own.command_blocks else pack


def _packer(layout: Layout) -> Packer:
    """A record is one little-endian integer, with each field at its bit offset."""
    # Most fields of most commands are False or None, which are quick to know by identity.
    never = object()
    plan, resting, usuals = [], 0, list[object]()
    for field in layout.fields:
        mask = (1 << field.bits * field.count) - 1
        usual = never
        if field.count == 1 and (field.absent is not None or field.kind == "flag"):
            usual = dequantise(field, field.idle)
            resting |= (field.idle & mask) << field.offset
        idle = 0 if usual is never else field.idle & mask
        plan.append((len(usuals), _quantiser(layout.name, field), mask, idle, field.offset))
        usuals.append(usual)

    def pack(record: Any) -> bytes:
        if getattr(record, "__struct_fields__", None) != names:
            refuse_record(layout.name, record)
        bits, values = resting, msgspec.structs.astuple(record)
        for place, quantise, mask, idle, offset in compress(plan, map(is_not, values, usuals)):
            bits ^= (quantise(values[place]) & mask ^ idle) << offset
        return bits.to_bytes(layout.size, "little")

    names = tuple(field.name for field in layout.fields)
    return pack


def _quantiser(block: str, field: Field) -> Callable[[Any], int]:
    one, mask = quantiser(block, field), (1 << field.bits) - 1
    if field.count == 1:
        return one
    return lambda values: sum(
        (one(each) & mask) << n * field.bits for n, each in enumerate(repeated(block, field, values))
    )
