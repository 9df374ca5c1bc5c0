"""What one seat knows of the ground: which cells are floor, and which steps between them can be taken."""

import math
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fusewire.protocol.defusal.tuning import JUMP_HEIGHT, STEP_HEIGHT
from fusewire.protocol.floor_plan import WALL, FloorPlan

MOST_CELLS = 512  # on a side of the largest map
STRIDE = MOST_CELLS + 2  # a rim of wall spares every bounds check
AREA = STRIDE * STRIDE

EAST, NORTH, WEST, SOUTH = range(4)
SIDES = (1, STRIDE, -1, -STRIDE)  # from a cell to the one beside it

# A cell. SUSPECT has stopped a ray and let none in: a wall, or else higher ground.
UNKNOWN, FLOOR, SUSPECT, SOLID = range(4)
# A step out of a cell. These share no bit with a cell's kind, so that the two together index one table.
OPEN, BLOCKED, JUMPABLE, CLOSED = range(0, 16, 4)

Cells = NDArray[np.intp]


class Chart:
    """A cell is an index into `ground`, and `side * AREA + cell` is the step out of it in `steps`.

    Plain Python reads the byte arrays; NumPy works on the grids, which are views of the same bytes.
    """

    def __init__(self, cell_size: float) -> None:
        self.cell_size = cell_size
        self.plan: FloorPlan | None = None
        self.ground, self.steps = bytearray(AREA), bytearray(4 * AREA)
        self.flat_ground, self.flat_steps = np.frombuffer(self.ground, np.uint8), np.frombuffer(self.steps, np.uint8)
        self.ground_grid = self.flat_ground.reshape(STRIDE, STRIDE)
        self.step_grids = self.flat_steps.reshape(4, STRIDE, STRIDE)
        self.ground_grid[[0, -1], :] = self.ground_grid[:, [0, -1]] = SOLID
        self.crowded: dict[int, float] = {}  # cells with a body in the way, and the metres it is worth to avoid each
        self.edition = 0  # rises whenever a search might come out differently
        self.south, self.north, self.west, self.east = STRIDE, 0, STRIDE, 0  # all that is known lies within

    @classmethod
    def from_plan(cls, plan: FloorPlan) -> Self:
        chart = cls(plan.cell / 100)
        chart.plan = plan
        heights = plan.heights.astype(np.int32)
        rows, columns = heights.shape
        chart.ground_grid[:] = SOLID
        chart.ground_grid[1 : rows + 1, 1 : columns + 1][heights != WALL] = FLOOR
        rimmed = np.pad(heights, 1, constant_values=WALL)
        beside = (rimmed[1:-1, 2:], rimmed[2:, 1:-1], rimmed[1:-1, :-2], rimmed[:-2, 1:-1])
        for steps, there in zip(chart.step_grids[:, 1 : rows + 1, 1 : columns + 1], beside, strict=True):
            rise = there - heights
            steps[rise > STEP_HEIGHT] = JUMPABLE
            steps[(rise > JUMP_HEIGHT) | (heights == WALL)] = CLOSED
        chart.south, chart.north, chart.west, chart.east = 1, rows, 1, columns
        return chart

    @property
    def known(self) -> tuple[int, int, int, int]:
        return self.south, self.north, self.west, self.east

    def cell_at(self, x: float, y: float) -> int:
        """The cell under a point, or the nearest that a map could have."""
        column, row = int(x / self.cell_size), int(y / self.cell_size)
        if not (0 <= column < MOST_CELLS and 0 <= row < MOST_CELLS):
            column, row = min(max(column, 0), MOST_CELLS - 1), min(max(row, 0), MOST_CELLS - 1)
        return (row + 1) * STRIDE + column + 1

    def centre(self, cell: int) -> tuple[float, float]:
        row, column = divmod(cell, STRIDE)
        return (column - 0.5) * self.cell_size, (row - 0.5) * self.cell_size

    def cover(self, cells: Cells) -> None:
        """Widen the known part to hold these cells."""
        rows, columns = np.divmod(cells, STRIDE)
        self.south, self.north = min(self.south, int(rows.min())), max(self.north, int(rows.max()))
        self.west, self.east = min(self.west, int(columns.min())), max(self.east, int(columns.max()))

    def borders(self, cells: Cells, margin: int) -> bool:
        """Whether any of these cells is within so many of the known part."""
        rows, columns = np.divmod(cells, STRIDE)
        level = (self.south - margin <= rows) & (rows <= self.north + margin)
        return bool((level & (self.west - margin <= columns) & (columns <= self.east + margin)).any())

    def mark_floor(self, cell: int) -> None:
        if self.plan is None and self.ground[cell] != FLOOR:
            self.ground[cell] = FLOOR
            self.edition += 1

    def mark_step(self, cell: int, side: int, kind: int) -> None:
        if self.steps[side * AREA + cell] != kind:
            self.steps[side * AREA + cell] = kind
            self.edition += 1

    def can_walk(self, cell: int, side: int) -> bool:
        return self.steps[side * AREA + cell] == OPEN and self.ground[cell + SIDES[side]] == FLOOR

    def is_straight_walk(self, x: float, y: float, to_x: float, to_y: float) -> bool:
        """Whether a point can walk this line over known floor."""
        size, ground, steps, crowded = self.cell_size, self.ground, self.steps, self.crowded
        x, y, to_x, to_y = x / size, y / size, to_x / size, to_y / size
        column, row = math.floor(x), math.floor(y)
        cell = (row + 1) * STRIDE + column + 1
        across, along = abs(to_x - x) + 1e-9, abs(to_y - y) + 1e-9
        # The next border on each axis, as a share of the line times `across * along`.
        if to_x > x:
            next_x, sideways, sideways_steps = (column + 1 - x) * along, 1, EAST * AREA
        else:
            next_x, sideways, sideways_steps = (x - column) * along, -1, WEST * AREA
        if to_y > y:
            next_y, onward, onward_steps = (row + 1 - y) * across, STRIDE, NORTH * AREA
        else:
            next_y, onward, onward_steps = (y - row) * across, -STRIDE, SOUTH * AREA
        for _ in range(abs(math.floor(to_x) - column) + abs(math.floor(to_y) - row)):
            if next_x < next_y:
                if steps[sideways_steps + cell]:
                    return False
                cell += sideways
                next_x += along
            else:
                if steps[onward_steps + cell]:
                    return False
                cell += onward
                next_y += across
            if ground[cell] != FLOOR or cell in crowded:
                return False
        return True
