"""A chart's steps as tcod searches them: in tiles, so that no piece of work grows with the map."""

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
STRAIGHT, DIAGONAL = 5, 7  # what a cost is multiplied by: close to 1 and the root of 2

TILE = 48  # steps along a tile's side. Neighbours share their border cells, so every step is within some tile.
_MOVES = {EAST: (0, 1), NORTH: (1, 0), WEST: (0, -1), SOUTH: (-1, 0)}
_MARGIN = 3  # cells of unknown ground kept round the known, so that a way can lead round anything

TileIndex = tuple[int, int]
_Move = tuple[tuple[int, int], int, NDArray[np.integer]]  # its rows and columns, length, and cost from every cell


class Graph:
    """The steps of one edition of a chart, over the part of it that matters.

    A search over it finds ways that lead to its roots, or away from them if it is `outward`.
    """

    def __init__(self, chart: Chart, outward: bool = False) -> None:
        self.chart, self.outward = chart, outward
        self.edition, self.known = chart.edition, chart.known
        self.metre = FLOOR_COST * STRAIGHT / chart.cell_size
        self.south, self.west = max(chart.south - _MARGIN, 1), max(chart.west - _MARGIN, 1)
        north, east = min(chart.north + _MARGIN + 1, STRIDE - 1), min(chart.east + _MARGIN + 1, STRIDE - 1)
        self.shape = north - self.south, east - self.west
        self.tiles: dict[TileIndex, Tile] = {}

    def place(self, cell: int) -> tuple[int, int]:
        return cell // STRIDE - self.south, cell % STRIDE - self.west

    def cells(self, rows: Cells, columns: Cells) -> Cells:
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
    def __init__(self, graph: Graph, index: TileIndex) -> None:
        self.row, self.column = index[0] * TILE, index[1] * TILE
        self.shape = min(TILE + 1, graph.shape[0] - self.row), min(TILE + 1, graph.shape[1] - self.column)
        self.window = np.s_[self.row : self.row + self.shape[0], self.column : self.column + self.shape[1]]
        edges = CustomGraph(self.shape)
        # tcod reads a cost at the cell it comes to. Searching backward, that is where the walker's step starts.
        for (up, right), length, costs in self._moves(graph.chart, graph.south + self.row, graph.west + self.column):
            if graph.outward:
                edges.add_edge((up, right), length, cost=np.roll(costs, (up, right), (0, 1)))
            else:
                edges.add_edge((-up, -right), length, cost=costs)
        self.finder = Pathfinder(edges)  # scratch space, which every search of the graph shares

    def _moves(self, chart: Chart, south: int, west: int) -> list[_Move]:
        rows, columns = self.shape
        north, east = south + rows, west + columns
        # A rim of zeros lets each grid be read one cell to any side.
        rimmed = np.zeros((4, rows + 2, columns + 2), np.int16)

        def costs(side: int, up: int = 0, right: int = 0) -> NDArray[np.int16]:
            return rimmed[side, 1 + up : 1 + up + rows, 1 + right : 1 + right + columns]

        for side, (up, right) in _MOVES.items():
            entered = chart.ground_grid[south + up : north + up, west + right : east + right]
            costs(side)[:] = STEP_COSTS.take(chart.step_grids[side, south:north, west:east] | entered)
        for cell, metres in chart.crowded.items():
            row, column = cell // STRIDE - south, cell % STRIDE - west
            for side, (up, right) in _MOVES.items():
                if 0 <= row - up < rows and 0 <= column - right < columns and costs(side)[row - up, column - right]:
                    costs(side)[row - up, column - right] += round(metres * FLOOR_COST / chart.cell_size)

        moves: list[_Move] = [(move, STRAIGHT, costs(side)) for side, move in _MOVES.items()]
        for upward, up in ((NORTH, 1), (SOUTH, -1)):
            for sideways, right in ((EAST, 1), (WEST, -1)):
                # A body cuts no corner, so both ways round must be a plain walk. Unsigned, "cannot" is the dearest.
                legs = (costs(upward), costs(sideways), costs(upward, 0, right), costs(sideways, up, 0))
                dearest = np.maximum.reduce([(leg - 1).view(np.uint16) for leg in legs]) + 1
                moves.append(((up, right), DIAGONAL, dearest * (dearest <= UNKNOWN_COST)))
        return moves
