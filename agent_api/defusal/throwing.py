"""Throwing finds the arc that takes a grenade to a place, by flying trial throws under the server's own rule.

Lengths are centimetres and angles hundredths of a degree, as in that rule.
"""

import math
from collections import deque
from collections.abc import Generator, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from fusewire.agent_api.defusal.places import Point3D, centimetres
from fusewire.protocol.defusal import Command, GrenadeKind, Phase, Snapshot, tuning
from fusewire.protocol.defusal.blocks import BEARINGS
from fusewire.protocol.defusal.geometry import RIGHT_ANGLE, TURN, clamp, turn_between
from fusewire.protocol.defusal.grenades import FINE, Vector, fly, launch
from fusewire.protocol.defusal.terrain import MAX_RANGE, cell_height, line_of_sight
from fusewire.protocol.floor_plan import WALL, FloorPlan

TOLERANCE = 150  # a grenade that goes off this near a place has reached it
GOOD_ENOUGH = 70  # the search ends at an arc that misses by no more, on average, under tremor
HEADROOM = {GrenadeKind.SMOKE: 120, GrenadeKind.FLASH: 400}  # going off this high over a place is no miss
FUSE_TICKS = {GrenadeKind.SMOKE: tuning.SMOKE_FUSE_TICKS, GrenadeKind.FLASH: tuning.FLASH_FUSE_TICKS}
WORK_A_TICK = 500  # ticks of trial flight, for each tick that a command holds
MOST_WORK = 4 * WORK_A_TICK  # in one decision
MOST_BANKS = 6  # walls that are tried for a bank shot
ASIDE = 80  # a throw is also tried this far to each side, to clear a corner
DRIFT = 40  # the eye or the place may move this far before a new search
HOPELESS_DRIFT = 150  # the same after a search that failed, so that a bot which walks on does not keep stopping
SEED_ERROR = 500  # a pitch is worth refining if it is this near on level ground
_PITCHES = range(-8_400, 8_500, 400)


class Aim(NamedTuple):
    yaw: int
    pitch: int


class Arc(NamedTuple):
    shaken_miss: float  # the mean under tremor
    miss: float
    aim: Aim


