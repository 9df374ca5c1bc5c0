"""The array form of snapshots and commands: rows of raw integers, laid out by the schema.

A snapshot's row is `tick`, `seat` and `last_command`, then for each block its count of records
(`bodies_count`) and room for as many as it can hold. Every cell is an int32, so the same memory
reads by name through the structured dtype and by column as a plain matrix.
A command's row is every field of `Schema.whole_command`, so a block that was left out is idle there.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fusewire.protocol.declare import View, classes_of
from fusewire.protocol.errors import EncodeError
from fusewire.protocol.quantise import dequantise, quantiser
from fusewire.protocol.schema import Block, Field, Layout, Reader, Schema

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
    """View the same memory as a plain matrix, with a column for each cell."""
    return rows.view(np.int32).reshape(len(rows), rows.itemsize // 4)


def idle_commands(schema: Schema, seats: int) -> Rows:
    """Make a command row that does nothing for each seat."""
    rows = np.zeros(seats, record_dtype(schema.whole_command))
    for field in schema.whole_command.fields:
        if field.absent is not None:
            rows[field.name] = NONE
    return rows


class RowConverter:
    """A converter between one schema's records and the cells of its rows. Get it from `converter_for`."""

    def __init__(self, schema: Schema) -> None:
        self._schema, self._classes = schema, classes_of(schema)
        self._quantisers: dict[str, list[tuple[Field, Callable[[Any], int]]]] = {
            layout.name: [(field, quantiser(layout.name, field)) for field in layout.fields]
            for layout in (*schema.blocks, schema.whole_command)
        }
        choices = self._classes.choices
        self._inputs = [(field, choices.get(("command", field.name), ())) for field in schema.whole_command.fields]

    def cells(self, name: str, record: Any) -> list[int]:
        """Convert one record of the named block, or a command, checking each value."""
        if not isinstance(record, wanted := self._classes.records[name]):
            raise EncodeError(name, "record", f"give {wanted.__name__} records, not {type(record).__name__}")
        cells = []
        for field, quantise in self._quantisers[name]:
            held = getattr(record, field.name)
            if field.count > 1 and len(held) != field.count:
                raise EncodeError(name, field.name, f"give {field.count} values, not {len(held)}")
            for value in held if field.count > 1 else (held,):
                raw = quantise(value)
                cells.append(NONE if raw == field.absent else raw)
        return cells

    def blocks(self, reader: Reader, view: Mapping[str, Any], ready: Mapping[str, list[list[int]]]) -> list[int]:
        """Make a snapshot's row after its header. The records in `ready` are already cells, and no part of the view."""
        allowed = [block.name for block in self._schema.blocks_for(reader) if block.name not in ready]
        for name in view:
            if name not in allowed:
                raise EncodeError(name, "block", f"a {reader}'s view may hold only {', '.join(allowed) or 'nothing'}")
        row: list[int] = []
        for block in self._schema.blocks:
            if block.name in allowed:
                records = [self.cells(block.name, record) for record in _records(block, view.get(block.name))]
            else:
                records = ready[block.name] if reader in block.readers else []
            unused = (block.most - len(records)) * sum(field.count for field in block.fields)
            row += [len(records), *(cell for record in records for cell in record), *[0] * unused]
        return row

    def command(self, row: Sequence[int], *, presses: bool) -> Any:
        """Make a row's command. Without `presses`, it is the command as it is held after its first tick."""
        cells, command = iter(row), self._classes.records["command"]
        return command(**{field.name: _value(field, choices, cells, presses) for field, choices in self._inputs})


converter_for = cache(RowConverter)


def _records(block: Block, held: Any) -> Sequence[Any]:
    """List the records that a view holds for a block, where it has a list, one record, or None."""
    if held is not None and block.many != isinstance(held, list | tuple):
        raise EncodeError(block.name, "length", "give a list" if block.many else "give one record, not a list")
    records = () if held is None else held if block.many else (held,)
    if block.count_problem(len(records)):
        limit = f"at least {block.least}" if len(records) < block.least else f"at most {block.most}"
        raise EncodeError(block.name, "length", f"the view holds {len(records)} records, and must hold {limit}")
    return records


def _value(field: Field, choices: Sequence[str], cells: Iterator[int], presses: bool) -> Any:
    raws = [next(cells) for _ in range(field.count)]
    spent = field.press and not presses
    values = [dequantise(field, field.idle if spent or raw == NONE else raw, choices) for raw in raws]
    return tuple(values) if field.count > 1 else values[0]
