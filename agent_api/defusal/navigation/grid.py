"""The navigation grid is a seat's own map. It comes from the floor plan, or is filled in as the seat explores."""

import math
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fusewire.protocol.defusal import Snapshot
from fusewire.protocol.defusal.blocks import BEARINGS
from fusewire.protocol.defusal.terrain import MAX_RANGE, RANGE_STEP, bearing_steps
from fusewire.protocol.defusal.tuning import JUMP_HEIGHT, STEP_HEIGHT
from fusewire.protocol.floor_plan import MAX_SIDE, WALL, FloorPlan

STRIDE = MAX_SIDE + 2  # a rim of wall spares every bounds check
AREA = STRIDE * STRIDE

EAST, NORTH, WEST, SOUTH = range(4)
SIDES = (1, STRIDE, -1, -STRIDE)  # from a cell to the one beside it

# These are the kinds of cell. SUSPECT has stopped a ray and let none in: a wall, or else higher ground.
UNKNOWN, FLOOR, SUSPECT, SOLID = range(4)
# These are the kinds of step. They share no bit with a cell's kind, so that the two together index one table.
OPEN, BLOCKED, JUMPABLE, CLOSED = range(0, 16, 4)

CellIndices = NDArray[np.intp]

_RANGES = MAX_RANGE // RANGE_STEP + 1  # how many a ray can report


class NavGrid:
    """The grid holds what one seat knows of the ground: which cells are floor, and which steps can be taken.

    A cell is an index into `ground`, and `side * AREA + cell` is the step out of it in `steps`. Plain Python reads
    those byte arrays quickly, and NumPy works on views of the same bytes.
    """

    def __init__(self, cell_size: float) -> None:
        self.cell_size = cell_size
        self.plan: FloorPlan | None = None
        self.ground, self.steps = bytearray(AREA), bytearray(4 * AREA)
        self.flat_ground, self.flat_steps = np.frombuffer(self.ground, np.uint8), np.frombuffer(self.steps, np.uint8)
        self.ground_2d = self.flat_ground.reshape(STRIDE, STRIDE)
        self.steps_2d = self.flat_steps.reshape(4, STRIDE, STRIDE)
        self.ground_2d[[0, -1], :] = self.ground_2d[:, [0, -1]] = SOLID
        self.crowded: dict[int, float] = {}  # cells with a body in the way, and the metres it is worth to avoid each
        self.version = 0  # rises whenever a search might come out differently
        self.south, self.north, self.west, self.east = STRIDE, 0, STRIDE, 0  # all that is known lies within

    @classmethod
    def from_plan(cls, plan: FloorPlan) -> Self:
        grid = cls(plan.cell / 100)
        grid.plan = plan
        heights = plan.heights.astype(np.int32)
        rows, columns = heights.shape
        grid.ground_2d[:] = SOLID
        grid.ground_2d[1 : rows + 1, 1 : columns + 1][heights != WALL] = FLOOR
        rimmed = np.pad(heights, 1, constant_values=WALL)
        beside = (rimmed[1:-1, 2:], rimmed[2:, 1:-1], rimmed[1:-1, :-2], rimmed[:-2, 1:-1])
        for steps, there in zip(grid.steps_2d[:, 1 : rows + 1, 1 : columns + 1], beside, strict=True):
            rise = there - heights
            steps[rise > STEP_HEIGHT] = JUMPABLE
            steps[(rise > JUMP_HEIGHT) | (heights == WALL)] = CLOSED
        grid.south, grid.north, grid.west, grid.east = 1, rows, 1, columns
        return grid

    @property
    def known(self) -> tuple[int, int, int, int]:
        return self.south, self.north, self.west, self.east

    def cell_at(self, x: float, y: float) -> int:
        """Return the cell under a point, or the nearest that a map could have."""
        column, row = int(x / self.cell_size), int(y / self.cell_size)
        if not (0 <= column < MAX_SIDE and 0 <= row < MAX_SIDE):
            column, row = min(max(column, 0), MAX_SIDE - 1), min(max(row, 0), MAX_SIDE - 1)
        return (row + 1) * STRIDE + column + 1

    def centre(self, cell: int) -> tuple[float, float]:
        row, column = divmod(cell, STRIDE)
        return (column - 0.5) * self.cell_size, (row - 0.5) * self.cell_size

    def cover(self, cells: CellIndices) -> None:
        """Widen the known part to hold these cells."""
        rows, columns = np.divmod(cells, STRIDE)
        self.south, self.north = min(self.south, int(rows.min())), max(self.north, int(rows.max()))
        self.west, self.east = min(self.west, int(columns.min())), max(self.east, int(columns.max()))

    def borders(self, cells: CellIndices, margin: int) -> bool:
        """Tell whether any of these cells is within so many of the known part."""
        rows, columns = np.divmod(cells, STRIDE)
        level = (self.south - margin <= rows) & (rows <= self.north + margin)
        return bool((level & (self.west - margin <= columns) & (columns <= self.east + margin)).any())

    def mark_floor(self, cell: int) -> None:
        if self.plan is None and self.ground[cell] != FLOOR:
            self.ground[cell] = FLOOR
            self.version += 1

    def mark_step(self, cell: int, side: int, kind: int) -> None:
        if self.steps[side * AREA + cell] != kind:
            self.steps[side * AREA + cell] = kind
            self.version += 1

    def can_walk(self, cell: int, side: int) -> bool:
        return self.steps[side * AREA + cell] == OPEN and self.ground[cell + SIDES[side]] == FLOOR

    def is_straight_walk(self, x: float, y: float, to_x: float, to_y: float) -> bool:
        """Tell whether a point can walk this line over known floor."""
        size, ground, steps, crowded = self.cell_size, self.ground, self.steps, self.crowded
        x, y, to_x, to_y = x / size, y / size, to_x / size, to_y / size
        column, row = math.floor(x), math.floor(y)
        cell = (row + 1) * STRIDE + column + 1
        across, along = abs(to_x - x) + 1e-9, abs(to_y - y) + 1e-9
        # The next border on each axis is kept as a share of the line times `across * along`.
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


