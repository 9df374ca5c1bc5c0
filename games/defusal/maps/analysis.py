"""This module measures a map for `fusewire map check`, in metres and seconds. It counts walking, never a jump."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import fusewire.games.defusal.public_rules  # noqa: F401  (lets kernels call the terrain rules)
from fusewire.games.defusal.maps.grid import CellIndices, Grid, Mask, Position, dijkstra, shifted
from fusewire.games.defusal.maps.loader import Map, SiteBox
from fusewire.jit import kernel
from fusewire.protocol.defusal.geometry import ONE
from fusewire.protocol.defusal.terrain import clear_share
from fusewire.protocol.defusal.tuning import EYE_HEIGHT, RUN_SPEED, STEP_HEIGHT
from fusewire.protocol.floor_plan import WALL, FloorPlan, Heights

MAX_EYES = 8_000  # every pair is tried, so a map with more walkable cells is sampled
APPROACH = 1_000  # centimetres from a site's box at which its ways in are counted
_BAND = 8  # rows in each band of the zigzag that puts neighbouring eyes together

_compiled_search = kernel(dijkstra)


@dataclass(frozen=True)
class SightLine:
    metres: float
    ends: tuple[Position, Position]


@dataclass(frozen=True)
class SiteAnalysis:
    """These are one site's figures. Times run from a side's first start point, and are None if that takes a jump."""

    attack_seconds: float | None
    defend_seconds: float | None
    attack_ways: int  # the ways in that the attackers get to first without crossing the site
    defend_ways: int

    @property
    def ways_in(self) -> int:
        return self.attack_ways + self.defend_ways


@dataclass(frozen=True)
class MapAnalysis:
    longest_sight: SightLine
    sight_is_sampled: bool  # if so, a longer line may exist
    spawns_in_sight: bool  # of each other
    sites: tuple[SiteAnalysis, SiteAnalysis]
    rotation_seconds: float | None  # between the sites' middles, the slower way
    cover_heights: tuple[float, ...]  # above the floor beside the cover
    has_stairs: bool
    has_ledges: bool
    floor_cells: int  # all that are not wall, cover included
    walkable_cells: int  # from a start point
    trapped_cells: int  # that one can walk into, and then not to both sites


def analyse(game_map: Map) -> MapAnalysis:
    plan, (attack, defend) = game_map.plan, game_map.spawns
    grid = Grid(plan, _compiled_search)
    walkable = grid.steps.search([grid.cell_at(start) for start in attack + defend]).mask
    eyes = np.random.default_rng(0).permutation(np.flatnonzero(walkable))
    sites = [_cells_in(grid, box) for box in game_map.sites]
    a, b = (_middle(grid, box, cells, walkable) for box, cells in zip(game_map.sites, sites, strict=True))
    starts = [grid.cell_at(attack[0]), grid.cell_at(defend[0])]
    from_attack, from_defend, from_a, from_b = (_running(grid, [start]) for start in (*starts, a, b))
    site_a, site_b = (
        SiteAnalysis(_seconds(from_attack[middle]), _seconds(from_defend[middle]), *_count_ways(grid, cells, starts))
        for cells, middle in zip(sites, (a, b), strict=True)
    )
    to_a, to_b = (grid.steps.backward.search(cells).mask for cells in sites)
    return MapAnalysis(
        longest_sight=longest_sight_line(plan, [grid.centre(cell) for cell in eyes[:MAX_EYES].tolist()]),
        sight_is_sampled=len(eyes) > MAX_EYES,
        spawns_in_sight=any(longest_sight_line(plan, [one, other]).metres for one in attack for other in defend),
        sites=(site_a, site_b),
        rotation_seconds=_seconds(max(from_a[b], from_b[a])),
        cover_heights=_cover_heights(grid, walkable),
        has_stairs=any(_climbs(grid, start) for start in (*starts, a, b)),
        has_ledges=any((walkable & shifted(walkable, side) & ~grid.can_step(side)).any() for side in grid.sides),
        floor_cells=int(np.count_nonzero(plan.heights != WALL)),
        walkable_cells=len(eyes),
        trapped_cells=int(np.count_nonzero(walkable & ~(to_a & to_b))),
    )


def longest_sight_line(plan: FloorPlan, points: Sequence[Position]) -> SightLine:
    """Find the longest clear line between the eyes of two bodies at any of these points. The earliest wins a tie."""
    x, y = np.array(points, np.int64).T
    eyes = np.stack([x, y, plan.heights[y // plan.cell, x // plan.cell] + EYE_HEIGHT[0], np.arange(len(x))], axis=1)
    band = y // (_BAND * plan.cell)
    one, other = _furthest_in_sight(plan.heights, plan.cell, eyes[np.lexsort((np.where(band % 2, -x, x), band))])
    return SightLine(math.dist(eyes[one, :3], eyes[other, :3]) / 100, (points[one], points[other]))


@kernel
def _furthest_in_sight(heights: Heights, cell: int, eyes: NDArray[np.int64]) -> tuple[int, int]:
    """Each eye is x, y, z and its number. Neighbours come together, so what blocked a line often blocks the next."""
    longest, pair = 0, (0, 0)
    for one in range(len(eyes)):
        x, y, z, blocked_at = eyes[one, 0], eyes[one, 1], eyes[one, 2], 0
        for other in range(one + 1, len(eyes)):
            dx, dy, dz = eyes[other, 0] - x, eyes[other, 1] - y, eyes[other, 2] - z
            square = dx * dx + dy * dy + dz * dz
            if square < longest:
                continue
            # One point of the line that is under the ground spares the walk along it.
            column, row = (x + dx * blocked_at // ONE) // cell, (y + dy * blocked_at // ONE) // cell
            if z + dz * blocked_at // ONE < heights[row, column]:
                continue
            share = clear_share(heights, cell, x, y, z, dx, dy, dz)
            numbers = min(eyes[one, 3], eyes[other, 3]), max(eyes[one, 3], eyes[other, 3])
            if share < ONE:
                blocked_at = min(share + int(ONE * cell / 2 / math.sqrt(square)), ONE)  # half a cell into the obstacle
            elif square > longest or numbers < pair:
                longest, pair = square, numbers
    return pair


def _running(grid: Grid, starts: Sequence[int] | CellIndices) -> NDArray[np.float64]:
    """Measure the centimetres of running to each cell, which are infinite where there is no way."""
    return grid.runs.search(starts).distances * grid.plan.cell


def _seconds(distance: float) -> float | None:
    return float(distance) / RUN_SPEED if math.isfinite(distance) else None


def _cells_in(grid: Grid, box: SiteBox) -> CellIndices:
    west, south, _, east, north, _ = (face // grid.plan.cell for face in box)
    rows, columns = (grid.plan.heights[south:north, west:east] != WALL).nonzero()
    return np.asarray(grid.cell(columns + west, rows + south))


def _middle(grid: Grid, box: SiteBox, cells: CellIndices, walkable: Mask) -> int:
    """Find the walkable cell of a site that is nearest to its centre."""
    cells = cells[walkable[cells]] if walkable[cells].any() else cells
    x, y = grid.centre(cells)
    return int(cells[((2 * x - box[0] - box[3]) ** 2 + (2 * y - box[1] - box[4]) ** 2).argmin()])


def _count_ways(grid: Grid, site: CellIndices, starts: list[int]) -> tuple[int, int]:
    """Draw a ring around a site, and count for each side the pieces that walls cut it into.

    A piece counts if it can be walked to from a spawn outside the ring, and from there into the site.
    """
    plan = grid.plan

    def with_floors(heights: Heights | int, kept: Mask) -> Grid:
        floors = np.where(grid.on_plan(kept), heights, WALL).astype(np.int16)
        return Grid(FloorPlan(plan.cell, floors), _compiled_search)

    # Cover is levelled, since going left or right of a crate is one way in, not two.
    away = _running(with_floors(0, grid.floors != WALL), site)
    radius = min(APPROACH, *away[starts])
    outside, inside = away >= radius, away < radius + 2 * plan.cell
    leading_in = grid.steps.backward.within(inside).search(site).mask
    beyond_ring, ring, ways = with_floors(plan.heights, outside), outside & inside, [0, 0]
    runs, joins = [_running(beyond_ring, [start]) for start in starts], grid.joins(ring)
    for cell in np.flatnonzero(ring & leading_in):
        if ring[cell]:
            piece = joins.search([cell]).cells
            ring[piece] = False
            arrivals = [run[piece[leading_in[piece]]].min() for run in runs]
            if math.isfinite(min(arrivals)):
                ways[arrivals.index(min(arrivals))] += 1
    return ways[0], ways[1]


def _cover_heights(grid: Grid, walkable: Mask) -> tuple[float, ...]:
    """Cover is what stands beside walkable floor, is not wall, and cannot be walked onto."""
    beside = np.max([shifted(np.where(walkable, grid.floors, -WALL), side) for side in grid.sides], axis=0)
    cover = ~walkable & (grid.floors != WALL) & (beside != -WALL)
    return tuple(height / 100 for height in sorted(set((grid.floors - beside)[cover].tolist())))


def _climbs(grid: Grid, start: int) -> bool:
    """Tell whether a round trip from a cell can change height by more than one step."""
    round_trip = grid.steps.search([start]).mask & grid.steps.backward.search([start]).mask
    return bool(np.ptp(grid.floors[round_trip]) > STEP_HEIGHT)
