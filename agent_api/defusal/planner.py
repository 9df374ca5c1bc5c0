"""Ways to goals, reusing searches for as long as the chart stays the same."""

import math
from collections.abc import Generator

import numpy as np

from fusewire.agent_api.defusal.chart import Chart
from fusewire.agent_api.defusal.goals import Point, point_ends, search_radii, site_ends
from fusewire.agent_api.defusal.graph import Graph
from fusewire.agent_api.defusal.search import Effort, Ends, Search, Way, ends_toward
from fusewire.protocol.defusal import Site

KEPT_CELLS = 1_200_000  # in all kept searches together, at 6 bytes each
MOST_KEPT = 32
NEAR_CELLS = 16  # beyond the known part, within which a search runs all the way to its goal
WHOLE_SITE = -1.0  # in place of a radius


class Planner:
    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._graph: Graph | None = None
        self._searches: dict[tuple[int, float], Search] = {}  # by goal cell and radius, least recently used first
        self._off_level: set[int] = set()

    def rule_out(self, cell: int) -> bool:
        """Note a cell that is within a site's outline, but above or below its box. Returns whether that is news."""
        if cell in self._off_level:
            return False
        self._off_level.add(cell)
        self._chart.edition += 1
        return True

    def way(self, start: int, goal: Site | Point) -> Way:
        """The cells from `start` to the goal, or to as near it as a body can get, however long that takes."""
        search = next(self.plan(start, goal, Effort()))
        assert search
        return search.way_from(start)

    def plan(self, start: int, goal: Site | Point, effort: Effort) -> Generator[Search | None]:
        """Yields None whenever the effort is spent, and then the search that has the best way from `start`."""
        chart = self._chart
        goal_cell = chart.cell_at(goal.x, goal.y)
        radii = search_radii(chart, goal.x, goal.y)
        for radius in [WHOLE_SITE, *radii] if isinstance(goal, Site) else radii:
            search = self._searches.pop((goal_cell, radius), None)
            if search is None or search.graph.edition != chart.edition or not search.graph.holds(start):
                while effort.left <= 0:
                    yield None
                if isinstance(goal, Site) and radius == WHOLE_SITE:
                    search = self._search(start, goal_cell, site_ends(chart, goal, self._off_level), effort)
                else:
                    search = self._search(start, goal_cell, point_ends(chart, goal.x, goal.y, radius), effort)
            self._keep((goal_cell, radius), search)
            while not search.reach(start, effort):
                yield None
            if math.isfinite(search.metres_from(start)):
                break
        yield search

    def _search(self, start: int, goal: int, ends: Ends, effort: Effort) -> Search:
        chart, graph = self._chart, self._graph
        distant = False
        if chart.plan is None:
            chart.cover(np.array([start]))
            distant = len(ends.cells) > 0 and not chart.borders(np.append(ends.cells, goal), NEAR_CELLS)
            if not distant:
                chart.cover(np.append(ends.cells, start))
        if graph is None or graph.edition != chart.edition or graph.known != chart.known:
            self._searches.clear()
            graph = self._graph = Graph(chart)
        return Search(graph, ends_toward(graph, goal) if distant else ends, effort)

    def _keep(self, key: tuple[int, float], search: Search) -> None:
        self._searches[key] = search
        if len(self._searches) > min(KEPT_CELLS // search.distance.size, MOST_KEPT):
            del self._searches[next(iter(self._searches))]
