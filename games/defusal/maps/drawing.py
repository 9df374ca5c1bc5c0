"""A map's grid of characters, read through its legend."""

import math
import textwrap
from collections import Counter
from dataclasses import dataclass

import numpy as np

from fusewire.games.defusal.maps.document import WALL_MARK, ZONES, Document, Zone
from fusewire.games.defusal.maps.model import MapError
from fusewire.games.defusal.maps.walking import Ground
from fusewire.protocol.floor_plan import WALL, FloorPlan

MAX_SIDE = 512  # cells


@dataclass(frozen=True)
class Drawing:
    ground: Ground
    zones: dict[Zone, list[int]]  # each zone's cells in reading order, never empty

    def place(self, cell: int) -> str:
        """Where the map's author sees a cell: counted from 1, first row north."""
        column, row = self.ground.position(cell)
        return f"row {len(self.ground.plan.heights) - row}, column {column + 1}"


def read_drawing(document: Document) -> Drawing:
    rows = _rows(document.grid)
    _check_size(rows)
    _check_marks(rows, {WALL_MARK, *document.legend})
    _check_widths(rows)
    floors = {mark: math.floor(tile.height * 100 + 0.5) for mark, tile in document.legend.items()} | {WALL_MARK: WALL}
    heights = np.array([[floors[mark] for mark in row] for row in reversed(rows)], np.int16)
    ground = Ground(FloorPlan(round(document.cell * 100), heights))
    return Drawing(ground, {zone: _zone_cells(zone, document, rows, ground) for zone in ZONES})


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


def _zone_cells(zone: Zone, document: Document, rows: list[str], ground: Ground) -> list[int]:
    marks = [mark for mark, tile in document.legend.items() if tile.zone == zone]
    if not marks:
        raise MapError(f'zone {zone} is missing. Give a legend key zone = "{zone}", and draw it in the grid.')
    wanted = set(marks)
    cells = [
        ground.cell(column, len(rows) - number)
        for number, row in enumerate(rows, 1)
        if not wanted.isdisjoint(row)
        for column, mark in enumerate(row)
        if mark in wanted
    ]
    if not cells:
        raise MapError(f"zone {zone} is missing from the grid. Draw at least one cell with legend key {marks[0]!r}.")
    return cells
