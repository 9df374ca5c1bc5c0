"""This search finds shortest paths over a navigation grid, a slice at a time, so that no decision is late.

The maps have a search of their own, which sees the whole plan and runs to its end. A test holds the two equal.
"""

import math
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tcod.path import CustomGraph, Pathfinder

from fusewire.agent_api.defusal.navigation.grid import (
    BLOCKED,
    EAST,
    FLOOR,
    JUMPABLE,
    NORTH,
    OPEN,
    SOUTH,
    STRIDE,
    SUSPECT,
    UNKNOWN,
    WEST,
    CellIndices,
    NavGrid,
)

# A step's cost depends on its kind and that of the cell it enters. One that costs 0 cannot be taken.
FLOOR_COST = 2
UNKNOWN_COST = 8  # unseen ground is seldom a straight run
STEP_COSTS = np.zeros(16, np.int16)
STEP_COSTS[OPEN | FLOOR] = FLOOR_COST
STEP_COSTS[OPEN | UNKNOWN] = UNKNOWN_COST
STEP_COSTS[OPEN | SUSPECT] = 600  # it might be a stair that was seen from the side
STEP_COSTS[JUMPABLE | FLOOR] = 300
STEP_COSTS[BLOCKED | FLOOR] = 6_000  # it might be low enough to jump: the last resort
STEP_COSTS[BLOCKED | SUSPECT] = 6_000
STRAIGHT, DIAGONAL = 5, 7  # what a cost is multiplied by: close to 1 and the root of 2

TILE = 48  # steps along a tile's side. Neighbours share their border cells, so every step is within some tile.
_MOVES = {EAST: (0, 1), NORTH: (1, 0), WEST: (0, -1), SOUTH: (-1, 0)}
_MARGIN = 3  # cells of unknown ground kept round the known, so that a way can lead round anything

TileIndex = tuple[int, int]
_Move = tuple[tuple[int, int], int, NDArray[np.integer]]  # its rows and columns, length, and cost from every cell

UNREACHED = int(np.iinfo(np.int32).max)
# Work is counted in cells searched, about 0.25 µs each, and never by the clock, so that a match repeats.
SLICE = 3_000  # for one decision. The tile that passes it is finished.
VISIT_WORK, BUILD_WORK = 400, 1_000  # of a tile, apart from its cells
GREED = 1.25  # the estimate of the way left is raised by this, so that open ground is not searched sideways


class Graph:
    """A graph holds the steps of one version of a grid, over the part of it that matters.

    A search over it finds paths that lead to its targets, or away from them if it is `outward`.
    """

    def __init__(self, grid: NavGrid, outward: bool = False) -> None:
        self.grid, self.outward = grid, outward
        self.version, self.known = grid.version, grid.known
        self.metre = FLOOR_COST * STRAIGHT / grid.cell_size
        self.south, self.west = max(grid.south - _MARGIN, 1), max(grid.west - _MARGIN, 1)
        north, east = min(grid.north + _MARGIN + 1, STRIDE - 1), min(grid.east + _MARGIN + 1, STRIDE - 1)
        self.shape = north - self.south, east - self.west
        self.tiles: dict[TileIndex, Tile] = {}

    def place(self, cell: int) -> tuple[int, int]:
        return cell // STRIDE - self.south, cell % STRIDE - self.west

    def cells(self, rows: CellIndices, columns: CellIndices) -> CellIndices:
        return (rows + self.south) * STRIDE + columns + self.west

    def holds(self, cell: int) -> bool:
        row, column = self.place(cell)
        return 0 <= row < self.shape[0] and 0 <= column < self.shape[1]

    def tile(self, index: TileIndex) -> "Tile":
        if index not in self.tiles:
            self.tiles[index] = Tile(self, index)
        return self.tiles[index]

    def has_tile(self, index: TileIndex) -> bool:
        return 0 <= index[0] * TILE < self.shape[0] - 1 and 0 <= index[1] * TILE < self.shape[1] - 1


