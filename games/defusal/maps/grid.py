"""This module makes a floor plan a graph, with one search for loading, generating, measuring and training.

The order in which the search finds cells must not change: it decides start points and generated maps.
The navigator has a search of its own, because a bot must pause it between decisions and does not load Numba.
"""

import math
from collections.abc import Callable
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fusewire.protocol.defusal.terrain import can_step
from fusewire.protocol.defusal.tuning import JUMP_HEIGHT
from fusewire.protocol.floor_plan import WALL, FloorPlan

_MARGIN = 2  # cells of wall on every side, so that no move needs a bounds check
_WAVES = 4  # that can be under way at once, since no move is as long as 3 cells

Position = tuple[int, int]  # x and y in centimetres
CellIndices = NDArray[np.intp]
Mask = NDArray[np.bool_]  # by cell
Index = TypeVar("Index", int, CellIndices)


def dijkstra(allowed: Any, offsets: Any, lengths: Any, starts: Any, limit: float, distances: Any, found: Any) -> int:
    """Fill in `distances`, list the cells in `found`, and return how many there are. Numba can compile this as it is.

    No move is shorter than a cell, so cells at the same whole distance cannot shorten each other's paths. They are
    taken as one wave, with no heap. When every move has length 1, this is a breadth-first search.
    """
    moves = [(1 << index, offsets[index], lengths[index]) for index in range(len(offsets))]
    waves = [[starts[index] for index in range(0 if later else len(starts))] for later in range(_WAVES)]
    for cell in waves[0]:
        distances[cell] = 0.0
    count, waiting, whole = 0, len(starts), 0
    while waiting and whole <= limit:
        wave = waves[whole % _WAVES]
        for cell in wave:
            distance, bits = distances[cell], allowed[cell]
            if distance < whole:  # a shorter path put it in an earlier wave
                continue
            found[count] = cell
            count += 1
            for bit, offset, length in moves:
                if bits & bit and distance + length < distances[cell + offset]:
                    later = int(distance + length)
                    if distances[cell + offset] >= later + 1:
                        waves[later % _WAVES].append(cell + offset)
                        waiting += 1
                    distances[cell + offset] = distance + length
        waiting -= len(wave)
        wave.clear()
        whole += 1
    return count


class Reach(NamedTuple):
    """The reach of a search is the cells that it found, and how far away each is."""

    cells: CellIndices  # nearest first
    distances: NDArray[np.float64]  # by cell, in cells, and infinite where there is no path

    @property
    def mask(self) -> Mask:
        return np.isfinite(self.distances)


class Moves:
    """Moves are the edges of a graph. Each is an offset to another cell, with its length and where it may be made."""

    def __init__(self, moves: dict[int, tuple[float, Mask]], search: Callable[..., int]) -> None:
        self._moves, self._search = moves, search
        used = {offset: move for offset, move in moves.items() if move[1].any()}
        self._offsets, self._lengths = np.array(list(used), np.intp), np.array([move[0] for move in used.values()])
        self._allowed = np.zeros(len(moves[1][1]), np.uint16)
        for index, (_, allowed) in enumerate(used.values()):
            self._allowed |= allowed * np.uint16(1 << index)

    @cached_property
    def backward(self) -> "Moves":
        """These are the same moves in reverse, so that a search finds the cells that lead to its starts."""
        moves = self._moves
        return Moves({to: (moves[-to][0], shifted(moves[-to][1], to)) for to in moves}, self._search)

    def within(self, kept: Mask) -> "Moves":
        """Keep only the moves that end in the kept cells."""
        moves = {to: (length, allowed & shifted(kept, to)) for to, (length, allowed) in self._moves.items()}
        return Moves(moves, self._search)

    def search(self, starts: ArrayLike, limit: float = math.inf) -> Reach:
        """Find the shortest paths from any of `starts`, which must all differ, as far as `limit` cells away."""
        distances, found = np.full(len(self._allowed), np.inf), np.empty(len(self._allowed), np.intp)
        # Plain Python reads a memory view much faster than an array.
        moves = self._allowed.data, self._offsets.data, self._lengths.data
        count = self._search(*moves, np.array(starts, np.intp).data, float(limit), distances.data, found.data)
        return Reach(found[:count], distances)


