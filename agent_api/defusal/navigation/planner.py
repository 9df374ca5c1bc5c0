"""Planning turns a goal into the cells that count as reaching it, and finds paths and approaches to them."""

import math
from collections.abc import Generator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fusewire.agent_api.defusal.navigation.grid import FLOOR, SOLID, STRIDE, UNKNOWN, CellIndices, NavGrid
from fusewire.agent_api.defusal.navigation.search import (
    SLICE,
    CellPath,
    Graph,
    Search,
    Targets,
    WorkBudget,
    targets_toward,
)
from fusewire.agent_api.defusal.places import Point
from fusewire.protocol.defusal import Site
from fusewire.protocol.floor_plan import MAX_SIDE

EDGE_OF_SITE = 1.5  # metres of walking that it is worth to stand a metre nearer a site's middle
SHORT_OF_GOAL = 200.0  # the same for a point that cannot be reached
DOUBTFUL_DETOUR = 60.0  # metres of exploring that it is worth to reach a point that may be in a wall
MOST_TARGETS = 10_000

KEPT_CELLS = 1_200_000  # in all kept searches together, at 6 bytes each
MOST_KEPT = 32
NEAR_CELLS = 16  # beyond the known part, within which a search runs all the way to its goal
WHOLE_SITE = -1.0  # in place of a radius

APPROACH_LENGTH = 20.0  # metres of walking from the site at which an approach starts, if the map is large enough
APPROACH_GAP = 6.0  # metres between two approaches, halfway along
FARTHEST_APPROACH = 500.0  # metres of walking to the start of one, past which no round is long enough
MOST_APPROACHES = 8
MOST_TRAILS = 400  # that are compared in the search for approaches


