"""Shortest ways over a graph. A search runs from the goal, so it serves every later start, and it can be paused."""

import math
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fusewire.agent_api.defusal.chart import STRIDE, Cells
from fusewire.agent_api.defusal.graph import DIAGONAL, FLOOR_COST, STRAIGHT, TILE, UNKNOWN_COST, Graph, TileIndex

UNREACHED = int(np.iinfo(np.int32).max)
# Work is counted in cells searched, about 0.25 µs each, and never by the clock, so that a match repeats.
SLICE = 3_000  # for one decision. The tile that passes it is finished.
VISIT_WORK, BUILD_WORK = 400, 1_000  # of a tile, apart from its cells
GREED = 1.25  # the estimate of the way left is raised by this, so that open ground is not searched sideways


class Effort:
    """The work that may still be done for this decision."""

    def __init__(self, left: float = math.inf) -> None:
        self.left = left


class Ends(NamedTuple):
    """The cells where a walk may end, each with a penalty in metres."""

    cells: Cells
    penalties: NDArray[np.float64]
    partial: bool = False  # the goal lies beyond them, and the penalties are the rest of the way


class Way(NamedTuple):
    cells: Cells
    costs: NDArray[np.int32]  # of each move, as it was planned
    metres: float  # with what is added for unseen ground, jumps and bodies
    partial: bool = False  # it stops short of the goal: at the edge of the known, or at the length asked for


class _Lead(NamedTuple):
    """A box of cells from which a tile has yet to be searched, and the least of their distances."""

    distance: int
    south: int
    north: int
    west: int
    east: int


def ends_toward(graph: Graph, goal: int) -> Ends:
    """The sides of a graph that face a goal outside it. All beyond is unknown, so it needs no search."""
    (row, column), (rows, columns) = graph.place(goal), graph.shape
    facing = np.zeros(graph.shape, np.bool_)
    facing[0], facing[-1] = row < 0, row >= rows
    facing[:, 0] |= column < 0
    facing[:, -1] |= column >= columns
    at_rows, at_columns = np.divmod(np.flatnonzero(facing), columns)
    up, across = np.abs(at_rows - row), np.abs(at_columns - column)
    rest = STRAIGHT * np.maximum(up, across) + (DIAGONAL - STRAIGHT) * np.minimum(up, across)
    return Ends(graph.cells(at_rows, at_columns), rest * UNKNOWN_COST / graph.metre, partial=True)


class Search:
    """A* over tiles, and Dijkstra within each. A tile is searched again when a neighbour improves their border."""

    def __init__(self, graph: Graph, ends: Ends, effort: Effort) -> None:
        self.graph, self._partial = graph, ends.partial
        self.distance = np.full(graph.shape, UNREACHED, np.int32)
        self.onward = np.zeros(graph.shape, np.int16)  # to add to a flat index for the next on the way. 0 at an end.
        self._leads: dict[TileIndex, list[_Lead]] = {}
        self._visited: set[TileIndex] = set()
        effort.left -= VISIT_WORK + self.distance.size // 100 + len(ends.cells) // 4
        if len(ends.cells):
            rows, columns = ends.cells // STRIDE - graph.south, ends.cells % STRIDE - graph.west
            self.distance[rows, columns] = ends.penalties * graph.metre
            for index in product(_tiles_across(rows), _tiles_across(columns)):
                row, column = index[0] * TILE, index[1] * TILE
                self._lead(index, row, row + TILE, column, column + TILE)

    def reach(self, cell: int, effort: Effort, within: float = math.inf) -> bool:
        """True once the way from a cell is settled, or is not `within` so many metres. False if effort ran out."""
        row, column = place = self.graph.place(cell)

        def estimate(lead: _Lead) -> float:
            up, across = max(lead.south - row, row - lead.north, 0), max(lead.west - column, column - lead.east, 0)
            rest = STRAIGHT * max(up, across) + (DIAGONAL - STRAIGHT) * min(up, across)
            return lead.distance + rest * FLOOR_COST * GREED

        return self._run(estimate, lambda: min(int(self.distance[place]), within * self.graph.metre), effort)

    def spread(self, metres: float, effort: Effort) -> bool:
        """The same, for every cell within so many metres."""
        return self._run(lambda lead: lead.distance, lambda: metres * self.graph.metre, effort)

    def metres_from(self, cell: int) -> float:
        """By the best way found so far, with its end's penalty. Infinite if there is none."""
        distance = int(self.distance[self.graph.place(cell)]) if self.graph.holds(cell) else UNREACHED
        return math.inf if distance == UNREACHED else distance / self.graph.metre

    def way_from(self, cell: int, most_cells: float = math.inf) -> Way:
        """The best way found so far. With none, it is the cell alone."""
        graph, (row, column) = self.graph, self.graph.place(cell)
        onward, at = self.onward.ravel().data, row * graph.shape[1] + column
        trail = [at]
        while onward[at] and len(trail) < most_cells:
            at += onward[at]
            trail.append(at)
        places, partial = np.array(trail), self._partial or bool(onward[at])
        left = self.distance.take(places)
        metres = int(left[0] if partial else left[0] - left[-1]) / graph.metre
        return Way(graph.cells(*np.divmod(places, graph.shape[1])), left[:-1] - left[1:], metres, partial)

    def _run(self, estimate: Callable[[_Lead], float], enough: Callable[[], float], effort: Effort) -> bool:
        while self._leads:
            best, index = min((estimate(lead), index) for index, leads in self._leads.items() for lead in leads)
            if best >= enough():
                break
            if effort.left <= 0:
                return False
            effort.left -= 4 * len(self._leads) + (0 if index in self.graph.tiles else BUILD_WORK)
            effort.left -= VISIT_WORK + self._visit(index)
        return True

    def _visit(self, index: TileIndex) -> int:
        """Search one tile, and return how many of its cells came nearer."""
        del self._leads[index]
        tile = self.graph.tile(index)
        finder, known = tile.finder, self.distance[tile.window]
        finder.distance[:] = known
        if index in self._visited:  # only the border has news, and what is known inside prunes the search
            finder.distance[1:-1, 1:-1] = UNREACHED
        self._visited.add(index)
        finder.rebuild_frontier()
        finder.distance[:] = known
        finder.resolve()
        nearer = finder.distance < known
        rows, columns = nearer.nonzero()
        before = finder.traversal[rows, columns]
        self.onward[tile.window][nearer] = (before[:, 0] - rows) * self.graph.shape[1] + before[:, 1] - columns
        known[:] = finder.distance
        for step, edge in ((-1, 0), (1, tile.shape[0] - 1)):
            if len(along := nearer[edge].nonzero()[0]):
                row, west, east = tile.row + edge, tile.column + int(along[0]), tile.column + int(along[-1])
                self._lead((index[0] + step, index[1]), row, row, west, east)
        for step, edge in ((-1, 0), (1, tile.shape[1] - 1)):
            if len(along := nearer[:, edge].nonzero()[0]):
                column, south, north = tile.column + edge, tile.row + int(along[0]), tile.row + int(along[-1])
                self._lead((index[0], index[1] + step), south, north, column, column)
        return len(rows)

    def _lead(self, index: TileIndex, south: int, north: int, west: int, east: int) -> None:
        if self.graph.has_tile(index):
            least = int(self.distance[south : north + 1, west : east + 1].min())
            if least != UNREACHED:
                self._leads.setdefault(index, []).append(_Lead(least, south, north, west, east))


def _tiles_across(places: Cells) -> range:
    """The tiles, along one axis, that these rows or columns span."""
    return range((int(places.min()) - 1) // TILE, int(places.max()) // TILE + 1)
