"""The different ways into a site, worked out a slice at a time."""

import math
from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from fusewire.agent_api.defusal.chart import FLOOR, Cells, Chart
from fusewire.agent_api.defusal.goals import Point, site_ends
from fusewire.agent_api.defusal.graph import Graph
from fusewire.agent_api.defusal.search import SLICE, Effort, Ends, Search
from fusewire.protocol.defusal import Site

LENGTH = 20.0  # metres of walking from the site at which an approach starts, if the map is large enough
APART = 6.0  # metres between two approaches, halfway along
FARTHEST = 500.0  # metres of walking to the start of one, past which no round is long enough
MOST_APPROACHES = 8
MOST_TRAILS = 400  # that are compared


class Approach(NamedTuple):
    trail: list[Point]  # about a metre apart, from far out to the site's edge
    metres: float  # of walking to the site this way, from where the seat stood when it asked


def find_approaches(chart: Chart, start: int, site: Site, effort: Effort) -> Generator[list[Approach] | None]:
    """Yields None whenever the effort is spent, and then the approaches over known floor, shortest first."""
    ends = site_ends(chart, site, set())
    cells = ends.cells[chart.flat_ground[ends.cells] == FLOOR]
    inward = Search(Graph(chart), Ends(cells, np.zeros(len(cells))), effort)
    while not inward.spread(LENGTH, effort) or effort.left < SLICE:
        yield None
    effort.left -= SLICE
    trails = _distinct(chart, _trails(inward))
    yield None
    chart.cover(np.array([start]))
    outward, approaches = Search(Graph(chart, outward=True), Ends(np.array([start]), np.zeros(1)), effort), []
    for trail in trails:
        while not outward.reach(trail[0], effort, FARTHEST):
            yield None
        if (metres := outward.metres_from(trail[0]) + inward.metres_from(trail[0])) < FARTHEST:
            spaced = trail[:: -round(1 / chart.cell_size)][::-1]
            approaches.append(Approach([Point(*chart.centre(cell)) for cell in spaced], metres))
    yield sorted(approaches, key=lambda approach: approach.metres)


def _trails(search: Search) -> Cells:
    """A row of cells for each way in from a ring round the site. A row that arrives early repeats its last cell."""
    graph = search.graph
    near = np.flatnonzero(search.distance <= LENGTH * graph.metre)
    distances = search.distance.take(near)
    ring = near[distances > distances.max(initial=0) - 1.5 * graph.chart.cell_size * graph.metre]
    places = [ring[:: len(ring) // MOST_TRAILS + 1]]
    while (moves := search.onward.take(places[-1])).any():
        places.append(places[-1] + moves)
    trails = graph.cells(*np.divmod(np.array(places).T, graph.shape[1]))
    return trails.compress((graph.chart.flat_ground[trails] == FLOOR).all(axis=1), axis=0)


def _distinct(chart: Chart, trails: Cells) -> list[list[int]]:
    """The most trodden trails that are apart from each other."""
    halfway = trails[:, trails.shape[1] // 2]
    kept: list[tuple[tuple[float, float], list[int]]] = []
    cells, counts = np.unique(halfway, return_counts=True)
    for cell in cells[np.argsort(-counts, kind="stable")].tolist():
        place = chart.centre(cell)
        if len(kept) < MOST_APPROACHES and all(math.dist(place, other) >= APART for other, _ in kept):
            alike = trails[halfway == cell]
            kept.append((place, list(dict.fromkeys(alike[len(alike) // 2].tolist()))))
    return [trail for _, trail in kept]