def site_targets(grid: NavGrid, site: Site, off_level: set[int]) -> Targets:
    """Target every cell where the bomb might be planted, so that it does not matter what stands in the middle."""
    half = grid.cell_size / 2
    cells = _block(
        grid.cell_at(site.min_x + half, site.min_y + half), grid.cell_at(site.max_x - half, site.max_y - half)
    )
    cells = cells[grid.flat_ground[cells] != SOLID]
    if grid.plan is not None:
        floors = grid.plan.heights[cells // STRIDE - 1, cells % STRIDE - 1] / 100
        cells = cells[(site.min_z <= floors) & (floors <= site.max_z)]
    elif off_level:
        cells = cells[~np.isin(cells, sorted(off_level))]
    return Targets(cells, EDGE_OF_SITE * _metres_from(grid, cells, site.x, site.y))


def point_targets(grid: NavGrid, x: float, y: float, within: float) -> Targets:
    """Target the point's own cell, and failing that the nearest floor `within` so many metres."""
    goal = grid.cell_at(x, y)
    if grid.ground[goal] == FLOOR and not within:
        return Targets(np.array([goal]), np.zeros(1))
    cells = _block(grid.cell_at(x - within, y - within), grid.cell_at(x + within, y + within), grid.known)
    cells = cells[grid.flat_ground[cells] == FLOOR]
    shortfall = _metres_from(grid, cells, *grid.centre(goal))
    if grid.ground[goal] == UNKNOWN:
        return Targets(np.append(cells, goal), np.append(DOUBTFUL_DETOUR + 2 * shortfall, 0))
    return Targets(cells, SHORT_OF_GOAL * shortfall)


def search_radii(grid: NavGrid, x: float, y: float) -> list[float]:
    """List ever wider circles in which to look for somewhere to stand. The last holds any map."""
    wider = [4.0, 24.0, float(MAX_SIDE)]
    return [0.0, *wider] if grid.ground[grid.cell_at(x, y)] == FLOOR else wider


def _block(south_west: int, north_east: int, limits: tuple[int, int, int, int] = (0, STRIDE, 0, STRIDE)) -> CellIndices:
    """List the cells of a box that are within limits, or an even sample of them if they are very many."""
    (south, west), (north, east) = divmod(south_west, STRIDE), divmod(north_east, STRIDE)
    rows = np.arange(max(south, limits[0]), min(north, limits[1]) + 1)
    columns = np.arange(max(west, limits[2]), min(east, limits[3]) + 1)
    every = math.isqrt(len(rows) * len(columns) // MOST_TARGETS) + 1
    every += 1 - every % 2  # odd, or it could miss every corridor of a maze
    return (rows[::every, np.newaxis] * STRIDE + columns[::every]).ravel()


def _metres_from(grid: NavGrid, cells: CellIndices, x: float, y: float) -> NDArray[np.float64]:
    rows, columns = np.divmod(cells, STRIDE)
    east, north = (columns - 0.5) * grid.cell_size - x, (rows - 0.5) * grid.cell_size - y
    return np.asarray(np.sqrt(east * east + north * north))


class Planner:
    """The planner finds paths to goals, and reuses its searches for as long as the grid stays the same."""

    def __init__(self, grid: NavGrid) -> None:
        self._grid = grid
        self._graph: Graph | None = None
        self._searches: dict[tuple[int, float], Search] = {}  # by goal cell and radius, least recently used first
        self._off_level: set[int] = set()

    def rule_out(self, cell: int) -> bool:
        """Note a cell that is in a site's outline, but above or below its box. Return whether that is news."""
        if cell in self._off_level:
            return False
        self._off_level.add(cell)
        self._grid.version += 1
        return True

    def path(self, start: int, goal: Site | Point) -> CellPath:
        """Find the path from `start` to the goal, or to as near it as a body can get, however long that takes."""
        search = next(self.plan(start, goal, WorkBudget()))
        assert search
        return search.path_from(start)

    def plan(self, start: int, goal: Site | Point, budget: WorkBudget) -> Generator[Search | None]:
        """Yield None whenever the budget is spent, and then the search that has the best way from `start`."""
        grid = self._grid
        goal_cell = grid.cell_at(goal.x, goal.y)
        radii = search_radii(grid, goal.x, goal.y)
        for radius in [WHOLE_SITE, *radii] if isinstance(goal, Site) else radii:
            search = self._searches.pop((goal_cell, radius), None)
            if search is None or search.graph.version != grid.version or not search.graph.holds(start):
                while budget.left <= 0:
                    yield None
                if isinstance(goal, Site) and radius == WHOLE_SITE:
                    search = self._search(start, goal_cell, site_targets(grid, goal, self._off_level), budget)
                else:
                    search = self._search(start, goal_cell, point_targets(grid, goal.x, goal.y, radius), budget)
            self._keep((goal_cell, radius), search)
            while not search.reach(start, budget):
                yield None
            if math.isfinite(search.metres_from(start)):
                break
        yield search

    def _search(self, start: int, goal: int, targets: Targets, budget: WorkBudget) -> Search:
        grid, graph = self._grid, self._graph
        distant = False
        if grid.plan is None:
            grid.cover(np.array([start]))
            distant = len(targets.cells) > 0 and not grid.borders(np.append(targets.cells, goal), NEAR_CELLS)
            if not distant:
                grid.cover(np.append(targets.cells, start))
        if graph is None or graph.version != grid.version or graph.known != grid.known:
            self._searches.clear()
            graph = self._graph = Graph(grid)
        return Search(graph, targets_toward(graph, goal) if distant else targets, budget)

    def _keep(self, key: tuple[int, float], search: Search) -> None:
        self._searches[key] = search
        if len(self._searches) > min(KEPT_CELLS // search.distance.size, MOST_KEPT):
            del self._searches[next(iter(self._searches))]


class Approach(NamedTuple):
    """An approach is one of the distinct ways into a site."""

    trail: list[Point]  # about a metre apart, from far out to the site's edge
    metres: float  # of walking to the site this way, from where the seat stood when it asked


def find_approaches(grid: NavGrid, start: int, site: Site, budget: WorkBudget) -> Generator[list[Approach] | None]:
    """Yield None whenever the budget is spent, and then the approaches over known floor, shortest first."""
    targets = site_targets(grid, site, set())
    cells = targets.cells[grid.flat_ground[targets.cells] == FLOOR]
    inward = Search(Graph(grid), Targets(cells, np.zeros(len(cells))), budget)
    while not inward.spread(APPROACH_LENGTH, budget) or budget.left < SLICE:
        yield None
    budget.left -= SLICE
    trails = _distinct(grid, _trails(inward))
    yield None
    grid.cover(np.array([start]))
    outward, approaches = Search(Graph(grid, outward=True), Targets(np.array([start]), np.zeros(1)), budget), []
    for trail in trails:
        while not outward.reach(trail[0], budget, FARTHEST_APPROACH):
            yield None
        if (metres := outward.metres_from(trail[0]) + inward.metres_from(trail[0])) < FARTHEST_APPROACH:
            spaced = trail[:: -round(1 / grid.cell_size)][::-1]
            approaches.append(Approach([Point(*grid.centre(cell)) for cell in spaced], metres))
    yield sorted(approaches, key=lambda approach: approach.metres)


def _trails(search: Search) -> CellIndices:
    """List the cells of each way in from a ring round the site. A row that arrives early repeats its last cell."""
    graph = search.graph
    near = np.flatnonzero(search.distance <= APPROACH_LENGTH * graph.metre)
    distances = search.distance.take(near)
    ring = near[distances > distances.max(initial=0) - 1.5 * graph.grid.cell_size * graph.metre]
    places = [ring[:: len(ring) // MOST_TRAILS + 1]]
    while (moves := search.onward.take(places[-1])).any():
        places.append(places[-1] + moves)
    trails = graph.cells(*np.divmod(np.array(places).T, graph.shape[1]))
    return trails.compress((graph.grid.flat_ground[trails] == FLOOR).all(axis=1), axis=0)


def _distinct(grid: NavGrid, trails: CellIndices) -> list[list[int]]:
    """Keep the most trodden trails that are apart from each other."""
    halfway = trails[:, trails.shape[1] // 2]
    kept: list[tuple[tuple[float, float], list[int]]] = []
    cells, counts = np.unique(halfway, return_counts=True)
    for cell in cells[np.argsort(-counts, kind="stable")].tolist():
        place = grid.centre(cell)
        if len(kept) < MOST_APPROACHES and all(math.dist(place, other) >= APPROACH_GAP for other, _ in kept):
            alike = trails[halfway == cell]
            kept.append((place, list(dict.fromkeys(alike[len(alike) // 2].tolist()))))
    return [trail for _, trail in kept]
