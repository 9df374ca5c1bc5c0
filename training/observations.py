"""A snapshot's row of integers as one vector of small floats."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fusewire.protocol import Field, FusewireError
from fusewire.protocol.defusal import SCHEMA
from fusewire.protocol.rows import NONE, Rows, as_matrix, snapshot_dtype
from fusewire.training.actions import Floats
from fusewire.training.scales import RECORDS, SCALES, TICKS

UNKNOWN = -1.0  # what stands for None
SEAT_BLOCKS = {block.name: block for block in SCHEMA.blocks_for("seat")}
KNOWN_BLOCKS = ("header", *SEAT_BLOCKS)
_USUAL_MOST = {"m": 50, "m/s": 10, "s": 120}


class Column(NamedTuple):
    name: str
    source: int  # its place in a row
    low: int  # raw, like the next two
    high: int
    divisor: float
    unit: float = 1  # of one raw step
    optional: bool = False


class Columns:
    """Which cells of a row make up a vector, and how each is scaled."""

    def __init__(self, columns: Iterable[Column]) -> None:
        names, sources, lows, highs, divisors, units, optional = map(np.array, zip(*columns, strict=True))
        self.names: list[str] = names.tolist()
        self.sources, self.scales = sources, (1 / divisors).astype(np.float32)
        self.low: Floats = np.minimum(lows.astype(np.float32) * self.scales, np.where(optional, np.float32(UNKNOWN), 0))
        self.high: Floats = highs.astype(np.float32) * self.scales
        self._units, self._optional = units, optional

    def __len__(self) -> int:
        return len(self.names)

    def from_rows(self, rows: Rows) -> Floats:
        cells = as_matrix(rows).take(self.sources, axis=1)
        return np.where(cells == NONE, np.float32(UNKNOWN), cells.astype(np.float32) * self.scales)

    def runs(self) -> NDArray[np.int64]:
        """The stretches that lie side by side in both: where each starts in the row and the vector, and its length."""
        starts = np.flatnonzero(np.diff(self.sources, prepend=-2) != 1)
        return np.column_stack([self.sources[starts], starts, np.diff(starts, append=len(self))])

    def read(self, vectors: ArrayLike, name: str) -> NDArray[np.float64]:
        """One field, such as "me.x", in the wire's units, with NaN for None. One that repeats gets a last axis."""
        places = [place for place, each in enumerate(self.names) if each == name]
        if not places:
            raise FusewireError(f"no column is called {name!r}: choose one of {', '.join(dict.fromkeys(self.names))}")
        first, values = places[0], np.asarray(vectors)[..., places if _repeats(name, places) else places[0]]
        found = np.rint(values / np.float64(self.scales[first])) * self._units[first]
        return np.where(self._optional[first] & (values == UNKNOWN), np.nan, found)


def _repeats(name: str, places: list[int]) -> bool:
    return len(places) > 1 or any(block.many and name.startswith(f"{block.name}.") for block in SCHEMA.blocks)


def default_scales(blocks: Iterable[str]) -> dict[str, float]:
    """By column, such as "me.x". A block whose scales are not written down is scaled by what its fields can hold."""
    return {
        f"{block}.{name}": float(scale)
        for block in SEAT_BLOCKS
        if block in blocks
        for name, scale in (SCALES.get(block) or _capacities(block)).items()
    }


def _capacities(block: str) -> dict[str, float]:
    scales = {}
    for field in SEAT_BLOCKS[block].fields:
        most = (1 << field.bits) - 1 if field.choices else max(-field.low, field.high, 1)
        scales[field.name] = min(most * _unit(field), _USUAL_MOST.get(field.unit, np.inf))
    return scales


def _unit(field: Field) -> float:
    return field.step[0] / field.step[1]


def record_columns(block: str, scales: Mapping[str, float], source: int, records: int = 1) -> Iterator[Column]:
    """A column for each value of the fields that have a scale. `source` is the place of the first record."""
    cells = [field for field in SEAT_BLOCKS[block].fields for _ in range(field.count)]
    for place, field in enumerate(cells * records, source):
        if scale := scales.get(name := f"{block}.{field.name}"):
            unit = _unit(field)
            yield Column(name, place, field.low, field.high, scale / unit, unit, field.absent is not None)


def place_of(dtype: np.dtype[Any], name: str) -> int:
    assert dtype.fields
    return dtype.fields[name][1] // 4


def observation_columns(seats: int, blocks: tuple[str, ...], scales: Mapping[str, float]) -> Columns:
    row, columns = snapshot_dtype(SCHEMA), []
    room = RECORDS | {"bodies": seats - 1, "radar": seats // 2 - 1}
    if "header" in blocks:
        columns.append(Column("tick", place_of(row, "tick"), 0, TICKS, TICKS))
        columns.append(Column("seat", place_of(row, "seat"), 0, seats - 1, seats - 1))
    for name, block in SEAT_BLOCKS.items():
        if name in blocks and (most := room.get(name, block.most)):
            columns.append(Column(f"{name}_count", place_of(row, f"{name}_count"), 0, most, most))
            columns += record_columns(name, scales, place_of(row, name), most)
    if not columns:
        raise FusewireError(f"these blocks leave nothing to observe: choose from {', '.join(KNOWN_BLOCKS)}")
    return Columns(columns)
