"""A map file is TOML around a grid of characters. This module reads one, and says what is wrong with a bad one."""

import math
import reprlib
import textwrap
import tomllib
from collections import Counter
from dataclasses import dataclass
from typing import Annotated, Literal, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from fusewire.games.defusal.maps.grid import CellIndices, Grid
from fusewire.protocol.errors import FusewireError
from fusewire.protocol.floor_plan import MAX_SIDE, WALL, FloorPlan

WALL_MARK = "#"
MAX_BYTES = 2_000_000  # the largest grid fits, even in four-byte characters
MAX_HEIGHT = 100  # metres, up or down
MAX_NAME = 64
TOO_LARGE = f"it is over {MAX_BYTES:,} bytes, more than any map needs. Check that this is the right file."

Zone = Literal["attack_spawn", "defend_spawn", "site_a", "site_b"]
ZONES: tuple[Zone, ...] = get_args(Zone)

_SPELLING_MARKS = dict.fromkeys((0xA0, 0x200C, 0x200D))  # "unprintable", yet part of ordinary words and emoji
_REMEDIES = {
    "name": f'Give 1 to {MAX_NAME} printable characters in quotes, as in name = "closet".',
    "cell": "Write cell = 0.5 or cell = 1.0, the metres that one character covers.",
    "grid": 'Draw the rows between grid = """ and """, above [legend].',
    "legend": 'End the file with a [legend] table, with lines such as "." = { height = 0.0 }.',
    "height": f"Give a number of metres from -{MAX_HEIGHT} to {MAX_HEIGHT} without quotes, as in height = 1.4.",
    "zone": f"Use one of {', '.join(ZONES)} in quotes, or leave the zone out.",
}


class MapError(FusewireError):
    """This map cannot be played. `problem` gives the place, the cause and the remedy."""

    def __init__(self, problem: str, source: str | None = None) -> None:
        super().__init__(problem, source)
        self.problem, self.source = problem, source

    def __str__(self) -> str:
        return f"map: {self.problem}" if self.source is None else f"map {self.source!r}: {self.problem}"


def _fold_case(zone: object) -> object:
    return zone.strip().lower() if isinstance(zone, str) else zone


def _printable(name: str) -> str:
    if not name.translate(_SPELLING_MARKS).isprintable():
        raise ValueError("not printable")
    return name


def _cell_size(metres: float) -> float:
    if metres not in (0.5, 1.0):
        raise ValueError("not a cell size")
    return metres


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class LegendEntry(_Strict):
    """An entry says what one character of the grid stands for."""

    height: Annotated[float, Field(ge=-MAX_HEIGHT, le=MAX_HEIGHT, allow_inf_nan=False)]
    zone: Annotated[Zone | None, BeforeValidator(_fold_case)] = None


class _Keys(_Strict):
    name: Annotated[str, Field(min_length=1, max_length=MAX_NAME), AfterValidator(_printable)]
    cell: Annotated[float, AfterValidator(_cell_size)]
    grid: str
    legend: dict[str, LegendEntry]


@dataclass(frozen=True)
class MapFile:
    """This file is well formed. The loader has yet to check that it can be played."""

    name: str
    grid: Grid
    zones: dict[Zone, CellIndices]  # each zone's cells in reading order, never empty

    def place(self, cell: int) -> str:
        """Say where the map's author sees a cell: counted from 1, first row north."""
        column, row = self.grid.column_and_row(cell)
        return f"row {len(self.grid.plan.heights) - row}, column {column + 1}"


def parse_file(text: str) -> MapFile:
    keys = _parse_keys(text.removeprefix("\ufeff"))
    rows = _rows(keys.grid)
    _check_size(rows)
    _check_marks(rows, {WALL_MARK, *keys.legend})
    _check_widths(rows)
    floors = {mark: math.floor(entry.height * 100 + 0.5) for mark, entry in keys.legend.items()} | {WALL_MARK: WALL}
    heights = np.array([[floors[mark] for mark in row] for row in reversed(rows)], np.int16)
    grid, marks = Grid(FloorPlan(round(keys.cell * 100), heights)), np.array(rows).view("U1").reshape(heights.shape)
    return MapFile(keys.name, grid, {zone: _zone_cells(zone, keys, marks, grid) for zone in ZONES})