class Tile:
    """A tile is a square of a graph that tcod searches in one go, so that no piece of work grows with the map."""

    def __init__(self, graph: Graph, index: TileIndex) -> None:
        self.row, self.column = index[0] * TILE, index[1] * TILE
        self.shape = min(TILE + 1, graph.shape[0] - self.row), min(TILE + 1, graph.shape[1] - self.column)
        self.window = np.s_[self.row : self.row + self.shape[0], self.column : self.column + self.shape[1]]
        edges = CustomGraph(self.shape)
        # tcod reads a cost at the cell it comes to. Searching backward, that is where the walker's step starts.
        for (up, right), length, costs in self._moves(graph.grid, graph.south + self.row, graph.west + self.column):
            if graph.outward:
                edges.add_edge((up, right), length, cost=np.roll(costs, (up, right), (0, 1)))
            else:
                edges.add_edge((-up, -right), length, cost=costs)
        self.finder = Pathfinder(edges)  # scratch space, which every search of the graph shares

    def _moves(self, grid: NavGrid, south: int, west: int) -> list[_Move]:
        rows, columns = self.shape
        north, east = south + rows, west + columns
        # A rim of zeros lets each array be read one cell to any side.
        rimmed = np.zeros((4, rows + 2, columns + 2), np.int16)

        def costs(side: int, up: int = 0, right: int = 0) -> NDArray[np.int16]:
            return rimmed[side, 1 + up : 1 + up + rows, 1 + right : 1 + right + columns]

        for side, (up, right) in _MOVES.items():
            entered = grid.ground_2d[south + up : north + up, west + right : east + right]
            costs(side)[:] = STEP_COSTS.take(grid.steps_2d[side, south:north, west:east] | entered)
        for cell, metres in grid.crowded.items():
            row, column = cell // STRIDE - south, cell % STRIDE - west
            for side, (up, right) in _MOVES.items():
                if 0 <= row - up < rows and 0 <= column - right < columns and costs(side)[row - up, column - right]:
                    costs(side)[row - up, column - right] += round(metres * FLOOR_COST / grid.cell_size)

        moves: list[_Move] = [(move, STRAIGHT, costs(side)) for side, move in _MOVES.items()]
        for upward, up in ((NORTH, 1), (SOUTH, -1)):
            for sideways, right in ((EAST, 1), (WEST, -1)):
                # A body cuts no corner, so both ways round must be a plain walk. Unsigned, "cannot" is the dearest.
                legs = (costs(upward), costs(sideways), costs(upward, 0, right), costs(sideways, up, 0))
                dearest = np.maximum.reduce([(leg - 1).view(np.uint16) for leg in legs]) + 1
                moves.append(((up, right), DIAGONAL, dearest * (dearest <= UNKNOWN_COST)))
        return moves


class WorkBudget:
    """The budget is the work that may still be done for this decision."""

    def __init__(self, left: float = math.inf) -> None:
        self.left = left


class Targets(NamedTuple):
    """Targets are the cells where a walk may end, each with a penalty in metres."""

    cells: CellIndices
    penalties: NDArray[np.float64]
    partial: bool = False  # the goal lies beyond them, and the penalties are the rest of the way


class CellPath(NamedTuple):
    cells: CellIndices
    costs: NDArray[np.int32]  # of each move, as it was planned
    metres: float  # with what is added for unseen ground, jumps and bodies
    partial: bool = False  # it stops short of the goal: at the edge of the known, or at the length asked for


class _Frontier(NamedTuple):
    """A frontier is a box of cells from which a tile has yet to be searched, with the least of their distances."""

    distance: int
    south: int
    north: int
    west: int
    east: int


def targets_toward(graph: Graph, goal: int) -> Targets:
    """Target the sides of a graph that face a goal outside it. All beyond is unknown, so it needs no search."""
    (row, column), (rows, columns) = graph.place(goal), graph.shape
    facing = np.zeros(graph.shape, np.bool_)
    facing[0], facing[-1] = row < 0, row >= rows
    facing[:, 0] |= column < 0
    facing[:, -1] |= column >= columns
    at_rows, at_columns = np.divmod(np.flatnonzero(facing), columns)
    up, across = np.abs(at_rows - row), np.abs(at_columns - column)
    rest = STRAIGHT * np.maximum(up, across) + (DIAGONAL - STRAIGHT) * np.minimum(up, across)
    return Targets(graph.cells(at_rows, at_columns), rest * UNKNOWN_COST / graph.metre, partial=True)


