"""Records to the cells of their rows, and command rows to records, for games in plain Python."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from fusewire.protocol.declare import classes_of
from fusewire.protocol.errors import EncodeError
from fusewire.protocol.quantise import dequantise, quantiser
from fusewire.protocol.rows import NONE
from fusewire.protocol.schema import Block, Field, Reader, Schema


class BlockWriter:
    def __init__(self, block: Block, record: type) -> None:
        self.block, self._record = block, record
        self._fields = [(field, quantiser(block.name, field)) for field in block.fields]
        self._width = sum(field.count for field in block.fields)

    def record(self, record: Any) -> list[int]:
        if not isinstance(record, self._record):
            problem = f"give {self._record.__name__} records, not {type(record).__name__}"
            raise EncodeError(self.block.name, "record", problem)
        cells = []
        for field, quantise in self._fields:
            held = getattr(record, field.name)
            if field.count > 1 and len(held) != field.count:
                raise EncodeError(self.block.name, field.name, f"give {field.count} values, not {len(held)}")
            for value in held if field.count > 1 else (held,):
                raw = quantise(value)
                cells.append(NONE if raw == field.absent else raw)
        return cells

    def padded(self, records: Sequence[Sequence[int]]) -> list[int]:
        """The count, the records' cells, and zeros in the room that is left."""
        cells = [cell for record in records for cell in record]
        return [len(records), *cells, *[0] * (self._width * self.block.most - len(cells))]

    def shown(self, held: Any) -> list[int]:
        """The cells of what a view holds: a list, one record, or None."""
        block = self.block
        if held is not None and block.many != isinstance(held, list | tuple):
            raise EncodeError(block.name, "length", "give a list" if block.many else "give one record, not a list")
        records = () if held is None else held if block.many else (held,)
        if not block.least <= len(records) <= block.most:
            limit = f"at least {block.least}" if len(records) < block.least else f"at most {block.most}"
            raise EncodeError(block.name, "length", f"the view holds {len(records)} records, and must hold {limit}")
        return self.padded([self.record(record) for record in records])


class Cells:
    """Converts for one schema. Get it from `cells_for`."""

    def __init__(self, schema: Schema) -> None:
        self._schema, classes = schema, classes_of(schema)
        self.writers = {block.name: BlockWriter(block, classes.records[block.name]) for block in schema.blocks}
        self._command: Callable[..., Any] = classes.records["command"]
        fields = schema.whole_command.fields
        self._inputs = [(field, classes.choices.get(("command", field.name), ())) for field in fields]

    def blocks(self, reader: Reader, view: Mapping[str, Any], ready: Mapping[str, list[int]]) -> list[int]:
        """A snapshot's row after its header. The blocks in `ready` are already cells, and no part of the view."""
        allowed = [block.name for block in self._schema.blocks_for(reader) if block.name not in ready]
        for name in view:
            if name not in allowed:
                raise EncodeError(name, "block", f"a {reader}'s view may hold only {', '.join(allowed) or 'nothing'}")
        row: list[int] = []
        for name, writer in self.writers.items():
            if reader not in writer.block.readers:
                row += writer.padded(())
            else:
                row += ready.get(name) or writer.shown(view.get(name))
        return row

    def command(self, row: Sequence[int], *, presses: bool) -> Any:
        """Without `presses`, the command as it is held after its first tick."""
        cells = iter(row)
        return self._command(**{field.name: _value(field, choices, cells, presses) for field, choices in self._inputs})


def _value(field: Field, choices: Sequence[str], cells: Iterator[int], presses: bool) -> Any:
    raws = [next(cells) for _ in range(field.count)]
    spent = field.press and not presses
    values = [dequantise(field, field.idle if spent or raw == NONE else raw, choices) for raw in raws]
    return tuple(values) if field.count > 1 else values[0]


cells_for = cache(Cells)
