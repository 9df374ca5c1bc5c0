"""The array codec's kernels. They are driven by tables, so one compilation serves every schema.

Numba checks no bounds, so every read of wire bytes is preceded by its own check.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fusewire.codec.compiled import kernel, rule
from fusewire.protocol.declare import HEADER, View
from fusewire.protocol.rows import NONE
from fusewire.protocol.schema import PREFIX_BYTES

Bytes = NDArray[np.uint8]
Cells = NDArray[np.int32]
Table = NDArray[Any]

# One for each integer in a record. `absent` is NEVER where nothing is reserved.
CELL = np.dtype((np.record, [(name, np.int64) for name in ("bits", "sign_bit", "low", "high", "absent")]))
NEVER = 1 << 40
# One for the header, then each block. `column` is that of its count; its records follow.
PART = np.dtype(
    (
        np.record,
        [
            (name, np.int64)
            for name in ("id", "record_size", "least", "most", "readers", "column", "first_cell", "cells")
        ],
    )
)
SEAT_READS, SPECTATOR_READS = 1, 2
FINE = -1

_HEADER_NAMES = [field.name for field in HEADER.fields]
_VIEW_START, _VIEW_CELLS = _HEADER_NAMES.index("tick"), len(View.__struct_fields__)
_SEAT, _BLOCK_COUNT = View.__struct_fields__.index("seat"), _HEADER_NAMES.index("block_count")
_HEADER_SIZE = HEADER.size


@rule
def _pack(values: Cells, column: int, part: Any, cells: Table, out: Bytes, at: int) -> int:
    """Write one record. Returns FINE, or the column that does not fit."""
    pending = filled = 0
    for index in range(part.cells):
        cell, value = cells[part.first_cell + index], np.int64(values[column + index])
        if value == NONE and cell.absent != NEVER:
            value = cell.absent
        elif not cell.low <= value <= cell.high:
            return column + index
        pending |= (value & (1 << cell.bits) - 1) << filled
        filled += cell.bits
        while filled >= 8:
            out[at] = pending & 255
            at, pending, filled = at + 1, pending >> 8, filled - 8
    return FINE


@rule
def _unpack(data: Bytes, at: int, part: Any, cells: Table, values: Cells, column: int) -> bool:
    pending = filled = 0
    for index in range(part.cells):
        cell = cells[part.first_cell + index]
        while filled < cell.bits:
            pending |= int(np.int64(data[at])) << filled
            at, filled = at + 1, filled + 8
        value = (pending & (1 << cell.bits) - 1 ^ cell.sign_bit) - cell.sign_bit
        pending, filled = pending >> cell.bits, filled - cell.bits
        if value == cell.absent:
            value = NONE
        elif not cell.low <= value <= cell.high:
            return False
        values[column + index] = value
    return True


@rule
def _reader(row: Cells) -> int:
    return SPECTATOR_READS if row[_SEAT] == NONE else SEAT_READS


@kernel
def encode_snapshots(
    rows: Cells, parts: Table, cells: Table, fixed: Cells, out: Bytes, ends: NDArray[np.int64]
) -> tuple[int, int]:
    """Returns the row and column of the first value that does not fit, or FINE twice."""
    header, at = fixed.copy(), 0
    for number in range(len(rows)):
        row, start = rows[number], at
        at += _HEADER_SIZE
        header[_BLOCK_COUNT] = 0
        for index in range(1, len(parts)):
            part = parts[index]
            if not part.readers & _reader(row):
                continue
            count = row[part.column]
            if not part.least <= count <= part.most:
                return number, part.column
            if count:
                header[_BLOCK_COUNT] += 1
                out[at], out[at + 1] = part.id, count * part.record_size
                at += PREFIX_BYTES
            for record in range(count):
                fault = _pack(row, part.column + 1 + record * part.cells, part, cells, out, at)
                if fault != FINE:
                    return number, fault
                at += part.record_size
        for column in range(_VIEW_CELLS):
            header[_VIEW_START + column] = row[column]
        fault = _pack(header, 0, parts[0], cells, out, start)
        if fault != FINE:
            return number, fault - _VIEW_START
        ends[number] = at
    return FINE, FINE


@rule
def _decode_header(data: Bytes, parts: Table, cells: Table, fixed: Cells, header: Cells, row: Cells) -> bool:
    if len(data) < _HEADER_SIZE or not _unpack(data, 0, parts[0], cells, header, 0):
        return False
    for index in range(_VIEW_START):
        if header[index] != fixed[index]:
            return False
    for column in range(_VIEW_CELLS):
        row[column] = header[_VIEW_START + column]
    return True


@rule
def _decode_block(data: Bytes, at: int, length: int, part: Any, cells: Table, row: Cells) -> bool:
    count = length // part.record_size
    if not part.readers & _reader(row) or length % part.record_size or count > part.most:
        return False
    row[part.column] = count
    for record in range(count):
        if not _unpack(data, at + record * part.record_size, part, cells, row, part.column + 1 + record * part.cells):
            return False
    return True


@rule
def _decode_blocks(data: Bytes, block_count: int, parts: Table, cells: Table, row: Cells) -> bool:
    at, previous, index = _HEADER_SIZE, 0, 1
    for _ in range(block_count):
        if at + PREFIX_BYTES > len(data):
            return False
        block_id, length = int(np.int64(data[at])), int(np.int64(data[at + 1]))
        at += PREFIX_BYTES
        if block_id <= previous or length == 0 or at + length > len(data):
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
    return at == len(data)


@kernel
def decode_snapshots(
    data: Bytes, ends: NDArray[np.int64], parts: Table, cells: Table, fixed: Cells, rows: Cells
) -> int:
    """Fills zeroed rows. Returns the number of the first bad snapshot, or FINE."""
    header, start = fixed.copy(), 0
    for number in range(len(ends)):
        own, row = data[start : ends[number]], rows[number]
        if not _decode_header(own, parts, cells, fixed, header, row):
            return number
        if not _decode_blocks(own, header[_BLOCK_COUNT], parts, cells, row):
            return number
        start = ends[number]
    return FINE


@kernel
def encode_records(rows: Cells, parts: Table, cells: Table, out: Bytes) -> tuple[int, int]:
    for number in range(len(rows)):
        fault = _pack(rows[number], 0, parts[0], cells, out, number * parts[0].record_size)
        if fault != FINE:
            return number, fault
    return FINE, FINE


@kernel
def decode_records(data: Bytes, parts: Table, cells: Table, rows: Cells) -> int:
    """`data` must hold a whole record for each row."""
    for number in range(len(rows)):
        if not _unpack(data, number * parts[0].record_size, parts[0], cells, rows[number], 0):
            return number
    return FINE