class _Rays(NamedTuple):
    """This lists every cell that any ray enters, as an offset from the cell where the rays start."""

    bearing: CellIndices
    reported: CellIndices  # the range that stops short of this cell
    cell: CellIndices
    step: CellIndices  # the step into it
    certain: CellIndices  # 1 unless another step of the ray shares that range


@cache
def _rays(cell_centimetres: int) -> _Rays:
    entries = []
    for bearing in range(BEARINGS):
        before = 0
        for column, row, reported in bearing_steps(cell_centimetres, bearing):
            cell = row * STRIDE + column
            entries.append((bearing, reported, cell, SIDES.index(cell - before) * AREA + before))
            before = cell
    bearings, ranges, cells, steps = np.array(entries, np.intp).T.copy()
    readings = bearings * _RANGES + ranges
    return _Rays(bearings, ranges, cells, steps, (np.bincount(readings)[readings] == 1).astype(np.intp))


def prepare_rays() -> None:
    """Work out now, for both sizes of cell, what would otherwise hold up the first decision."""
    _rays(50)
    _rays(100)


class Mapper:
    """The mapper fills in a grid with no floor plan, from the surroundings block and from where teammates stand."""

    def __init__(self, grid: NavGrid) -> None:
        self._grid = grid
        self._rays = _rays(round(grid.cell_size * 100))
        self._stops = np.where(self._rays.certain, self._rays.reported, -1)
        self._mapped: set[int] = set()
        self._teammates: dict[int, int] = {}  # the cell that each seat was last in

    def look(self, seen: Snapshot) -> None:
        grid, followed = self._grid, seen.spectating.seat if seen.spectating else None
        if seen.spectating is None:
            self._read_ranges(grid.cell_at(seen.me.x, seen.me.y), seen.surroundings.ranges)
        for teammate in seen.teammates:
            cell, before = grid.cell_at(teammate.x, teammate.y), self._teammates.get(teammate.seat, 0)
            if teammate.seat == followed:
                self._read_ranges(cell, seen.surroundings.ranges)
            if cell != before:
                self._teammates[teammate.seat] = cell
                self._note_footstep(before, cell)

    def _note_footstep(self, before: int, cell: int) -> None:
        grid = self._grid
        if grid.ground[cell] == SUSPECT and cell - before in SIDES:
            side = SIDES.index(cell - before)
            if grid.steps[side * AREA + before] == BLOCKED:
                grid.mark_step(before, side, JUMPABLE)
        if grid.ground[cell] != FLOOR:
            grid.mark_floor(cell)
            grid.cover(np.array([cell]))

    def _read_ranges(self, origin: int, ranges: tuple[float, ...]) -> None:
        if origin in self._mapped:
            return
        self._mapped.add(origin)
        grid, rays = self._grid, self._rays
        reach = (np.array(ranges) * (100 / RANGE_STEP) + 0.5).astype(np.intp)[rays.bearing]
        floor = np.append(rays.cell[rays.reported < reach], 0) + origin
        grid.flat_ground[floor] = FLOOR
        stopped = (self._stops == reach).nonzero()[0]
        steps, beyond = rays.step[stopped] + origin, rays.cell[stopped] + origin
        grid.flat_steps[steps[grid.flat_steps[steps] == OPEN]] = BLOCKED
        grid.flat_ground[beyond[grid.flat_ground[beyond] == UNKNOWN]] = SUSPECT
        grid.cover(floor)
        grid.version += 1
