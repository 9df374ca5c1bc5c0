"""The array codec's kernels. Tables drive them, so one compilation serves every schema.

They work on a few rows at a time, and on one field of all those rows before the next. The field's rules then stay in
registers, and the processor fetches many rows at once. Numba checks no bounds, so the kernels check lengths themselves.

The rows are one flat array of cells. A fault is the index there of the first bad cell, or of the start of a bad row.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fusewire.jit import inlined_rule, kernel, rule
from fusewire.protocol.declare import HEADER, View
from fusewire.protocol.rows import NONE
from fusewire.protocol.schema import MAX_BLOCK_BYTES, PREFIX_BYTES

Bytes = NDArray[np.uint8]
Cells = NDArray[np.int32]
Indices = NDArray[np.int64]
Rules = NDArray[Any]  # of CELL
Layouts = NDArray[Any]  # of LAYOUT

NO_FAULT = NOT_RESERVED = 1 << 62
SEAT_READS, SPECTATOR_READS = 1, 2
_WORD_BYTES = 4
SPARE_BYTES = HEADER.size + _WORD_BYTES  # at the end of each buffer, since even a cut header is read in whole words


def _integers(*names: str) -> np.dtype[Any]:
    return np.dtype((np.record, [(name, np.int64) for name in names]))


# One integer of a record: where its bits lie, and which values are legal.
CELL = _integers("word_at", "shift", "mask", "sign_bit", "low", "high", "absent")
# The header, a block or a command. `column` holds a block's count, and its records follow.
# If a record ends in a repeated field of unsigned bytes, `tail` is their number.
LAYOUT = _integers("id", "record_size", "least", "most", "readers", "column", "first_cell", "cells", "tail")

_SEAT = View.__struct_fields__.index("seat")
_HEADER_SIZE, _BLOCK_COUNT_AT = HEADER.size, HEADER.fields[-1].offset // 8
_PAST_LAST_ID = 256
_ROWS = 32  # at a time, which is as many as keep their filled cells in the nearest cache
_MOST_RECORDS = _ROWS * MAX_BLOCK_BYTES


@inlined_rule
def _item(array: NDArray[Any], index: int) -> int:
    """An unsigned index spares Numba's test for a negative one."""
    return int(np.int64(array[np.uint64(index)]))


@rule
def _clear(array: NDArray[Any]) -> None:
    for index in range(len(array)):  # this compiles to memset, and assigning to a slice does not
        array[index] = 0


@inlined_rule
def _word(data: Bytes, at: int) -> int:
    """Read four bytes, whatever they belong to. This compiles to one load."""
    word = 0
    for byte in range(_WORD_BYTES):
        word |= _item(data, at + byte) << 8 * byte
    return word


@inlined_rule
def _add_bits(out: Bytes, at: int, bits: int) -> None:
    word = _word(out, at) | bits
    for byte in range(_WORD_BYTES):
        out[np.uint64(at + byte)] = word >> 8 * byte & 255


@inlined_rule
def _copy_tails(source: Any, starts: Indices, start: int, target: Any, ats: Indices, at: int, count: int) -> Any:
    """Copy a run of unsigned bytes for each record, many at once, and return the least and the greatest of them."""
    least = greatest = source[starts[0] + start]
    for record in range(len(starts)):
        first, to = starts[record] + start, ats[record] + at
        for index in range(count):
            value = source[np.uint64(first + index)]
            least, greatest = min(least, value), max(greatest, value)
            target[np.uint64(to + index)] = value & 255
    return least, greatest


@rule
def _pack(values: Cells, columns: Indices, out: Bytes, offsets: Indices, layout: Any, rules: Rules) -> int:
    """Write the record at each of the columns to the zeroed bytes at its offset. Returns the fault."""
    fault, cells = NO_FAULT, layout.cells if len(columns) else 0
    if cells and layout.tail:
        tail, before = rules[layout.first_cell + cells - 1], cells - layout.tail
        least, greatest = _copy_tails(
            values, columns, before, out, offsets, layout.record_size - layout.tail, layout.tail
        )
        cells = before if tail.low <= least and greatest <= tail.high else cells
    for index in range(cells):
        cell = rules[layout.first_cell + index]
        word_at, shift, mask, low, high, absent = cell.word_at, cell.shift, cell.mask, cell.low, cell.high, cell.absent
        for record in range(len(columns)):
            raw = _item(values, columns[record] + index)
            if not low <= raw <= high:
                if raw != NONE or absent == NOT_RESERVED:
                    fault = min(fault, columns[record] + index)
                    break
                raw = absent
            _add_bits(out, offsets[record] + word_at, (raw & mask) << shift)
    return fault