def flight(plan: FloorPlan, kind: GrenadeKind, eye: Vector, aim: Aim) -> tuple[Vector, int]:
    """Return where a grenade goes off, and for how many ticks it moves."""
    place, velocity, ticks = (eye[0] * FINE, eye[1] * FINE, eye[2] * FINE), launch(*aim), 0
    heights, cell, fuse = plan.heights, plan.cell, FUSE_TICKS[kind]
    while ticks < fuse and velocity != (0, 0, 0):
        place, velocity, _ = fly(heights, cell, place, velocity)
        ticks += 1
    return (place[0] // FINE, place[1] // FINE, place[2] // FINE), ticks


@cache
def _level_ranges(kind: GrenadeKind) -> list[int]:
    """Return how far a standing throw goes over level ground, at each of `_PITCHES`."""
    field = FloorPlan(100_000, np.zeros((1, 1), np.int16))
    return [flight(field, kind, (0, 0, tuning.EYE_HEIGHT[0]), Aim(0, pitch))[0][0] for pitch in _PITCHES]


def _farthest(kind: GrenadeKind) -> int:
    return max(_level_ranges(kind)) + SEED_ERROR


class ArcSearch:
    """This searches for one throw, a few trial flights at a time."""

    def __init__(self, plan: FloorPlan, kind: GrenadeKind, eye: Vector, target: Vector, *, banks: bool) -> None:
        self.plan, self.kind, self.eye, self.target = plan, kind, eye, target
        self.seeds = [aim for line in self._lines(banks) for aim in self._aims_along(*line)]
        self.best: Arc | None = None
        self._work: Iterator[int] | None = self._search() if self.seeds else None

    @property
    def done(self) -> bool:
        return self._work is None

    @property
    def failed(self) -> bool:
        return self.done and self.best is None

    def advance(self, budget: int) -> int:
        """Fly about so many ticks of trial throws, and return what is left of them."""
        while self._work and budget > 0:
            if ticks := next(self._work, 0):
                budget -= ticks
            else:
                self._work = None
        return budget

    def trial(self, eye: Vector, aim: Aim) -> tuple[float, int]:
        """Return by how much a throw misses, and the ticks that it took. Behind a wall is never near enough."""
        (x, y, z), ticks = flight(self.plan, self.kind, eye, aim)
        to_x, to_y, floor = self.target
        miss = math.hypot(x - to_x, y - to_y, max(floor - z, z - floor - HEADROOM[self.kind], 0))
        hidden = miss <= TOLERANCE and not self._is_clear((x, y, z + 1), (to_x, to_y, floor + tuning.EYE_HEIGHT[0]))
        return miss + (TOLERANCE + 1) * hidden, ticks

    def _search(self) -> Iterator[int]:
        for seed in self.seeds:
            aim, miss = yield from self._refine(seed)
            if miss > TOLERANCE:
                continue
            shaken = []
            for yaw, pitch in product((-tuning.LEAST_TREMOR // 2, tuning.LEAST_TREMOR // 2), repeat=2):
                shaken.append((yield from self._miss(Aim(aim.yaw + yaw, aim.pitch + pitch))))
            if sorted(shaken)[1] <= TOLERANCE:  # or the trembling view might never be on it
                arc = Arc(sum(shaken) / len(shaken), miss, aim)
                self.best = min(self.best or arc, arc)
                if arc.shaken_miss <= GOOD_ENOUGH:
                    return

    def _refine(self, aim: Aim) -> Generator[int, None, tuple[Aim, float]]:
        """Move the pitch for as long as that helps, in ever smaller steps."""
        misses = {aim: (yield from self._miss(aim))}
        step = _PITCHES.step // 2
        while step >= _PITCHES.step // 8 and misses[aim] > GOOD_ENOUGH / 2:
            for pitch in (aim.pitch + step, aim.pitch - step):
                other = Aim(aim.yaw, clamp(pitch, -RIGHT_ANGLE, RIGHT_ANGLE))
                if other not in misses:
                    misses[other] = yield from self._miss(other)
                if misses[other] < misses[aim]:
                    aim = other
                    break
            else:
                step //= 2
        return aim, misses[aim]

    def _miss(self, aim: Aim) -> Generator[int, None, float]:
        miss, ticks = self.trial(self.eye, aim)
        yield ticks
        return miss

    def _aims_along(self, east: float, north: float) -> list[Aim]:
        """List the aims that go about so far over level ground: a low one, and usually a lob."""
        yaw, distance = round(math.degrees(math.atan2(north, east)) * 100) % TURN, math.hypot(east, north)
        errors = [math.inf, *(abs(reach - distance) for reach in _level_ranges(self.kind)), math.inf]
        return [
            Aim(yaw, pitch)
            for pitch, before, error, after in zip(_PITCHES, errors, errors[1:], errors[2:], strict=False)
            if before > error <= after and error < SEED_ERROR
        ]

    def _lines(self, banks: bool) -> list[tuple[float, float]]:
        """List the ways to the target that no wall bars, as how far east and north to throw."""
        (x, y, _), (to_x, to_y, _) = self.eye, self.target
        east, north = to_x - x, to_y - y
        distance = max(math.hypot(east, north), 1)
        if distance > _farthest(self.kind) or self._height(to_x, to_y) == WALL:
            return []
        lines = [(east - north * aside / distance, north + east * aside / distance) for aside in (0, ASIDE, -ASIDE)]
        lines = [line for line in lines if self._is_unwalled(x, y, x + line[0], y + line[1])]
        if banks:
            lines += sorted((*self._banks(0), *self._banks(1)), key=lambda line: math.hypot(*line))[:MOST_BANKS]
        return lines

    def _banks(self, axis: int) -> Iterator[tuple[float, float]]:
        """Find the throws off one wall that faces along an axis.

        A bounce scales only the speed into the wall, so the throw is a straight one at the target's image behind it.
        """

        def east_north(across: float, along: float) -> tuple[float, float]:
            return (along, across) if axis else (across, along)

        cell, bounce = self.plan.cell, tuning.BOUNCE_PERCENT / 100
        start, end, sideways = self.eye[axis], self.target[axis], self.target[1 - axis] - self.eye[1 - axis]
        for way, first in ((1, max(start, end) // cell + 1), (-1, (min(start, end) - 1) // cell)):
            for border in range(first, first + way * round(_farthest(self.kind) * bounce / cell), way):
                wall = border * cell
                across = wall - start + (wall - end) / bounce
                along = self.eye[1 - axis] + sideways * (wall - start) / across
                before, behind = east_north(wall - way, along), east_north(wall + way, along)
                if (
                    self._height(*behind) > max(self._height(*before), self.target[2]) + tuning.STEP_HEIGHT
                    and self._is_unwalled(*self.eye[:2], *before)
                    and self._is_unwalled(*before, *self.target[:2])
                ):
                    yield east_north(across, sideways)

    def _height(self, x: float, y: float) -> int:
        return cell_height(self.plan.heights, int(x // self.plan.cell), int(y // self.plan.cell))

    def _is_unwalled(self, x: float, y: float, to_x: float, to_y: float) -> bool:
        """Tell whether a line passes no wall. A lob may clear anything lower."""
        return self._is_clear((round(x), round(y), WALL - 1), (round(to_x), round(to_y), WALL - 1))

    def _is_clear(self, start: Vector, end: Vector) -> bool:
        return line_of_sight(self.plan.heights, self.plan.cell, *start, *end)


class Thrower:
    """The thrower keeps a seat's latest searches, shares each decision's work among them, and picks when to let go."""

    def __init__(self, plan: FloorPlan | None) -> None:
        self._plan = plan
        self._searches: deque[ArcSearch] = deque(maxlen=16)
        self._tick, self._budget = -1, 0
        for kind in GrenadeKind:
            _level_ranges(kind)  # now, before the clock runs

    def throw(self, seen: Snapshot, spot: Point3D, kind: GrenadeKind, ticks: int) -> Command | None:
        """Return the next command of a throw at a spot on the ground. It is expected to hold for `ticks`."""
        if seen.tick != self._tick:
            self._tick, self._budget = seen.tick, min(WORK_A_TICK * ticks, MOST_WORK)
        search = self._search_for(seen, centimetres(spot), kind)
        self._budget = search.advance(self._budget)
        if search.failed:
            return None
        aim = search.best.aim if search.best else search.seeds[0]
        ready = search.done and seen.match.phase == Phase.LIVE and self._is_on_arc(seen, search)
        return Command(yaw=aim.yaw / 100, pitch=aim.pitch / 100, throw=kind if ready else None)

    def _search_for(self, seen: Snapshot, target: Vector, kind: GrenadeKind) -> ArcSearch:
        me = seen.me
        sliding = math.hypot(me.vx, me.vy) * 100 / (2 * tuning.FRICTION * tuning.TICK_RATE)  # s at this velocity
        stop = centimetres((me.x + me.vx * sliding, me.y + me.vy * sliding, me.z + me.eye))
        for search in self._searches:
            moved = max(math.dist(search.eye, stop), math.dist(search.target, target))
            if search.kind == kind and moved <= (HOPELESS_DRIFT if search.failed and search.seeds else DRIFT):
                return search
        plan, eye = self._plan or _guessed_plan(seen, target[2]), _eye_of(seen)
        start = stop if line_of_sight(plan.heights, plan.cell, *eye, *stop) else eye
        # Without the plan, a wall cannot be told from low cover, which a bank shot would fly over.
        self._searches.appendleft(ArcSearch(plan, kind, start, target, banks=self._plan is not None))
        return self._searches[0]

    def _is_on_arc(self, seen: Snapshot, search: ArcSearch) -> bool:
        """Tell whether the view has settled on the arc, and a throw along it as it now is would arrive."""
        assert search.best
        eye, aim, view = _eye_of(seen), search.best.aim, Aim(round(seen.me.yaw * 100), round(seen.me.pitch * 100))
        if max(abs(turn_between(view.yaw, aim.yaw)), abs(view.pitch - aim.pitch)) > 2 * tuning.LEAST_TREMOR:
            return False
        enough = min(max(search.best.miss, search.best.shaken_miss) + GOOD_ENOUGH / 2, TOLERANCE)
        if search.trial(eye, view)[0] <= enough:
            return True
        if eye != search.eye and search.trial(eye, aim)[0] > enough:  # the feet did not stop where they were expected
            self._searches.remove(search)
        return False


def _eye_of(seen: Snapshot) -> Vector:
    return centimetres((seen.me.x, seen.me.y, seen.me.z + seen.me.eye))


def _guessed_plan(seen: Snapshot, floor: int) -> FloorPlan:
    """Guess the ground from the surroundings block: level as far as the nearest ray goes, and wall beyond."""
    cell, (x, y, eye) = round(seen.surroundings.cell * 100), _eye_of(seen)
    column, row, span = x // cell, y // cell, _farthest(GrenadeKind.SMOKE) // cell
    west, south = max(column - span, 0), max(row - span, 0)
    north, east = np.ogrid[south - row : span + 1, west - column : span + 1]
    ranges = np.round(np.array(seen.surroundings.ranges) * 100)
    ranges[ranges >= MAX_RANGE] = np.inf
    rays = np.round(np.arctan2(north, east) * (BEARINGS / math.tau)).astype(np.intp)
    heights = np.full((row + span + 1, column + span + 1), WALL, np.int16)
    heights[south:, west:][np.hypot(east, north) * cell < ranges[rays]] = min(floor, eye)
    return FloorPlan(cell, heights)
