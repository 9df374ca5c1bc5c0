"""The array codec: many snapshots or commands at once, to and from the rows of `protocol.rows`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from typing import Any, NoReturn

import numpy as np

from fusewire.codec import array_kernels as kernels
from fusewire.codec.codegen import refusal
from fusewire.codec.command_blocks import framing_for
from fusewire.protocol import Block, EncodeError, Field, Schema, View
from fusewire.protocol.declare import HEADER
from fusewire.protocol.rows import Rows, as_matrix, record_dtype, snapshot_dtype
from fusewire.protocol.schema import PREFIX_BYTES, Layout

_SPARE = bytes(kernels.SPARE_BYTES)
_VIEW_FIELDS = [field for field in HEADER.fields if field.name in View.__struct_fields__]


class ArrayCodec:
    """A codec for batches of one schema. It accepts and refuses the same bytes as the other codecs."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.snapshot_dtype, self.command_dtype = snapshot_dtype(schema), record_dtype(schema.whole_command)
        self._snapshot_tables = (*_tables([HEADER, *schema.blocks]), schema.signature)
        self._command_tables = _tables([schema.whole_command])
        self._framing = framing_for(schema)
        self._width = self.snapshot_dtype.itemsize // np.int32().itemsize
        self._largest = HEADER.size + sum(PREFIX_BYTES + block.most * block.size for block in schema.blocks)

    def encode(self, rows: Rows) -> list[bytes]:
        return self.encoder(rows)()

    def encoder(self, rows: Rows) -> Callable[[], list[bytes]]:
        """Make a function that encodes whatever these contiguous rows then hold. It saves the set-up of each call."""
        values, sizes = _flat(rows, self.snapshot_dtype), np.empty(len(rows), np.int64)
        out = np.empty(len(rows) * self._largest + kernels.SPARE_BYTES, np.uint8)
        arguments, written = (values, self._width, *self._snapshot_tables, out, sizes), out.data

        def encode() -> list[bytes]:
            fault, end = kernels.encode_snapshots(*arguments)
            if fault != kernels.NO_FAULT:
                _refuse_value(self._snapshot_columns(), values, fault)
            return list(map(BytesIO(written[:end]).read, sizes.tolist()))

        return encode

    def decode(self, snapshots: Sequence[bytes]) -> Rows:
        """Read a row from each snapshot. The records past a block's count are zero."""
        values = np.empty(len(snapshots) * self._width, np.int32)
        sizes = np.fromiter(map(len, snapshots), np.int64, len(snapshots))
        data = np.frombuffer(bytearray().join([*snapshots, _SPARE]), np.uint8)
        fault = kernels.decode_snapshots(data, sizes, *self._snapshot_tables, values, self._width)
        if fault != kernels.NO_FAULT:
            self._refuse_bytes(snapshots, fault // self._width, command=False)
        return np.ndarray(len(snapshots), self.snapshot_dtype, values)

    def encode_commands(self, rows: Rows) -> list[bytes]:
        layout, values = self.schema.whole_command, _flat(rows, self.command_dtype)
        out, (columns, offsets) = np.zeros(len(rows) * layout.size + len(_SPARE), np.uint8), self._places(len(rows))
        fault = kernels.encode_records(values, columns, out, offsets, *self._command_tables)
        if fault != kernels.NO_FAULT:
            _refuse_value([(layout, field) for field in _cells(layout)], values, fault)
        data = out[: -len(_SPARE)].tobytes()
        wholes = [data[start : start + layout.size] for start in range(0, len(data), layout.size)]
        return list(map(self._framing.compact, wholes)) if self.schema.command_blocks else wholes

    def decode_commands(self, commands: Sequence[bytes]) -> Rows:
        return self.command_decoder(len(commands))(commands)

    def command_decoder(self, count: int) -> Callable[[Sequence[bytes]], Rows]:
        """Make a function that decodes that many commands at a time, always into the same rows."""
        size, rows = self.schema.whole_command.size, np.empty(count, self.command_dtype)
        data, (columns, offsets) = np.zeros(count * size + len(_SPARE), np.uint8), self._places(count)
        arguments = data, offsets, rows.view(np.int32), columns, *self._command_tables
        space, bare = data[: count * size].data, [self.schema.command.size] * count
        idle = self._framing.idle_blocks if count else b""

        def decode(commands: Sequence[bytes]) -> Rows:
            if list(map(len, commands)) == bare:
                space[:] = idle.join(commands) + idle
            else:
                space[:] = self._expand(commands)
            if (fault := kernels.decode_records(*arguments)) != kernels.NO_FAULT:
                self._refuse_bytes(commands, fault // as_matrix(rows).shape[1], command=True)
            return rows

        return decode

    def _places(self, count: int) -> tuple[kernels.Indices, kernels.Indices]:
        """Find the first cell and the first byte of each of that many whole commands."""
        numbers = np.arange(count, dtype=np.int64)
        return numbers * len(self._command_tables[1]), numbers * self.schema.whole_command.size

    def _expand(self, commands: Sequence[bytes]) -> bytes:
        wholes: list[bytes] = []
        with suppress(LookupError):
            for command in commands:
                wholes.append(self._framing.expand(bytes(command)))
        if len(wholes) < len(commands):
            self.decode_commands(commands[: len(wholes)])  # an earlier fault comes first
            self._refuse_bytes(commands, len(wholes), command=True)
        return b"".join(wholes)

    def _refuse_bytes(self, batch: Sequence[bytes], number: int, *, command: bool) -> NoReturn:
        error = refusal(batch[number], self.schema, command=command)
        error.add_note(f"in item {number} of the batch")
        raise error

    def _snapshot_columns(self) -> list[tuple[Layout, Field | None]]:
        """List the field that each column of a row holds. None stands for the block's count."""
        columns: list[tuple[Layout, Field | None]] = [(HEADER, field) for field in _VIEW_FIELDS]
        for block in self.schema.blocks:
            columns += [(block, None), *[(block, field) for field in _cells(block)] * block.most]
        return columns


@lru_cache(maxsize=64)
def array_codec_for(schema: Schema) -> ArrayCodec:
    return ArrayCodec(schema)


def _cells(layout: Layout) -> list[Field]:
    return [field for field in layout.fields for _ in range(field.count)]


def _tables(layouts: Sequence[Layout]) -> tuple[kernels.Layouts, kernels.Rules]:
    entries: kernels.Layouts = np.zeros(len(layouts), kernels.LAYOUT)
    rules: list[tuple[int, ...]] = []
    column = len(_VIEW_FIELDS)
    for entry, layout in zip(entries, layouts, strict=True):
        own = list(_rules(layout))
        entry.record_size, entry.first_cell, entry.cells = layout.size, len(rules), len(own)
        rules += own
        if (last := layout.fields[-1]).count > 1 and last.bits == 8 and not last.signed:
            entry.tail = last.count
        if isinstance(layout, Block):
            entry.id, entry.least, entry.most, entry.column = layout.id, layout.least, layout.most, column
            entry.readers = kernels.SEAT_READS * ("seat" in layout.readers)
            entry.readers += kernels.SPECTATOR_READS * ("spectator" in layout.readers)
            column += 1 + layout.most * len(own)
    return entries, np.array(rules, kernels.CELL)


def _rules(layout: Layout) -> Iterator[tuple[int, ...]]:
    """Describe each cell that a row has for this layout, as the kernels' table holds it."""
    for word in layout.words():
        for field in word if layout is not HEADER or word[0] in _VIEW_FIELDS else ():
            absent = kernels.NOT_RESERVED if field.absent is None else field.absent
            rules = (1 << field.bits) - 1, field.signed << field.bits - 1, field.low, field.high, absent
            for index in range(field.count):
                yield (word[0].offset + index * field.bits) // 8, field.offset - word[0].offset, *rules


def _flat(rows: Rows, dtype: np.dtype[Any]) -> kernels.Cells:
    # The kernels trust the width of a row.
    if rows.ndim != 1 or (rows.dtype is not dtype and rows.dtype != dtype):
        raise TypeError("rows must be a one-dimensional array of this codec's dtype")
    return np.ascontiguousarray(rows).view(np.int32)


def _refuse_value(columns: Sequence[tuple[Layout, Field | None]], values: kernels.Cells, fault: int) -> NoReturn:
    row, column = divmod(fault, len(columns))
    (layout, field), value = columns[column], int(values[fault])
    if field:
        raise EncodeError(layout.name, field.name, f"raw {value} in row {row} is outside {field.low} to {field.high}")
    assert isinstance(layout, Block)
    raise EncodeError(layout.name, "length", f"row {row} {layout.count_problem(value)}")