class Search:
    """This is A* over tiles, and Dijkstra within each. It runs from the goal, so it serves every later start.

    It can be paused between tiles. A tile is searched again when a neighbour improves their border.
    """

    def __init__(self, graph: Graph, targets: Targets, budget: WorkBudget) -> None:
        self.graph, self._partial = graph, targets.partial
        self.distance = np.full(graph.shape, UNREACHED, np.int32)
        self.onward = np.zeros(graph.shape, np.int16)  # to add to a flat index for the next on the way. 0 at an end.
        self._frontiers: dict[TileIndex, list[_Frontier]] = {}
        self._visited: set[TileIndex] = set()
        budget.left -= VISIT_WORK + self.distance.size // 100 + len(targets.cells) // 4
        if len(targets.cells):
            rows, columns = targets.cells // STRIDE - graph.south, targets.cells % STRIDE - graph.west
            self.distance[rows, columns] = targets.penalties * graph.metre
            for index in product(_tiles_across(rows), _tiles_across(columns)):
                row, column = index[0] * TILE, index[1] * TILE
                self._add_frontier(index, row, row + TILE, column, column + TILE)

    def reach(self, cell: int, budget: WorkBudget, within: float = math.inf) -> bool:
        """Search until a cell's path is settled, or is not `within` so many metres. Return False if work ran out."""
        row, column = place = self.graph.place(cell)

        def estimate(box: _Frontier) -> float:
            up, across = max(box.south - row, row - box.north, 0), max(box.west - column, column - box.east, 0)
            rest = STRAIGHT * max(up, across) + (DIAGONAL - STRAIGHT) * min(up, across)
            return box.distance + rest * FLOOR_COST * GREED

        return self._run(estimate, lambda: min(int(self.distance[place]), within * self.graph.metre), budget)

    def spread(self, metres: float, budget: WorkBudget) -> bool:
        """Search until every cell within so many metres is settled. Return False if work ran out."""
        return self._run(lambda box: box.distance, lambda: metres * self.graph.metre, budget)

    def metres_from(self, cell: int) -> float:
        """Measure the best path found so far, with its target's penalty. With no path the answer is infinite."""
        distance = int(self.distance[self.graph.place(cell)]) if self.graph.holds(cell) else UNREACHED
        return math.inf if distance == UNREACHED else distance / self.graph.metre

    def path_from(self, cell: int, most_cells: float = math.inf) -> CellPath:
        """Return the best path found so far. With none, it is the cell alone."""
        graph, (row, column) = self.graph, self.graph.place(cell)
        onward, at = self.onward.ravel().data, row * graph.shape[1] + column
        trail = [at]
        while onward[at] and len(trail) < most_cells:
            at += onward[at]
            trail.append(at)
        places, partial = np.array(trail), self._partial or bool(onward[at])
        left = self.distance.take(places)
        metres = int(left[0] if partial else left[0] - left[-1]) / graph.metre
        return CellPath(graph.cells(*np.divmod(places, graph.shape[1])), left[:-1] - left[1:], metres, partial)

    def _run(self, estimate: Callable[[_Frontier], float], enough: Callable[[], float], budget: WorkBudget) -> bool:
        while self._frontiers:
            best, index = min((estimate(box), index) for index, boxes in self._frontiers.items() for box in boxes)
            if best >= enough():
                break
            if budget.left <= 0:
                return False
            budget.left -= 4 * len(self._frontiers) + (0 if index in self.graph.tiles else BUILD_WORK)
            budget.left -= VISIT_WORK + self._visit(index)
        return True

    def _visit(self, index: TileIndex) -> int:
        """Search one tile, and return how many of its cells came nearer."""
        del self._frontiers[index]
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
                self._add_frontier((index[0] + step, index[1]), row, row, west, east)
        for step, edge in ((-1, 0), (1, tile.shape[1] - 1)):
            if len(along := nearer[:, edge].nonzero()[0]):
                column, south, north = tile.column + edge, tile.row + int(along[0]), tile.row + int(along[-1])
                self._add_frontier((index[0], index[1] + step), south, north, column, column)
        return len(rows)

    def _add_frontier(self, index: TileIndex, south: int, north: int, west: int, east: int) -> None:
        if self.graph.has_tile(index):
            least = int(self.distance[south : north + 1, west : east + 1].min())
            if least != UNREACHED:
                self._frontiers.setdefault(index, []).append(_Frontier(least, south, north, west, east))


def _tiles_across(places: CellIndices) -> range:
    """Return the tiles, along one axis, that these rows or columns span."""
    return range((int(places.min()) - 1) // TILE, int(places.max()) // TILE + 1)
