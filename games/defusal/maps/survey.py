"""Measurements of a map, in metres and seconds. They count walking only, never a jump."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import fusewire.games.defusal.public_rules  # noqa: F401  (lets kernels call the terrain rules)
from fusewire.games.defusal.maps.model import Box, Map, Point
from fusewire.games.defusal.maps.walking import Ground
from fusewire.jit import kernel
from fusewire.protocol.defusal.terrain import can_step, cell_height, line_of_sight
from fusewire.protocol.defusal.tuning import EYE_HEIGHT, RUN_SPEED, STEP_HEIGHT
from fusewire.protocol.floor_plan import WALL, FloorPlan, Heights

MAX_EYES = 8_000  # every pair is tried, so a map with more walkable cells is sampled
APPROACH = 1_000  # centimetres from a site's box at which its ways in are counted

Distances = NDArray[np.float64]  # centimetres to each cell of a plan; infinite where there is no way


@dataclass(frozen=True)
class SightLine:
    metres: float
    ends: tuple[Point, Point]


@dataclass(frozen=True)
class SiteSurvey:
    """Times run from a side's first start point to the site's middle, and are None if that takes a jump."""

    attack_seconds: float | None
    defend_seconds: float | None
    attack_ways: int  # the ways in that the attackers get to first without crossing the site
    defend_ways: int

    @property
    def ways_in(self) -> int:
        return self.attack_ways + self.defend_ways


@dataclass(frozen=True)
class Survey:
    longest_sight: SightLine
    sight_is_sampled: bool  # if so, a longer line may exist
    spawns_in_sight: bool  # of each other
    sites: tuple[SiteSurvey, SiteSurvey]
    rotation_seconds: float | None  # between the sites' middles, the slower way
    cover_heights: tuple[float, ...]  # above the floor beside the cover
    has_stairs: bool
    has_ledges: bool
    floor_cells: int  # all that are not wall, cover included
    walkable_cells: int  # from a start point
    trapped_cells: int  # that one can walk into, and then not to both sites


def survey(game_map: Map) -> Survey:
    ground, plan = Ground(game_map.plan), game_map.plan
    attack, defend = game_map.spawns
    walkable = set(ground.reached_from(map(ground.cell_at, attack + defend)))
    eyes = [ground.centre(cell) for cell in sorted(walkable)]
    sample = np.random.default_rng(0).permutation(len(eyes))[:MAX_EYES]
    a, b = (_middle(ground, box, walkable) for box in game_map.sites)
    from_attack, from_defend, from_a, from_b = (_running(plan, [start]) for start in (attack[0], defend[0], a, b))
    site_a, site_b = (
        SiteSurvey(
            _seconds(_at(plan, from_attack, middle)),
            _seconds(_at(plan, from_defend, middle)),
            *_count_ways(ground, box, attack[0], defend[0]),
        )
        for box, middle in zip(game_map.sites, (a, b), strict=True)
    )
    to_a, to_b = (set(ground.leading_to(_cells_in(ground, box))) for box in game_map.sites)
    return Survey(
        longest_sight=longest_sight_line(plan, [eyes[index] for index in sample]),
        sight_is_sampled=len(sample) < len(eyes),
        spawns_in_sight=any(longest_sight_line(plan, [one, other]).metres for one in attack for other in defend),
        sites=(site_a, site_b),
        rotation_seconds=_seconds(max(_at(plan, from_a, b), _at(plan, from_b, a))),
        cover_heights=_cover_heights(ground, walkable),
        has_stairs=any(_climbs(ground, ground.cell_at(point)) for point in (attack[0], defend[0], a, b)),
        has_ledges=_has_ledges(ground, walkable),
        floor_cells=int(np.count_nonzero(plan.heights != WALL)),
        walkable_cells=len(walkable),
        trapped_cells=len(walkable - (to_a & to_b)),
    )


def longest_sight_line(plan: FloorPlan, points: Sequence[Point]) -> SightLine:
    """The longest clear line between the eyes of two bodies that stand at any of these points."""
    eyes = [(x, y, int(plan.heights[y // plan.cell, x // plan.cell]) + EYE_HEIGHT[0]) for x, y in points]
    one, other = _furthest_in_sight(plan.heights, plan.cell, np.array(eyes, np.int64))
    return SightLine(math.dist(eyes[one], eyes[other]) / 100, (points[one], points[other]))


@kernel
def _furthest_in_sight(heights: Heights, cell: int, eyes: NDArray[np.int64]) -> tuple[int, int]:
    longest, pair = 0, (0, 0)
    for one in range(len(eyes)):
        x, y, z = eyes[one, 0], eyes[one, 1], eyes[one, 2]
        # Both directions are tried, because a line through a cell's very corner can be clear in only one.
        for other in range(len(eyes)):
            to_x, to_y, to_z = eyes[other, 0], eyes[other, 1], eyes[other, 2]
            square = (to_x - x) ** 2 + (to_y - y) ** 2 + (to_z - z) ** 2
            if square > longest and line_of_sight(heights, cell, x, y, z, to_x, to_y, to_z):
                longest, pair = square, (one, other)
    return pair


def _running(plan: FloorPlan, starts: Sequence[Point]) -> Distances:
    cells = np.array(starts, np.int64) // plan.cell
    distances: Distances = _shortest_runs(plan.heights, cells) * plan.cell
    return distances


@kernel
def _shortest_runs(heights: Heights, starts: NDArray[np.int64]) -> Distances:
    """Dijkstra's search in sixteen directions, which is within 3% of a straight line on open floor."""
    runs = np.full(heights.shape, np.inf)
    queue = [(0.0, starts[index, 0], starts[index, 1]) for index in range(len(starts))]
    heapq.heapify(queue)
    for _, column, row in queue:
        runs[row, column] = 0.0
    while queue:
        run, column, row = heapq.heappop(queue)
        if run > runs[row, column]:
            continue
        for east in range(-2, 3):
            for north in range(-2, 3):
                if (east % 2 or north % 2) and _can_cross(heights, column, row, east, north):
                    further = run + math.sqrt(east * east + north * north)
                    if further < runs[row + north, column + east]:
                        runs[row + north, column + east] = further
                        heapq.heappush(queue, (further, column + east, row + north))
    return runs


