"""A snapshot's content in other formats, each built from our schema, so that none holds more or less than ours."""

import struct
from functools import reduce
from itertools import pairwise
from operator import attrgetter, iadd
from typing import Any

import flatbuffers
import msgspec
import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from fusewire.protocol import View
from fusewire.protocol.defusal import SCHEMA
from fusewire.protocol.quantise import quantiser
from fusewire.protocol.rows import as_matrix, snapshot_dtype

BLOCKS = SCHEMA.blocks_for("seat")
HEAD = View.__struct_fields__
ROW = snapshot_dtype(SCHEMA)
_Type = descriptor_pb2.FieldDescriptorProto


def is_float(field):
    return field.kind in ("number", "angle")


def records_of(snapshot, block):
    held = getattr(snapshot, block.name)
    return held if block.many else [] if held is None else [held]


def content(snapshot, *, quantised):
    """Nested dictionaries. Choices are numbers, and None is left in."""

    def value(field, held):
        if held is None or field.kind == "flag" or (is_float(field) and not quantised):
            return held
        raw = quantiser("", field)
        return tuple(map(raw, held)) if field.count > 1 else raw(held)

    values = {name: getattr(snapshot, name) for name in HEAD}
    for block in BLOCKS:
        records = [
            {f.name: value(f, getattr(each, f.name)) for f in block.fields} for each in records_of(snapshot, block)
        ]
        values[block.name] = records if block.many else records[0] if records else None
    return values


def _protobuf_class(describe):
    file = descriptor_pb2.FileDescriptorProto(name="peer.proto", syntax="proto3")
    snapshot = file.message_type.add(name="Snapshot")
    for name in HEAD:
        _add_field(snapshot, name, _Type.TYPE_UINT32)
    describe(file, snapshot)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Snapshot"))


def _add_field(message, name, kind, *, repeated=False, **more):
    label = _Type.LABEL_REPEATED if repeated else _Type.LABEL_OPTIONAL
    message.field.add(name=name, number=len(message.field) + 1, type=kind, label=label, **more)


def protobuf_class(*, quantised):
    """Zeros and None take no bytes, which flatters it: it cannot tell the two apart."""

    def describe(file, snapshot):
        for block in BLOCKS:
            record = file.message_type.add(name=block.name.title())
            for field in block.fields:
                integer = (
                    _Type.TYPE_BOOL
                    if field.kind == "flag"
                    else _Type.TYPE_SINT32
                    if field.signed
                    else _Type.TYPE_UINT32
                )
                kind = _Type.TYPE_FLOAT if is_float(field) and not quantised else integer
                _add_field(record, field.name, kind, repeated=field.count > 1)
            _add_field(snapshot, block.name, _Type.TYPE_MESSAGE, repeated=block.many, type_name=record.name)

    return _protobuf_class(describe)


def msgspec_class():
    """Typed structs that travel as arrays, so no field's name is sent."""

    def hint(field):
        one = bool if field.kind == "flag" else float if is_float(field) else int
        return tuple[one, ...] if field.count > 1 else one if field.absent is None else one | None

    def made(name, fields):
        return msgspec.defstruct(name, fields, array_like=True, gc=False)

    fields: list[Any] = [(name, int | None) for name in HEAD]
    for block in BLOCKS:
        record = made(block.name, [(field.name, hint(field)) for field in block.fields])
        fields.append((block.name, list[record] if block.many else record | None))
    return made("Snapshot", fields)


def positional(values):
    """The content with no names, which is MessagePack's and JSON's smallest form."""
    if isinstance(values, dict):
        return [positional(each) for each in values.values()]
    return [positional(each) for each in values] if isinstance(values, list) else values


