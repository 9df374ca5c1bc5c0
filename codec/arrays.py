"""The array codec: many snapshots or commands at once, to and from the rows of `protocol.rows`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from fusewire.codec import array_kernels as kernels
from fusewire.codec.codegen import refusal
from fusewire.codec.command_blocks import framing_for
from fusewire.protocol import Block, EncodeError, Field, Schema, View
from fusewire.protocol.declare import HEADER
from fusewire.protocol.rows import Rows, as_matrix, record_dtype, snapshot_dtype
from fusewire.protocol.schema import PREFIX_BYTES, Layout

_SPARE = bytes(kernels.WORD_BYTES)
_CELL_BYTES = 4
_USUAL_RECORDS = 3
_LINE_CELLS = 16  # the cells that the processor fetches from memory at once


class ArrayCodec:
    """A codec for batches of one schema. It accepts and refuses the same bytes as the other codecs."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.snapshot_dtype, self.command_dtype = snapshot_dtype(schema), record_dtype(schema.whole_command)
        self._snapshot_tables = self._tables([HEADER, *schema.blocks])
        self._command_tables = self._tables([schema.whole_command])
        self._framing = framing_for(schema)
        fixed = [schema.wire_version, schema.game_id, schema.layout_version]
        self._fixed = np.array(fixed + [0] * (len(HEADER.fields) - len(fixed)), np.int32)
        self._width = self.snapshot_dtype.itemsize // _CELL_BYTES
        self._usual_columns = _usual_columns(self._snapshot_tables[0])
        self._largest = HEADER.size + sum(PREFIX_BYTES + block.most * block.size for block in schema.blocks)

    def encode(self, rows: Rows) -> list[bytes]:
        return self.encoder(rows)()

    def encoder(self, rows: Rows) -> Callable[[], list[bytes]]:
        """Make a function that encodes whatever these contiguous rows then hold. It saves the set-up of each call."""
        matrix, sizes = _matrix(rows, self.snapshot_dtype), np.empty(len(rows), np.int64)
        out = np.empty(len(rows) * self._largest + kernels.WORD_BYTES, np.uint8)
        arguments = (matrix, *self._snapshot_tables, self._fixed, self._usual_columns, out, sizes)
        written = out.data

        def encode() -> list[bytes]:
            row, column = kernels.encode_snapshots(*arguments)
            if row != kernels.FINE:
                _refuse_value(self._snapshot_columns()[column], row, int(matrix[row, column]))
            return list(map(BytesIO(written[:column]).read, sizes.tolist()))

        return encode

    def decode(self, snapshots: Sequence[bytes]) -> Rows:
        """Read a row from each snapshot. The records past a block's count are zero."""
        matrix = np.empty((len(snapshots), self._width), np.int32)
        ends = np.fromiter(map(len, snapshots), np.int64, len(snapshots)).cumsum()
        data = np.frombuffer(bytearray().join([*snapshots, _SPARE]), np.uint8)
        bad = kernels.decode_snapshots(data, ends, *self._snapshot_tables, self._fixed, matrix)
        if bad != kernels.FINE:
            self._refuse_bytes(snapshots, bad, command=False)
        return np.ndarray(len(snapshots), self.snapshot_dtype, matrix)

    def encode_commands(self, rows: Rows) -> list[bytes]:
        layout, matrix = self.schema.whole_command, _matrix(rows, self.command_dtype)
        out = np.empty(len(rows) * layout.size + kernels.WORD_BYTES, np.uint8)
        row, column = kernels.encode_records(matrix, *self._command_tables, out)
        if row != kernels.FINE:
            _refuse_value((layout, _cells(layout)[column]), row, int(matrix[row, column]))
        data = out[: -kernels.WORD_BYTES].tobytes()
        wholes = [data[start : start + layout.size] for start in range(0, len(data), layout.size)]
        return list(map(self._framing.compact, wholes)) if self.schema.command_blocks else wholes

    def decode_commands(self, commands: Sequence[bytes]) -> Rows:
        return self.command_decoder(len(commands))(commands)

    def command_decoder(self, count: int) -> Callable[[Sequence[bytes]], Rows]:
        """Make a function that decodes that many commands at a time, always into the same rows."""
        size, rows = self.schema.whole_command.size, np.empty(count, self.command_dtype)
        data = np.zeros(count * size + kernels.WORD_BYTES, np.uint8)
        arguments = data, *self._command_tables, as_matrix(rows)
        space, bare = data[: count * size].data, [self.schema.command.size] * count
        idle = self._framing.idle_blocks if count else b""

        def decode(commands: Sequence[bytes]) -> Rows:
            if list(map(len, commands)) == bare:
                space[:] = idle.join(commands) + idle
            else:
                space[:] = self._expand(commands)
            if (bad := kernels.decode_records(*arguments)) != kernels.FINE:
                self._refuse_bytes(commands, bad, command=True)
            return rows

        return decode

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

    def _tables(self, layouts: Sequence[Layout]) -> tuple[kernels.Descriptors, kernels.Descriptors]:
        parts: kernels.Descriptors = np.zeros(len(layouts), kernels.PART)
        cells: list[tuple[int, ...]] = []
        column = len(View.__struct_fields__)
        for part, layout in zip(parts, layouts, strict=True):
            part.record_size, part.first_cell, part.cells = layout.size, len(cells), len(_cells(layout))
            cells += _described(layout)
            if (last := layout.fields[-1]).count > 1 and last.bits == 8 and not last.signed:
                part.tail = last.count
            if isinstance(layout, Block):
                part.id, part.least, part.most, part.column = layout.id, layout.least, layout.most, column
                part.readers = kernels.SEAT_READS * ("seat" in layout.readers)
                part.readers += kernels.SPECTATOR_READS * ("spectator" in layout.readers)
                column += 1 + layout.most * part.cells
        return parts, np.array(cells, kernels.CELL)

    def _snapshot_columns(self) -> list[tuple[Layout, Field | None]]:
        """List the field that each column of a row holds. None stands for the block's count."""
        columns: list[tuple[Layout, Field | None]] = [
            (HEADER, field) for field in HEADER.fields if field.name in View.__struct_fields__
        ]
        for block in self.schema.blocks:
            columns += [(block, None), *[(block, field) for field in _cells(block)] * block.most]
        return columns


