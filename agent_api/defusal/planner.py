"""Ways to goals, reusing searches for as long as the chart stays the same."""

import numpy as np

from fusewire.agent_api.defusal.chart import Chart
from fusewire.agent_api.defusal.goals import Point, point_ends, search_radii, site_ends
from fusewire.agent_api.defusal.search import Ends, Graph, Search, Way
from fusewire.protocol.defusal import Site

KEPT_CELLS = 600_000  # in all kept searches together, at 12 bytes each
MOST_KEPT = 24
NEAR_CELLS = 16  # beyond the known part, within which a search runs all the way to its goal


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
        """The cells from `start` to the goal, or to as near it as a body can get."""
        chart = self._chart
        goal_cell = chart.cell_at(goal.x, goal.y)
        radii = search_radii(chart, goal.x, goal.y)
        for radius in [-1.0, *radii] if isinstance(goal, Site) else radii:
            search = self._searches.pop((goal_cell, radius), None)
            if search is None or search.graph.edition != chart.edition or not search.graph.holds(start):
                if isinstance(goal, Site) and radius < 0:
                    search = self._search(start, goal_cell, site_ends(chart, goal, self._off_level))
                else:
                    search = self._search(start, goal_cell, point_ends(chart, goal.x, goal.y, radius))
            self._keep((goal_cell, radius), search)
            if way := search.way_from(start):
                return way
        return Way(np.array([start]), 0.0)

    def _search(self, start: int, goal: int, ends: Ends) -> Search:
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
        return Search(graph, graph.ends_toward(goal) if distant else ends)

    def _keep(self, key: tuple[int, float], search: Search) -> None:
        self._searches[key] = search
        rows, columns = search.graph.shape
        if len(self._searches) > min(KEPT_CELLS // (rows * columns), MOST_KEPT):
            del self._searches[next(iter(self._searches))]
