"""Finding the way at the cost of a few look-ups: each cell knows the next one toward each site."""

import numpy as np
from numpy.typing import NDArray

from fusewire.games.defusal.maps import Map
from fusewire.games.defusal.maps.grid import Grid
from fusewire.games.defusal.state import World
from fusewire.jit import rule
from fusewire.protocol.defusal.terrain import can_step, cell_height, line_of_sight
from fusewire.protocol.defusal.tuning import STEP_HEIGHT
from fusewire.protocol.floor_plan import WALL

Routes = NDArray[np.int32]  # by site, row and column: a cell's rank by walking distance, from 0 inside the site
_NO_WAY = 1 << 30
_NEAR = 600  # centimetres, within which a walker makes straight for what it can see


def routes_for(layout: Map) -> Routes:
    grid, heights = Grid(layout.plan), layout.plan.heights
    y, x = np.indices(heights.shape) * layout.plan.cell + layout.plan.cell // 2
    routes = np.full((len(layout.sites), *heights.shape), _NO_WAY, np.int32)
    for ranks, (west, south, _, east, north, top) in zip(routes, layout.sites, strict=True):
        inside = (west < x) & (x < east) & (south < y) & (y < north) & (heights <= top)
        rows, columns = inside.nonzero()
        columns, rows = grid.column_and_row(grid.steps.backward.search(grid.cell(columns, rows)).cells)
        ranks[rows, columns] = np.arange(len(rows))
        ranks[inside] = 0
    return routes


@rule
def _onward(world: World, ranks: Routes, column: int, row: int) -> tuple[int, int]:
    """The neighbour that is nearest to the site, or the cell itself if none is nearer."""
    here, best_column, best_row = cell_height(world.heights, column, row), column, row
    for next_row in range(row - 1, row + 2):
        for next_column in range(column - 1, column + 2):
            there = cell_height(world.heights, next_column, next_row)
            if there != WALL and ranks[next_row, next_column] < ranks[best_row, best_column]:
                beside = max(world.heights[row, next_column], world.heights[next_row, column])
                if can_step(here, max(there, beside)):
                    best_column, best_row = next_column, next_row
    return best_column, best_row


@rule
def _centre(world: World, column: int, row: int) -> tuple[int, int]:
    return column * world.cell + world.cell // 2, row * world.cell + world.cell // 2


@rule
def _in_reach(world: World, x: int, y: int, to_x: int, to_y: int) -> bool:
    if abs(to_x - x) + abs(to_y - y) > _NEAR:
        return False
    z = cell_height(world.heights, x // world.cell, y // world.cell) + STEP_HEIGHT
    to_z = cell_height(world.heights, to_x // world.cell, to_y // world.cell) + STEP_HEIGHT
    return line_of_sight(world.heights, world.cell, x, y, z, to_x, to_y, to_z)


@rule
def way_to_site(world: World, ranks: Routes, x: int, y: int) -> tuple[int, int]:
    """The point to walk toward: two cells on, if nothing is in the way."""
    column, row = _onward(world, ranks, x // world.cell, y // world.cell)
    far_column, far_row = _onward(world, ranks, column, row)
    far_x, far_y = _centre(world, far_column, far_row)
    return (far_x, far_y) if _in_reach(world, x, y, far_x, far_y) else _centre(world, column, row)


@rule
def way_to_point(world: World, ranks: Routes, x: int, y: int, to_x: int, to_y: int) -> tuple[int, int]:
    """Head for the site until the point's own route to it is in reach, and follow that back."""
    column, row = to_x // world.cell, to_y // world.cell
    while not _in_reach(world, x, y, to_x, to_y):
        next_column, next_row = _onward(world, ranks, column, row)
        if next_column == column and next_row == row:
            arrived = ranks[y // world.cell, x // world.cell] == 0
            return (to_x, to_y) if arrived else way_to_site(world, ranks, x, y)
        column, row = next_column, next_row
        to_x, to_y = _centre(world, column, row)
    return to_x, to_y