@rule
def _unpack(data: Bytes, offsets: Indices, values: Cells, columns: Indices, layout: Any, rules: Rules) -> int:
    """Read the record at each of the offsets into the cells at its column. Returns the fault."""
    fault, cells = NO_FAULT, layout.cells if len(columns) else 0
    if cells and layout.tail:
        tail, before = rules[layout.first_cell + cells - 1], cells - layout.tail
        least, greatest = _copy_tails(
            data, offsets, layout.record_size - layout.tail, values, columns, before, layout.tail
        )
        cells = before if tail.low <= least and greatest <= tail.high else cells
    for index in range(cells):
        cell = rules[layout.first_cell + index]
        word_at, shift, mask, sign_bit = cell.word_at, cell.shift, cell.mask, cell.sign_bit
        low, high, absent = cell.low, cell.high, cell.absent
        for record in range(len(columns)):
            raw = (_word(data, offsets[record] + word_at) >> shift & mask ^ sign_bit) - sign_bit
            if not low <= raw <= high:
                if raw != absent:
                    fault = min(fault, columns[record] + index)
                    break
                raw = NONE
            values[np.uint64(columns[record] + index)] = raw
    return fault


@inlined_rule
def _reads(values: Cells, row: int, block: Any) -> bool:
    return bool(block.readers & (SPECTATOR_READS if _item(values, row + _SEAT) == NONE else SEAT_READS))


@inlined_rule
def _list_records(block: Any, count: int, row: int, at: int, columns: Indices, offsets: Indices, listed: int) -> int:
    """Add the places of one snapshot's records of a block to those listed, and return how many there now are."""
    for record in range(count):
        columns[np.uint64(listed + record)] = row + block.column + 1 + record * block.cells
        offsets[np.uint64(listed + record)] = at + PREFIX_BYTES + record * block.record_size
    return listed + count


@rule
def _measure(values: Cells, rows: Indices, layouts: Layouts, sizes: Indices) -> int:
    """Find each snapshot's size. Returns the fault, if a count is illegal."""
    fault = NO_FAULT
    sizes[:] = _HEADER_SIZE
    for block in layouts[1:]:
        for number in range(len(rows)):
            if _reads(values, rows[number], block):
                count = _item(values, rows[number] + block.column)
                if block.least <= count <= block.most:
                    sizes[number] += (count > 0) * PREFIX_BYTES + count * block.record_size
                else:
                    fault = min(fault, rows[number] + block.column)
    return fault


@kernel
def encode_snapshots(
    values: Cells, width: int, layouts: Layouts, rules: Rules, signature: int, out: Bytes, sizes: Indices
) -> tuple[int, int]:
    """Write the rows back to back. Returns the fault, and the number of bytes."""
    columns, offsets, end = np.empty(_MOST_RECORDS, np.int64), np.empty(_MOST_RECORDS, np.int64), 0
    for first in range(0, len(sizes), _ROWS):
        own = sizes[first : first + _ROWS]
        rows = np.arange(first * width, (first + len(own)) * width, width)
        starts, cursors = np.empty_like(rows), np.empty_like(rows)
        fault = _measure(values, rows, layouts, own)
        for number in range(len(rows)):
            starts[number], cursors[number], end = end, end + _HEADER_SIZE, end + own[number]
        _clear(out[starts[0] : end])
        for number in range(len(rows)):
            _add_bits(out, starts[number], signature)
        fault = min(fault, _pack(values, rows, out, starts, layouts[0], rules))
        for block in layouts[1:]:
            listed = 0
            for number in range(len(rows)):
                count, at = _item(values, rows[number] + block.column), cursors[number]
                if count and _reads(values, rows[number], block) and block.least <= count <= block.most:
                    _add_bits(out, at, block.id | count * block.record_size << 8)
                    out[starts[number] + _BLOCK_COUNT_AT] += 1
                    listed = _list_records(block, count, rows[number], at, columns, offsets, listed)
                    cursors[number] += PREFIX_BYTES + count * block.record_size
            fault = min(fault, _pack(values, columns[:listed], out, offsets[:listed], block, rules))
        if fault != NO_FAULT:
            return fault, 0
    return NO_FAULT, end


