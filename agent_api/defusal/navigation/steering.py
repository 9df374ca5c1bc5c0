"""Steering turns a path into controls: the waypoint to run at, the stick that gets there, and when to jump."""

import math

import numpy as np

from fusewire.agent_api.defusal.navigation.grid import (
    AREA,
    BLOCKED,
    CLOSED,
    EAST,
    JUMPABLE,
    NORTH,
    SIDES,
    SOUTH,
    STRIDE,
    WEST,
    CellIndices,
    NavGrid,
)
from fusewire.agent_api.defusal.navigation.search import DIAGONAL, STEP_COSTS, STRAIGHT, CellPath
from fusewire.protocol.defusal import Me, tuning
from fusewire.protocol.defusal.tuning import BODY_RADIUS, GRAVITY, JUMP_SPEED, STEP_HEIGHT

LONGEST_RUN = 32.0  # metres
LOOK_ON = 2.5  # metres from a waypoint at which to start looking past it
SHOULDER = 0.18  # metres kept clear on each side of a run. The game slips a body round what remains.
DRIFT = 0.3  # metres off a run at which to check it again

RUN_SPEED = tuning.RUN_SPEED / 100
ACCELERATION = tuning.ACCELERATION / 100 * tuning.TICK_RATE  # m/s²
LONGEST_HOLD_TICKS = 16  # that the game repeats one command
SHORTEST_HOLD_TICKS = 5  # assumed of a command, since answering each tick's error in full would jitter
SLOW_HOLD_TICKS = 10  # from which one command lasts long enough to finish a move

TAKE_OFF = BODY_RADIUS / 100 + 0.1  # metres from the edge
FLIGHT_TICKS = 2 * JUMP_SPEED // GRAVITY
ASKEW = 0.15  # metres to the side of the middle of the edge


class PathFollower:
    """A follower turns a path of cells into straight runs. Its `x` and `y` are the waypoint to head for."""

    def __init__(self, grid: NavGrid, path: CellPath, x: float, y: float) -> None:
        self._grid, self.partial, cells = grid, path.partial, path.cells
        self.cells: list[int] = cells.tolist()
        self._places = {cell: index for index, cell in enumerate(self.cells)}
        self._last = len(self.cells) - 1
        self._watched = _steps_along(cells) if grid.plan is None else None
        self._planned_costs = path.costs
        self.broken_at: int | None = None  # the first step that has turned out worse than planned
        self._head_for(min(1, self._last), x, y)
        self._look_on(x, y)
        self._check_steps()  # the grid may have changed while the search was paused

    @property
    def ending(self) -> bool:
        """This says whether the waypoint is the last cell."""
        return self.index == self._last

    def follow(self, x: float, y: float, cell: int) -> bool:
        """Move the waypoint on as far as a straight run allows. Return False if the walker has left the path."""
        reached = self._places.get(cell, -1)
        if reached >= self.index:
            self._head_for(min(reached + 1, self._last), x, y)
        east, north = self.x - x, self.y - y
        changed = self._version != self._grid.version
        if changed:
            self._check_steps()
        strayed = abs(east * self._along_y - north * self._along_x) > DRIFT
        if strayed or changed or east * self._along_x + north * self._along_y < -DRIFT:
            if self._grid.is_straight_walk(x, y, self.x, self.y):
                self._head_for(self.index, x, y)
            elif reached >= 0:
                self._head_for(min(reached + 1, self._last), x, y)
            else:
                return False
        if self.index < self._last and east * east + north * north < LOOK_ON * LOOK_ON:
            self._look_on(x, y)
        return True

    def side_to_climb(self, cell: int) -> int | None:
        """Return the side on which the next step out of this cell needs a jump, if it does."""
        if self.cells[self.index - 1] != cell or self.cells[self.index] - cell not in SIDES:
            return None
        side = SIDES.index(self.cells[self.index] - cell)
        return side if self._grid.steps[side * AREA + cell] else None

    def _head_for(self, index: int, x: float, y: float) -> None:
        self.index = index
        self.x, self.y = self._grid.centre(self.cells[index])
        length = math.hypot(self.x - x, self.y - y) or 1.0
        self._along_x, self._along_y = (self.x - x) / length, (self.y - y) / length

    def _look_on(self, x: float, y: float) -> None:
        index, stride = self.index, 1
        furthest = min(index + int(LONGEST_RUN / self._grid.cell_size), self._last)
        while index < furthest and self._is_clear_run(x, y, min(index + stride, furthest)):
            index, stride = min(index + stride, furthest), stride * 2
        if index != self.index:
            self._head_for(index, x, y)

    def _is_clear_run(self, x: float, y: float, index: int) -> bool:
        to_x, to_y = self._grid.centre(self.cells[index])
        scale = SHOULDER / (math.hypot(to_x - x, to_y - y) or 1.0)
        left_x, left_y, is_walk = (y - to_y) * scale, (to_x - x) * scale, self._grid.is_straight_walk
        return is_walk(x + left_x, y + left_y, to_x + left_x, to_y + left_y) and is_walk(
            x - left_x, y - left_y, to_x - left_x, to_y - left_y
        )

    def _check_steps(self) -> None:
        self._version = self._grid.version
        if self._watched is None:
            return
        (steps, entered, lengths), passed = self._watched, max(self.index - 1, 0)
        costs = STEP_COSTS.take(self._grid.flat_steps[steps] | self._grid.flat_ground[entered])
        dearest = (costs - 1).view(np.uint16).max(axis=1)  # unsigned, so that "cannot" is the dearest
        worse = (dearest * lengths >= self._planned_costs)[passed:].nonzero()[0]
        self.broken_at = passed + int(worse[0]) if len(worse) else None


