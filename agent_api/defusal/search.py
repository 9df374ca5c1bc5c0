"""Shortest ways over a chart, by tcod's A*. It runs from the goal, so one search serves every later start."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tcod.path import CustomGraph, Pathfinder

from fusewire.agent_api.defusal.chart import (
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
    Cells,
    Chart,
)

# What a step costs, by its kind and that of the cell it enters. 0 cannot be taken.
FLOOR_COST = 2
UNKNOWN_COST = 8  # unseen ground is seldom a straight run
STEP_COSTS = np.zeros(16, np.int16)
STEP_COSTS[OPEN | FLOOR] = FLOOR_COST
STEP_COSTS[OPEN | UNKNOWN] = UNKNOWN_COST
STEP_COSTS[OPEN | SUSPECT] = 600  # it might be a stair that was seen from the side
STEP_COSTS[JUMPABLE | FLOOR] = 300
STEP_COSTS[BLOCKED | FLOOR] = 6_000  # it might be low enough to jump: the last resort
STEP_COSTS[BLOCKED | SUSPECT] = 6_000

_STRAIGHT, _DIAGONAL = 5, 7  # close to 1 and the root of 2
_MOVES = {EAST: (0, 1), NORTH: (1, 0), WEST: (0, -1), SOUTH: (-1, 0)}
_MARGIN = 3  # cells of unknown ground kept round the known, so that a way can lead round anything
_UNREACHED = np.iinfo(np.int32).max


class Ends(NamedTuple):
    """The cells where a walk may end, each with a penalty in metres."""

    cells: Cells
    penalties: NDArray[np.float64]
    partial: bool = False  # the goal lies beyond them, and the penalties are the rest of the way


class Way(NamedTuple):
    cells: Cells
    metres: float  # with what is added for unseen ground, jumps and bodies
    partial: bool = False  # it stops at the edge of the known, short of the goal


class Graph:
    """The steps of one edition of a chart, over the part of it that matters."""

    def __init__(self, chart: Chart) -> None:
        self.edition, self.known = chart.edition, chart.known
        self.metre = FLOOR_COST * _STRAIGHT / chart.cell_size
        self.south, self.west = max(chart.south - _MARGIN, 1), max(chart.west - _MARGIN, 1)
        north, east = min(chart.north + _MARGIN + 1, STRIDE - 1), min(chart.east + _MARGIN + 1, STRIDE - 1)
        self.shape = rows, columns = north - self.south, east - self.west
        # A rim of zeros lets each grid be read one cell to any side.
        rimmed = np.zeros((4, rows + 2, columns + 2), np.int16)

        def costs(side: int, up: int = 0, right: int = 0) -> NDArray[np.int16]:
            return rimmed[side, 1 + up : 1 + up + rows, 1 + right : 1 + right + columns]

        for side, (up, right) in _MOVES.items():
            entered = chart.ground_grid[self.south + up : north + up, self.west + right : east + right]
            costs(side)[:] = STEP_COSTS.take(chart.step_grids[side, self.south : north, self.west : east] | entered)
        for cell, metres in chart.crowded.items():
            row, column = self.place(cell)
            for side, (up, right) in _MOVES.items():
                if 0 <= row - up < rows and 0 <= column - right < columns and costs(side)[row - up, column - right]:
                    costs(side)[row - up, column - right] += round(metres * FLOOR_COST / chart.cell_size)

        # tcod reads a cost at the cell it comes to. Searching backward, that is where the walker's step starts.
        self.edges = CustomGraph(self.shape)
        self.edges.set_heuristic(cardinal=FLOOR_COST * _STRAIGHT, diagonal=FLOOR_COST * _DIAGONAL)
        for side, (up, right) in _MOVES.items():
            self.edges.add_edge((-up, -right), _STRAIGHT, cost=costs(side))
        for upward, up in ((NORTH, 1), (SOUTH, -1)):
            for sideways, right in ((EAST, 1), (WEST, -1)):
                # A body cuts no corner, so both ways round must be a plain walk. Unsigned, "cannot" is the dearest.
                legs = (costs(upward), costs(sideways), costs(upward, 0, right), costs(sideways, up, 0))
                dearest = np.maximum.reduce([(leg - 1).view(np.uint16) for leg in legs]) + 1
                self.edges.add_edge((-up, -right), _DIAGONAL, cost=dearest * (dearest <= UNKNOWN_COST))

    def place(self, cell: int) -> tuple[int, int]:
        return cell // STRIDE - self.south, cell % STRIDE - self.west

    def ends_toward(self, goal: int) -> Ends:
        """The sides of the graph that face a goal outside it. All beyond is unknown, so it needs no search."""
        (row, column), (rows, columns) = self.place(goal), self.shape
        facing = np.zeros(self.shape, np.bool_)
        facing[0], facing[-1] = row < 0, row >= rows
        facing[:, 0] |= column < 0
        facing[:, -1] |= column >= columns
        at_rows, at_columns = facing.nonzero()
        up, across = np.abs(at_rows - row), np.abs(at_columns - column)
        rest = _STRAIGHT * np.maximum(up, across) + (_DIAGONAL - _STRAIGHT) * np.minimum(up, across)
        cells = (at_rows + self.south) * STRIDE + at_columns + self.west
        return Ends(cells, rest * UNKNOWN_COST / self.metre, partial=True)

    def holds(self, cell: int) -> bool:
        row, column = self.place(cell)
        return 0 <= row < self.shape[0] and 0 <= column < self.shape[1]


class Search:
    def __init__(self, graph: Graph, ends: Ends) -> None:
        self.graph, self._partial = graph, ends.partial
        self._finder = Pathfinder(graph.edges)
        rows, columns = np.divmod(ends.cells, STRIDE)
        self._finder.distance[rows - graph.south, columns - graph.west] = ends.penalties * graph.metre
        self._finder.rebuild_frontier()

    def way_from(self, cell: int) -> Way | None:
        """The way from this cell to the best end, or None if no end can be reached."""
        graph, distances, start = self.graph, self._finder.distance, self.graph.place(cell)
        places = self._finder.path_from(start)
        if distances[start] == _UNREACHED:
            return None
        cells = (places[:, 0].astype(np.intp) + graph.south) * STRIDE + places[:, 1] + graph.west
        penalty = 0 if self._partial else distances[tuple(places[-1])]
        return Way(cells, int(distances[start] - penalty) / graph.metre, self._partial)