@lru_cache(maxsize=64)
def array_codec_for(schema: Schema) -> ArrayCodec:
    return ArrayCodec(schema)


def _usual_columns(parts: kernels.Descriptors) -> NDArray[np.uint64]:
    """Pick a column in each line of memory that a seat's row usually fills: each block's count and first records."""
    blocks = [part for part in parts if part.readers & kernels.SEAT_READS]
    spans = [(part.column, part.column + min(part.most, _USUAL_RECORDS) * part.cells) for part in blocks]
    return np.array([at for first, last in spans for at in (*range(first, last, _LINE_CELLS), last)], np.uint64)


def _cells(layout: Layout) -> list[Field]:
    return [field for field in layout.fields for _ in range(field.count)]


def _described(layout: Layout) -> Iterator[tuple[int, ...]]:
    """Describe each cell, as the kernels' table holds it."""
    for word in layout.words():
        for field in word:
            absent = kernels.NEVER if field.absent is None else field.absent
            rules = (1 << field.bits) - 1, field.signed << field.bits - 1, field.low, field.high, absent
            for index in range(field.count):
                yield (word[0].offset + index * field.bits) // 8, field.offset - word[0].offset, *rules


def _matrix(rows: Rows, dtype: np.dtype[Any]) -> kernels.Cells:
    # The kernels trust the width of a row.
    if rows.ndim != 1 or (rows.dtype is not dtype and rows.dtype != dtype):
        raise TypeError("rows must be a one-dimensional array of this codec's dtype")
    return as_matrix(np.ascontiguousarray(rows))


def _refuse_value(column: tuple[Layout, Field | None], row: int, value: int) -> NoReturn:
    layout, field = column
    if field:
        raise EncodeError(layout.name, field.name, f"raw {value} in row {row} is outside {field.low} to {field.high}")
    assert isinstance(layout, Block)
    raise EncodeError(layout.name, "length", f"row {row} {layout.count_problem(value)}")