def flatbuffer(values):
    """A table of inline structs, with quantised fields in the narrowest types, widest first to spare padding."""
    builder, vectors = flatbuffers.Builder(), {}

    def place(block, record):
        fields = sorted(block.fields, key=lambda field: -field.bits)
        letters, raws = "<", []
        for field in fields:
            letter = "B" if field.bits <= 8 else "H" if field.bits <= 16 else "I"
            letters += (letter.lower() if field.signed else letter) * field.count
            held = record[field.name]
            raws += held if field.count > 1 else [field.absent if held is None else held]
        data, align = struct.pack(letters, *raws), struct.calcsize(letters[:2])
        builder.Prep(align, len(data) + -len(data) % align)
        builder.Pad(-len(data) % align)
        for byte in reversed(data):
            builder.PrependByte(byte)

    for block in BLOCKS:
        if block.many and values[block.name]:
            builder.StartVector(0, len(values[block.name]), 4)
            for record in reversed(values[block.name]):
                place(block, record)
            vectors[block.name] = builder.EndVector()
    builder.StartObject(len(HEAD) + len(BLOCKS))
    for slot, name in enumerate(HEAD):
        builder.PrependUint32Slot(slot, values[name] or 0, 0)
    for slot, block in enumerate(BLOCKS, len(HEAD)):
        if block.name in vectors:
            builder.PrependUOffsetTRelativeSlot(slot, vectors[block.name], 0)
        elif values[block.name]:
            place(block, values[block.name])
            builder.Slot(slot)
    builder.Finish(builder.EndObject())
    return bytes(builder.Output())


def field_reader(present):
    """Straight-line code that reads every field once. `present` is how the format asks whether a block is there."""
    lines = [f"seen.{name}" for name in HEAD]
    for block in BLOCKS:
        reads = "; ".join(f"list(r.{f.name})" if f.count > 1 else f"r.{f.name}" for f in block.fields)
        if block.many:
            lines.append(f"for r in seen.{block.name}: {reads}")
        else:
            guard = "" if block.least else f"if {present.format(block.name)}: "
            lines.append(f"{guard}r = seen.{block.name}; {reads}")
    names = {}
    exec("def read(seen):\n    " + "\n    ".join(lines), names)
    return names["read"]


class FlatBatches:
    """To and from our own rows, the quickest way that we found: a block is one flat list of raw integers.

    NumPy then moves each block for the whole batch at once. Nothing is checked, where we check every value.
    """

    def __init__(self):
        columns = [ROW.fields[f"{block.name}_count"][1] // 4 for block in BLOCKS]
        self._spans = [
            (column, sum(field.count for field in block.fields)) for column, block in zip(columns, BLOCKS, strict=True)
        ]

    def decode(self, messages):
        head, *blocks = zip(*self.parse(messages), strict=True)
        rows = np.zeros(len(messages), ROW)
        matrix = as_matrix(rows)
        matrix[:, : len(HEAD)] = _flat(head).reshape(len(rows), -1)
        for lists, (column, cells) in zip(blocks, self._spans, strict=True):
            lengths = np.fromiter(map(len, lists), np.int64, len(rows))
            matrix[:, column] = lengths // cells
            matrix.ravel()[_places(matrix, column, lengths)] = _flat(lists)
        return rows

    def encode(self, rows):
        matrix = as_matrix(rows)
        columns = [matrix[:, : len(HEAD)].tolist()]
        for column, cells in self._spans:
            lengths = matrix[:, column] * cells
            if lengths.min() == lengths.max():
                columns.append(matrix[:, column + 1 : column + 1 + lengths[0]].tolist())
            else:
                values, ends = matrix.ravel()[_places(matrix, column, lengths)].tolist(), lengths.cumsum()
                columns.append([values[start:end] for start, end in pairwise([0, *ends.tolist()])])
        return self.serialise(zip(*columns, strict=True))


def _flat(lists):
    values = reduce(iadd, lists, [])
    return np.frombuffer(struct.pack(f"{len(values)}i", *values), np.int32)


def _places(matrix, column, lengths):
    firsts = np.arange(len(matrix)) * matrix.shape[1] + column + 1
    return np.repeat(firsts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())


class MsgspecBatches(FlatBatches):
    def parse(self, messages):
        return map(msgspec.msgpack.Decoder().decode, messages)

    def serialise(self, parts):
        return list(map(msgspec.msgpack.Encoder().encode, parts))


class ProtobufBatches(FlatBatches):
    def __init__(self):
        super().__init__()
        self._names = ["head", *(block.name for block in BLOCKS)]

        def describe(_, snapshot):
            for name in self._names:
                _add_field(snapshot, name, _Type.TYPE_SINT32, repeated=True)

        self._class = _protobuf_class(describe)

    def parse(self, messages):
        blocks = map(attrgetter(*self._names), map(self._class.FromString, messages))
        return ([values[:] for values in each] for each in blocks)

    def serialise(self, parts):
        return [self._class(**dict(zip(self._names, each, strict=True))).SerializeToString() for each in parts]