class Grid:
    """A grid is a floor plan in one flat array, where a cell is an index. Only a compiled `search` needs Numba."""

    def __init__(self, plan: FloorPlan, search: Callable[..., int] = dijkstra) -> None:
        self.plan, self._search = plan, search
        self.floors = np.pad(plan.heights, _MARGIN, constant_values=WALL).ravel().astype(np.int32)
        self.stride: int = plan.heights.shape[1] + 2 * _MARGIN
        self.sides = (1, self.stride, -1, -self.stride)  # east, north, west, south

    def cell(self, column: Index, row: Index) -> Index:
        return (row + _MARGIN) * self.stride + column + _MARGIN

    def column_and_row(self, cell: Index) -> tuple[Index, Index]:
        return cell % self.stride - _MARGIN, cell // self.stride - _MARGIN

    def cell_at(self, position: Position) -> int:
        return self.cell(position[0] // self.plan.cell, position[1] // self.plan.cell)

    def centre(self, cell: Index) -> tuple[Index, Index]:
        (column, row), size = self.column_and_row(cell), self.plan.cell
        return column * size + size // 2, row * size + size // 2

    def on_plan(self, by_cell: NDArray[Any]) -> NDArray[Any]:
        """Return a view of one value for each cell, by the plan's rows and columns."""
        return by_cell.reshape(-1, self.stride)[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]

    def joins(self, among: Mask) -> Moves:
        """Return the moves from side to side among these cells, whatever their heights."""
        return Moves({side: (1.0, shifted(among, side)) for side in self.sides}, self._search)

    @cached_property
    def steps(self) -> Moves:
        """These are the steps that a body walks from side to side."""
        return Moves({side: (1.0, self.can_step(side)) for side in self.sides}, self._search)

    @cached_property
    def steps_and_hops(self) -> Moves:
        """These are the steps, and jumps over one cell of low cover to a floor that a step could have reached."""
        moves: dict[int, tuple[float, Mask]] = {}
        for side in self.sides:
            low_cover = ~self.can_step(side) & (shifted(self.floors, side) <= self.floors + JUMP_HEIGHT)
            moves |= {side: (1.0, self.can_step(side)), 2 * side: (1.0, low_cover & self.can_step(2 * side))}
        return Moves(moves, self._search)

    @cached_property
    def runs(self) -> Moves:
        """These are moves in sixteen directions, which come within 3% of a straight line on open floor.

        Every onward step inside a move's rectangle must be walkable, so that it cuts no corner.
        """
        moves, steps = {}, {side: self.can_step(side) for side in self.sides}
        for east, north in product(range(-2, 3), repeat=2):
            if east % 2 or north % 2:
                across, along = (1 if east > 0 else -1), (self.stride if north > 0 else -self.stride)
                corners = list(product(range(abs(east) + 1), range(abs(north) + 1)))
                legs = [shifted(steps[across], x * across + y * along) for x, y in corners if x < abs(east)]
                legs += [shifted(steps[along], x * across + y * along) for x, y in corners if y < abs(north)]
                moves[north * self.stride + east] = math.sqrt(east**2 + north**2), np.logical_and.reduce(legs)
        return Moves(moves, self._search)

    def can_step(self, offset: int) -> Mask:
        """Tell whether each cell is floor from which a body could step to the floor at this offset."""
        floors: Any = self.floors  # the rule is written for numbers, and serves arrays as well
        return np.asarray((floors != WALL) & can_step(floors, cast(Any, shifted(floors, offset))))


def shifted(by_cell: NDArray[Any], offset: int) -> NDArray[Any]:
    """Return, for each cell, the value of the one at this offset from it."""
    return np.roll(by_cell, -offset)