@kernel
def _can_cross(heights: Heights, column: int, row: int, east: int, north: int) -> bool:
    """Whether every onward step inside a move's rectangle can be walked, so that it cuts no corner."""
    across, along = (1 if east > 0 else -1), (1 if north > 0 else -1)
    for x in range(column, column + east + across, across):
        for y in range(row, row + north + along, along):
            here = cell_height(heights, x, y)
            if x != column and not can_step(cell_height(heights, x - across, y), here):
                return False
            if y != row and not can_step(cell_height(heights, x, y - along), here):
                return False
    return True


def _at(plan: FloorPlan, distances: Distances, point: Point) -> float:
    return float(distances[point[1] // plan.cell, point[0] // plan.cell])


def _seconds(distance: float) -> float | None:
    return distance / RUN_SPEED if math.isfinite(distance) else None


def _cells_in(ground: Ground, box: Box) -> list[int]:
    west, south, _, east, north, _ = (face // ground.plan.cell for face in box)
    cells = (ground.cell(column, row) for row in range(south, north) for column in range(west, east))
    return [cell for cell in cells if ground.floors[cell] != WALL]


def _middle(ground: Ground, box: Box, walkable: set[int]) -> Point:
    """The walkable cell of a site that is nearest to its centre."""
    cells = _cells_in(ground, box)
    centre = (box[0] + box[3]) / 2, (box[1] + box[4]) / 2
    points = map(ground.centre, [cell for cell in cells if cell in walkable] or cells)
    return min(points, key=lambda point: math.dist(point, centre))


def _count_ways(ground: Ground, box: Box, attack: Point, defend: Point) -> tuple[int, int]:
    """Draw a ring around a site, and count for each side the pieces that walls cut it into.

    A piece counts if it can be walked to from a spawn outside the ring, and from there into the site.
    """
    plan, site = ground.plan, _cells_in(ground, box)

    def only(kept: NDArray[np.bool_]) -> FloorPlan:
        return FloorPlan(plan.cell, np.where(kept, plan.heights, np.int16(WALL)))

    # Cover is levelled, since going left or right of a crate is one way in, not two.
    levelled = FloorPlan(plan.cell, np.where(plan.heights == WALL, plan.heights, np.int16(0)))
    away = _running(levelled, [ground.centre(cell) for cell in site])
    radius = min(APPROACH, _at(plan, away, attack), _at(plan, away, defend))
    outside, inside = away >= radius, away < radius + 2 * plan.cell
    leading_in = set(Ground(only(inside)).leading_to(site))
    runs = [_running(only(outside), [start]) for start in (attack, defend)]
    ring = {ground.cell(column, row) for row, column in np.argwhere(outside & inside).tolist()}
    ways = [0, 0]
    while ring:
        piece = ground.joined_to(min(ring), ring)
        ring -= piece
        doors = [ground.centre(cell) for cell in piece & leading_in]
        arrivals = [min((_at(plan, run, door) for door in doors), default=math.inf) for run in runs]
        if math.isfinite(min(arrivals)):
            ways[arrivals.index(min(arrivals))] += 1
    return ways[0], ways[1]


def _cover_heights(ground: Ground, walkable: set[int]) -> tuple[float, ...]:
    """Cover is what stands beside walkable floor, is not wall, and cannot be walked onto."""
    floors = ground.floors
    cover = {cell + side for cell in walkable for side in ground.sides} - walkable
    heights = {
        floors[cell] - max(floors[cell + side] for side in ground.sides if cell + side in walkable)
        for cell in cover
        if floors[cell] != WALL
    }
    return tuple(height / 100 for height in sorted(heights))


def _climbs(ground: Ground, start: int) -> bool:
    """Whether a round trip from a cell can change height by more than one step."""
    floors = [ground.floors[cell] for cell in set(ground.reached_from([start])) & set(ground.leading_to([start]))]
    return max(floors) - min(floors) > STEP_HEIGHT


def _has_ledges(ground: Ground, walkable: set[int]) -> bool:
    return any(
        cell + side in walkable and not can_step(ground.floors[cell + side], ground.floors[cell])
        for cell in walkable
        for side in ground.sides
    )
