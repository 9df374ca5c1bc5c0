"""Which cells count as reaching a goal."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fusewire.agent_api.defusal.chart import FLOOR, MOST_CELLS, SOLID, STRIDE, UNKNOWN, Cells, Chart
from fusewire.agent_api.defusal.search import Ends
from fusewire.protocol.defusal import Bomb, Place, Site

EDGE_OF_SITE = 1.5  # metres of walking that it is worth to stand a metre nearer a site's middle
SHORT_OF_GOAL = 200.0  # the same for a point that cannot be reached
DOUBTFUL_DETOUR = 60.0  # metres of exploring that it is worth to reach a point that may be in a wall
MOST_ENDS = 10_000


class Point(NamedTuple):
    """A place on the map, in metres."""

    x: float
    y: float


Goal = Place | Bomb


def site_ends(chart: Chart, site: Site, off_level: set[int]) -> Ends:
    """Every cell where the bomb might be planted, so it does not matter what stands in the middle."""
    half = chart.cell_size / 2
    cells = _block(
        chart.cell_at(site.min_x + half, site.min_y + half), chart.cell_at(site.max_x - half, site.max_y - half)
    )
    cells = cells[chart.flat_ground[cells] != SOLID]
    if chart.plan is not None:
        floors = chart.plan.heights[cells // STRIDE - 1, cells % STRIDE - 1] / 100
        cells = cells[(site.min_z <= floors) & (floors <= site.max_z)]
    elif off_level:
        cells = cells[~np.isin(cells, sorted(off_level))]
    return Ends(cells, EDGE_OF_SITE * _metres_from(chart, cells, site.x, site.y))


def point_ends(chart: Chart, x: float, y: float, within: float) -> Ends:
    """The point's own cell, and failing that the nearest floor `within` so many metres."""
    goal = chart.cell_at(x, y)
    if chart.ground[goal] == FLOOR and not within:
        return Ends(np.array([goal]), np.zeros(1))
    cells = _block(chart.cell_at(x - within, y - within), chart.cell_at(x + within, y + within), chart.known)
    cells = cells[chart.flat_ground[cells] == FLOOR]
    shortfall = _metres_from(chart, cells, *chart.centre(goal))
    if chart.ground[goal] == UNKNOWN:
        return Ends(np.append(cells, goal), np.append(DOUBTFUL_DETOUR + 2 * shortfall, 0))
    return Ends(cells, SHORT_OF_GOAL * shortfall)


def search_radii(chart: Chart, x: float, y: float) -> list[float]:
    """Ever wider circles in which to look for somewhere to stand. The last holds any map."""
    wider = [4.0, 24.0, float(MOST_CELLS)]
    return [0.0, *wider] if chart.ground[chart.cell_at(x, y)] == FLOOR else wider


def _block(south_west: int, north_east: int, limits: tuple[int, int, int, int] = (0, STRIDE, 0, STRIDE)) -> Cells:
    """The cells of a box that are within limits, or an even sample of them if they are very many."""
    (south, west), (north, east) = divmod(south_west, STRIDE), divmod(north_east, STRIDE)
    rows = np.arange(max(south, limits[0]), min(north, limits[1]) + 1)
    columns = np.arange(max(west, limits[2]), min(east, limits[3]) + 1)
    every = math.isqrt(len(rows) * len(columns) // MOST_ENDS) + 1
    every += 1 - every % 2  # odd, or it could miss every corridor of a maze
    return (rows[::every, np.newaxis] * STRIDE + columns[::every]).ravel()


def _metres_from(chart: Chart, cells: Cells, x: float, y: float) -> NDArray[np.float64]:
    rows, columns = np.divmod(cells, STRIDE)
    east, north = (columns - 0.5) * chart.cell_size - x, (rows - 0.5) * chart.cell_size - y
    return np.asarray(np.sqrt(east * east + north * north))
