"""The array codec's kernels. They are driven by tables, so one compilation serves every schema.

Numba checks no bounds, so every read of wire bytes is preceded by its own check.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fusewire.jit import inlined_rule, kernel
from fusewire.protocol.declare import HEADER, View
from fusewire.protocol.rows import NONE
from fusewire.protocol.schema import PREFIX_BYTES

Bytes = NDArray[np.uint8]
Cells = NDArray[np.int32]
Descriptors = NDArray[Any]  # of CELL or of PART

WORD_BYTES = 4  # the kernels read and write this many at a time, so each buffer has this many to spare at its end
# One for each integer in a record. `absent` is NEVER where nothing is reserved.
_CELL_COLUMNS = ("word_at", "shift", "mask", "sign_bit", "low", "high", "absent")
CELL = np.dtype((np.record, [(name, np.int64) for name in _CELL_COLUMNS]))
NEVER = 1 << 40
# One for the header, then each block. `column` is that of its count; its records follow.
# If a record ends in a repeated field of unsigned bytes, `tail` is their number.
PART = np.dtype(
    (
        np.record,
        [
            (name, np.int64)
            for name in ("id", "record_size", "least", "most", "readers", "column", "first_cell", "cells", "tail")
        ],
    )
)
SEAT_READS, SPECTATOR_READS = 1, 2
FINE = -1

_HEADER_NAMES = [field.name for field in HEADER.fields]
_VIEW_START, _VIEW_CELLS = _HEADER_NAMES.index("tick"), len(View.__struct_fields__)
_SEAT, _BLOCK_COUNT = View.__struct_fields__.index("seat"), _HEADER_NAMES.index("block_count")
_HEADER_SIZE, _BLOCK_COUNT_AT = HEADER.size, HEADER.fields[_BLOCK_COUNT].offset // 8
_ROWS_AT_ONCE = 16


@inlined_rule
def _word(data: Bytes, at: int) -> int:
    """Read four bytes, whatever they belong to. With unsigned indices, this compiles to one load."""
    word = 0
    for byte in range(WORD_BYTES):
        word |= int(np.int64(data[np.uint64(at + byte)])) << 8 * byte
    return word


@inlined_rule
def _pack(values: Cells, column: int, part: Any, cells: Descriptors, out: Bytes, at: int) -> int:
    """Write one record, and perhaps spoil the bytes just past it. Returns FINE, or the column that does not fit."""
    count, tail = part.cells - part.tail, cells[part.first_cell + part.cells - 1]
    fault = _pack_cells(values, column, part.first_cell, count, cells, out, at)
    if fault != FINE or not part.tail:
        return fault
    if _copy_within(values, column + count, out, at + part.record_size - part.tail, part.tail, tail.low, tail.high):
        return FINE
    return _pack_cells(values, column, part.first_cell, part.cells, cells, out, at)


@inlined_rule
def _pack_cells(values: Cells, column: int, first: int, count: int, cells: Descriptors, out: Bytes, at: int) -> int:
    word = 0
    for index in range(count):
        cell, value = cells[np.uint64(first + index)], np.int64(values[np.uint64(column + index)])
        shift, start = cell.shift, at + cell.word_at  # after a store, the compiler would read them again
        if not cell.low <= value <= cell.high:
            if value != NONE or cell.absent == NEVER:
                return column + index
            value = cell.absent
        word = (word if shift else 0) | (value & cell.mask) << shift
        for byte in range(WORD_BYTES):
            out[np.uint64(start + byte)] = word >> 8 * byte & 255
    return FINE


@inlined_rule
def _unpack(data: Bytes, at: int, part: Any, cells: Descriptors, values: Cells, column: int) -> bool:
    count, tail = part.cells - part.tail, cells[part.first_cell + part.cells - 1]
    start = at + part.record_size - part.tail
    if part.tail and not _copy_within(data, start, values, column + count, part.tail, tail.low, tail.high):
        count = part.cells
    return _unpack_cells(data, at, part.first_cell, count, cells, values, column)


@inlined_rule
def _unpack_cells(data: Bytes, at: int, first: int, count: int, cells: Descriptors, values: Cells, column: int) -> bool:
    for index in range(count):
        cell = cells[np.uint64(first + index)]
        value = (_word(data, at + cell.word_at) >> cell.shift & cell.mask ^ cell.sign_bit) - cell.sign_bit
        if not cell.low <= value <= cell.high:
            if value != cell.absent:
                return False
            value = NONE
        values[np.uint64(column + index)] = value
    return True


@inlined_rule
def _copy_within(source: Any, start: int, target: Any, at: int, count: int, low: int, high: int) -> bool:
    """Copy unsigned bytes, many at once. If any lies outside the range, the caller goes over them one by one."""
    outside = False
    for index in range(count):
        value = source[np.uint64(start + index)]
        outside |= (value < low) | (value > high)
        target[np.uint64(at + index)] = value & 255
    return not outside


@inlined_rule
def _reader(row: Cells) -> int:
    return SPECTATOR_READS if row[_SEAT] == NONE else SEAT_READS


@inlined_rule
def _touch(rows: Cells, columns: NDArray[np.uint64]) -> int:
    """Read these columns. Rows are wide and sparse, and here the processor can wait for many of their parts at once."""
    total = 0
    for number in range(len(rows)):
        for column in columns:
            total += rows[number, column]
    return total


@kernel
def encode_snapshots(
    rows: Cells,
    parts: Descriptors,
    cells: Descriptors,
    fixed: Cells,
    usual: NDArray[np.uint64],
    out: Bytes,
    sizes: NDArray[np.int64],
) -> tuple[int, int]:
    """Write the rows. Returns the row and column of the first value that does not fit, or FINE and the size."""
    header, at = fixed.copy(), 0
    for number in range(len(rows)):
        row, start = rows[number], at
        if number % _ROWS_AT_ONCE == 0:
            sizes[number] = _touch(rows[number : number + _ROWS_AT_ONCE], usual)  # an unused sum would be left out
        for column in range(_VIEW_CELLS):
            header[_VIEW_START + column] = row[column]
        fault = _pack(header, 0, parts[0], cells, out, at)
        if fault != FINE:
            return number, fault - _VIEW_START
        at, reader, blocks = at + _HEADER_SIZE, _reader(row), 0
        for index in range(np.uint64(1), np.uint64(len(parts))):
            part = parts[index]
            if not part.readers & reader:
                continue
            count = row[np.uint64(part.column)]
            if not part.least <= count <= part.most:
                return number, part.column
            if count:
                out[np.uint64(at)], out[np.uint64(at + 1)] = part.id, count * part.record_size
                at, blocks = at + PREFIX_BYTES, blocks + 1
            for record in range(count):
                fault = _pack(row, part.column + 1 + record * part.cells, part, cells, out, at)
                if fault != FINE:
                    return number, fault
                at += part.record_size
        out[start + _BLOCK_COUNT_AT] = blocks
        sizes[number] = at - start
    return FINE, at


@inlined_rule
def _decode_header(
    data: Bytes, parts: Descriptors, cells: Descriptors, fixed: Cells, header: Cells, row: Cells
) -> bool:
    if len(data) - WORD_BYTES < _HEADER_SIZE or not _unpack(data, 0, parts[0], cells, header, 0):
        return False
    for index in range(_VIEW_START):
        if header[index] != fixed[index]:
            return False
    for column in range(_VIEW_CELLS):
        row[column] = header[_VIEW_START + column]
    return True


@inlined_rule
def _decode_block(data: Bytes, at: int, length: int, part: Any, cells: Descriptors, row: Cells) -> bool:
    count = int(np.int64(np.uint32(length) // np.uint32(part.record_size)))  # an unsigned division is much quicker
    if not part.readers & _reader(row) or count * part.record_size != length or count > part.most:
        return False
    row[part.column] = count
    for record in range(count):
        if not _unpack(data, at + record * part.record_size, part, cells, row, part.column + 1 + record * part.cells):
            return False
    return True


@inlined_rule
def _decode_blocks(data: Bytes, block_count: int, parts: Descriptors, cells: Descriptors, row: Cells) -> bool:
    at, end, previous, index = _HEADER_SIZE, len(data) - WORD_BYTES, 0, 1
    for _ in range(block_count):
        if at + PREFIX_BYTES > end:
            return False
        block_id, length = int(np.int64(data[at])), int(np.int64(data[at + 1]))
        at += PREFIX_BYTES
        if block_id <= previous or length == 0 or at + length > end:
            return False
        while index < len(parts) and parts[index].id < block_id:
            index += 1
        known = index < len(parts) and parts[index].id == block_id
        if known and not _decode_block(data, at, length, parts[index], cells, row):
            return False
        at, previous = at + length, block_id
    for index in range(1, len(parts)):
        part = parts[index]
        if part.readers & _reader(row) and row[part.column] < part.least:
            return False
    return at == end


@kernel
def decode_snapshots(
    data: Bytes, ends: NDArray[np.int64], parts: Descriptors, cells: Descriptors, fixed: Cells, rows: Cells
) -> int:
    """Fill a row for each snapshot. Returns the number of the first bad snapshot, or FINE."""
    header, start = fixed.copy(), 0
    for number in range(len(ends)):
        own, row = data[start : ends[number] + WORD_BYTES], rows[number]
        for column in range(len(row)):  # clearing each row just before it is filled leaves it in the nearest cache
            row[column] = 0
        if not _decode_header(own, parts, cells, fixed, header, row):
            return number
        if not _decode_blocks(own, header[_BLOCK_COUNT], parts, cells, row):
            return number
        start = ends[number]
    return FINE


@kernel
def encode_records(rows: Cells, parts: Descriptors, cells: Descriptors, out: Bytes) -> tuple[int, int]:
    for number in range(len(rows)):
        fault = _pack(rows[number], 0, parts[0], cells, out, number * parts[0].record_size)
        if fault != FINE:
            return number, fault
    return FINE, FINE


@kernel
def decode_records(data: Bytes, parts: Descriptors, cells: Descriptors, rows: Cells) -> int:
    """Fill each row. `data` must hold a whole record for each."""
    for number in range(len(rows)):
        if not _unpack(data, number * parts[0].record_size, parts[0], cells, rows[number], 0):
            return number
    return FINE