@inlined_rule
def _block_length(data: Bytes, at: int, end: int, above: int, below: int) -> int:
    """The length of the block here, or 0 unless it is whole and its id lies between the two."""
    if not above < _item(data, at) < below:
        return 0
    length = _item(data, at + 1)
    return length if at + PREFIX_BYTES + length <= end else 0


@rule
def _skip_unknown(data: Bytes, cursors: Indices, ends: Indices, left: Indices, above: int, below: int) -> None:
    """Move each cursor past the blocks whose ids rise from one known id to the next."""
    for number in range(len(ends) if above + 1 < below else 0):
        previous, at = above, cursors[number]
        while _block_length(data, at, ends[number], previous, below):
            previous, at = _item(data, at), at + PREFIX_BYTES + _item(data, at + 1)
            cursors[number], left[number] = at, left[number] - 1


@kernel
def decode_snapshots(
    data: Bytes, sizes: Indices, layouts: Layouts, rules: Rules, signature: int, values: Cells, width: int
) -> int:
    """Fill a row for each snapshot, and return the fault. A cursor stops at a bad block, short of its end."""
    columns, offsets, end = np.empty(_MOST_RECORDS, np.int64), np.empty(_MOST_RECORDS, np.int64), 0
    for first in range(0, len(sizes), _ROWS):
        rows = np.arange(first * width, min(first + _ROWS, len(sizes)) * width, width)
        cursors, ends, left = np.empty_like(rows), np.empty_like(rows), np.empty_like(rows)
        _clear(values[rows[0] : rows[-1] + width])
        fault = NO_FAULT
        for number in range(len(rows)):
            offsets[number], cursors[number], left[number] = end, end + _HEADER_SIZE, data[end + _BLOCK_COUNT_AT]
            if _word(data, end) != signature:
                fault = min(fault, rows[number])
            ends[number] = end = end + sizes[first + number]
        fault = min(fault, _unpack(data, offsets[: len(rows)], values, rows, layouts[0], rules))
        for index in range(1, len(layouts)):
            block, listed = layouts[index], 0
            _skip_unknown(data, cursors, ends, left, layouts[index - 1].id, block.id)
            for number in range(len(rows)):
                row, at = rows[number], cursors[number]
                length = _block_length(data, at, ends[number], block.id - 1, block.id + 1)
                if length:
                    count = length // block.record_size
                    legal = block.least <= count <= block.most and count * block.record_size == length
                    if legal and _reads(values, row, block):
                        values[row + block.column] = count
                        listed = _list_records(block, count, row, at, columns, offsets, listed)
                        cursors[number], left[number] = at + PREFIX_BYTES + length, left[number] - 1
                elif block.least and _reads(values, row, block):
                    fault = min(fault, row)
            fault = min(fault, _unpack(data, offsets[:listed], values, columns[:listed], block, rules))
        _skip_unknown(data, cursors, ends, left, layouts[-1].id, _PAST_LAST_ID)
        for number in range(len(rows)):
            if left[number] or cursors[number] != ends[number]:
                fault = min(fault, rows[number])
        if fault != NO_FAULT:
            return fault
    return NO_FAULT


@kernel
def encode_records(
    values: Cells, columns: Indices, out: Bytes, offsets: Indices, layouts: Layouts, rules: Rules
) -> int:
    return _pack(values, columns, out, offsets, layouts[0], rules)


@kernel
def decode_records(
    data: Bytes, offsets: Indices, values: Cells, columns: Indices, layouts: Layouts, rules: Rules
) -> int:
    return _unpack(data, offsets, values, columns, layouts[0], rules)