def _parse_keys(text: str) -> _Keys:
    if len(text) > MAX_BYTES:
        raise MapError(TOO_LARGE)
    try:
        keys = _Keys.model_validate(_parse_toml(text))
    except ValidationError as error:
        raise MapError(_explain(error)) from None
    for mark in keys.legend:
        if mark == WALL_MARK:
            raise MapError(f"legend key {mark!r} is always a wall. Remove it from [legend].")
        if len(mark) != 1 or mark.isspace() or not mark.isprintable():
            raise MapError(f"legend key {reprlib.repr(mark)} is not one visible character. Use one, such as '.'.")
    return keys


def _parse_toml(text: str) -> dict[str, object]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        lines = text.split("\n")
        problem = str(error).replace("(at end of document)", f"(at line {len(lines)}, column {len(lines[-1]) + 1})")
        raise MapError(f"not valid TOML: {problem}. Correct it there; text and legend keys go in quotes.") from None
    except (RecursionError, ValueError):  # how tomllib meets endless nesting and endless integers
        raise MapError("a value is too long or too deeply nested. Check that this is the right file.") from None


def _explain(error: ValidationError) -> str:
    # A misspelt key is also a missing one, and the misspelling is the better clue.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    path = [str(part) for part in fault["loc"]]
    key, value = path[-1], reprlib.repr(fault["input"])
    in_legend = len(path) > 1
    place = f"legend key {reprlib.repr(path[1])}: " if in_legend else ""
    if fault["type"] == "extra_forbidden":
        known = ", ".join(LegendEntry.model_fields if in_legend else _Keys.model_fields)
        return f"{place}unknown key {reprlib.repr(key)}. Correct or remove it; the keys are {known}."
    if len(path) == 2:
        return f"{place}{value} is not a table. Write it as {{ height = 0.0 }}."
    if fault["type"] == "missing":
        return f"{place}{key} is missing. {_REMEDIES[key]}"
    return f"{place}{key} cannot be {value}. {_REMEDIES[key]}"


def _rows(grid: str) -> list[str]:
    trimmed = "\n".join(line.rstrip() for line in grid.split("\n"))
    return textwrap.dedent(trimmed).strip("\n").split("\n")


def _check_size(rows: list[str]) -> None:
    width = max(map(len, rows))
    if width == 0:
        raise MapError("the grid is empty. Draw the map in it, one line a row.")
    if max(width, len(rows)) > MAX_SIDE:
        raise MapError(
            f"the grid has {len(rows)} rows and {width} columns, over the limit of {MAX_SIDE} x {MAX_SIDE}. "
            "Draw it smaller."
        )


def _check_marks(rows: list[str], known: set[str]) -> None:
    for number, row in enumerate(rows, 1):
        if not known.issuperset(row):
            column, mark = next((column, mark) for column, mark in enumerate(row, 1) if mark not in known)
            remedy = (
                "Indent all rows alike, and leave no gaps in a row."
                if mark.isspace()
                else "Add it to [legend], or replace it."
            )
            raise MapError(f"row {number}, column {column}: unknown character {mark!r}. {remedy}")


def _check_widths(rows: list[str]) -> None:
    # Most rows are right, so a slip in the first is blamed on the first.
    [(width, _)] = Counter(len(row) for row in rows if row).most_common(1)
    for number, row in enumerate(rows, 1):
        if len(row) != width:
            remedy = "Make every row the same length." if row else "Remove the blank line."
            raise MapError(
                f"row {number}, column {min(len(row), width) + 1}: ragged rows; "
                f"this one has {len(row)} characters and others have {width}. {remedy}"
            )


def _zone_cells(zone: Zone, keys: _Keys, marks: NDArray[np.str_], grid: Grid) -> CellIndices:
    wanted = [mark for mark, entry in keys.legend.items() if entry.zone == zone]
    if not wanted:
        raise MapError(f'zone {zone} is missing. Give a legend key zone = "{zone}", and draw it in the grid.')
    rows, columns = np.isin(marks, wanted).nonzero()
    if not len(rows):
        raise MapError(f"zone {zone} is missing from the grid. Draw at least one cell with legend key {wanted[0]!r}.")
    return grid.cell(columns, len(marks) - 1 - rows)