def _steps_along(cells: CellIndices) -> tuple[CellIndices, CellIndices, CellIndices]:
    """List each move's four steps, the cells they enter, and its length. A straight move repeats its one step."""
    start, end = cells[:-1], cells[1:]
    up = (end // STRIDE - start // STRIDE) * STRIDE
    right = end - start - up
    upward, sideways = np.where(up > 0, NORTH, SOUTH), np.where(right > 0, EAST, WEST)
    first, second = np.where(up, upward, sideways) * AREA, np.where(right, sideways, upward) * AREA
    diagonal = (up != 0) & (right != 0)
    steps = (first + start, second + start, first + start + right * diagonal, second + start + up * diagonal)
    entered = (np.where(diagonal, start + up, end), np.where(diagonal, start + right, end), end, end)
    return np.stack(steps, axis=1), np.stack(entered, axis=1), np.where(diagonal, DIAGONAL, STRAIGHT)


def stick_for(me: Me, east: float, north: float, ticks: int) -> tuple[float, float]:
    """Return the `move_x` and `move_y` for a move of so many metres, held for `ticks`. They allow for momentum."""
    seconds = max(ticks, SHORTEST_HOLD_TICKS) / tuning.TICK_RATE
    if ticks >= SLOW_HOLD_TICKS and math.hypot(east, north) < RUN_SPEED * seconds:
        # Land on the point as the command ends: the velocity ramps to the stick's, and then holds.
        miss_x, miss_y = east - me.vx * seconds, north - me.vy * seconds
        ramp = seconds - math.sqrt(max(seconds * seconds - 2 * math.hypot(miss_x, miss_y) / ACCELERATION, 0))
        vx, vy = me.vx + miss_x / (seconds - ramp / 2), me.vy + miss_y / (seconds - ramp / 2)
    else:
        # Aim from where the body would come to rest.
        coasting = math.hypot(me.vx, me.vy) / (2 * ACCELERATION)
        vx, vy = (east - me.vx * coasting) / seconds, (north - me.vy * coasting) / seconds
    full = max(math.hypot(vx, vy), RUN_SPEED)
    return vx / full, vy / full


class Climber:
    """The climber jumps on to low cover, and learns from each try what is too high."""

    def __init__(self, grid: NavGrid) -> None:
        self._grid = grid
        self._step: tuple[int, int] | None = None  # the cell and side of the latest jump
        self._tick, self._floor = 0, 0.0

    def forget(self) -> None:
        self._step = None

    def should_jump(self, tick: int, me: Me, cell: int, side: int, hindered: bool) -> bool:
        """Decide whether to jump, while the path leads up from `cell`. A jump that a body `hindered` proves nothing."""
        grid = self._grid
        if me.airborne:
            return False
        if self._step == (cell, side) and tick - self._tick < 3 * FLIGHT_TICKS:
            if me.z > self._floor + STEP_HEIGHT / 100:
                grid.mark_floor(cell + SIDES[side])
                grid.mark_step(cell, side, JUMPABLE)
                return False
            if tick - self._tick < FLIGHT_TICKS:
                return False
            if grid.steps[side * AREA + cell] == BLOCKED and not hindered:
                grid.mark_step(cell, side, CLOSED)
                return False
        x, y = grid.centre(cell + SIDES[side])
        ahead, aside = (abs(y - me.y), abs(x - me.x)) if side % 2 else (abs(x - me.x), abs(y - me.y))
        if ahead > grid.cell_size / 2 + TAKE_OFF or aside > grid.cell_size / 2 - BODY_RADIUS / 100 + ASKEW:
            return False
        self._step, self._tick, self._floor = (cell, side), tick, me.z
        return True
