import math

import numpy as np
import pytest

from fusewire.agent_api.defusal.navigation.grid import NavGrid
from fusewire.agent_api.defusal.navigation.search import DIAGONAL, STRAIGHT, Graph, Search, Targets, WorkBudget
from fusewire.games.defusal.maps import parse_map, read_map
from fusewire.games.defusal.maps.grid import Grid, Moves, dijkstra, shifted
from fusewire.protocol.floor_plan import WALL

WITHIN = 70  # metres, which is less than the navigator charges for one jump


def eight_ways(grid):
    """The navigator's moves, for the maps' search: a diagonal needs both ways round its corner."""
    steps = {side: grid.can_step(side) for side in grid.sides}
    moves = {side: (1.0, allowed) for side, allowed in steps.items()}
    for x in (1, -1):
        for y in (grid.stride, -grid.stride):
            moves[x + y] = DIAGONAL / STRAIGHT, steps[x] & steps[y] & shifted(steps[x], y) & shifted(steps[y], x)
    return Moves(moves, dijkstra)


@pytest.mark.parametrize("outward", [True, False])
@pytest.mark.parametrize("name", ["quarry", "generated:2", "generated:6"])
def test_it_finds_the_same_distances_as_the_maps_search(name, outward):
    game_map = parse_map(read_map(name))
    start, grid, nav_grid = game_map.spawns[0][0], Grid(game_map.plan), NavGrid.from_plan(game_map.plan)
    moves = eight_ways(grid) if outward else eight_ways(grid).backward
    expected = moves.search([grid.cell_at(start)]).distances * nav_grid.cell_size
    targets = Targets(np.array([nav_grid.cell_at(start[0] / 100, start[1] / 100)]), np.zeros(1))
    search = Search(Graph(nav_grid, outward), targets, WorkBudget())
    assert search.spread(math.inf, WorkBudget())
    found = np.full(len(expected), np.inf)
    for cell in np.flatnonzero(grid.floors != WALL).tolist():
        found[cell] = search.metres_from(nav_grid.cell_at(*(each / 100 for each in grid.centre(cell))))
    assert np.count_nonzero(expected < WITHIN) > 500
    assert np.allclose(np.minimum(found, WITHIN), np.minimum(expected, WITHIN))
