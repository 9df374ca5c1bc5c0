"""The array form of snapshots and commands: rows of raw integers, laid out by the schema.

A snapshot's row is `tick`, `seat` and `last_command`, then for each block its count of records
(`bodies_count`) and room for as many as it can hold. Every cell is an int32, so the same memory
reads by name through the structured dtype and by column as a plain matrix.
A command's row is every field of `Schema.whole_command`, so a block that was left out is idle there.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fusewire.protocol.declare import View
from fusewire.protocol.schema import Layout, Schema

Rows = NDArray[Any]  # one structured row for each seat
NONE = -(2**31)  # what a row holds where the wire holds a field's reserved value


def _record(fields: list[Any]) -> np.dtype[Any]:
    return np.dtype((np.record, fields))


@cache
def record_dtype(layout: Layout) -> np.dtype[Any]:
    return _record([(field.name, np.int32, (field.count,) * (field.count > 1)) for field in layout.fields])


@cache
def snapshot_dtype(schema: Schema) -> np.dtype[Any]:
    fields: list[Any] = [(name, np.int32) for name in View.__struct_fields__]
    for block in schema.blocks:
        fields += [(f"{block.name}_count", np.int32), (block.name, record_dtype(block), (block.most,) * block.many)]
    return _record(fields)


def as_matrix(rows: Rows) -> NDArray[np.int32]:
    """The same memory, by column."""
    return rows.view(np.int32).reshape(len(rows), rows.itemsize // 4)


def idle_commands(schema: Schema, seats: int) -> Rows:
    """A row for each seat that does nothing."""
    rows = np.zeros(seats, record_dtype(schema.whole_command))
    for field in schema.whole_command.fields:
        if field.absent is not None:
            rows[field.name] = NONE
    return rows
