"""Following a way of cells in straight runs."""

import math

import numpy as np

from fusewire.agent_api.defusal.chart import AREA, EAST, NORTH, SIDES, SOUTH, STRIDE, WEST, Cells, Chart
from fusewire.agent_api.defusal.graph import DIAGONAL, STEP_COSTS, STRAIGHT
from fusewire.agent_api.defusal.search import Way

LONGEST_RUN = 32.0  # metres
LOOK_ON = 2.5  # metres from a waypoint at which to start looking past it
SHOULDER = 0.18  # metres kept clear on each side of a run. The game slips a body round what remains.
DRIFT = 0.3  # metres off a run at which to check it again


class Route:
    def __init__(self, chart: Chart, way: Way, x: float, y: float) -> None:
        self._chart, self.partial, cells = chart, way.partial, way.cells
        self.cells: list[int] = cells.tolist()
        self._places = {cell: index for index, cell in enumerate(self.cells)}
        self._last = len(self.cells) - 1
        self._watched = _steps_along(cells) if chart.plan is None else None
        self._planned_costs = way.costs
        self.broken_at: int | None = None  # the first step that has turned out worse than planned
        self._head_for(min(1, self._last), x, y)
        self._look_on(x, y)
        self._check_steps()  # the chart may have changed while the search was paused

    @property
    def ending(self) -> bool:
        """Whether the waypoint is the last cell."""
        return self.index == self._last

    def follow(self, x: float, y: float, cell: int) -> bool:
        """Move the waypoint on as far as a straight run allows. False if the walker has strayed from the route."""
        reached = self._places.get(cell, -1)
        if reached >= self.index:
            self._head_for(min(reached + 1, self._last), x, y)
        east, north = self.x - x, self.y - y
        changed = self._edition != self._chart.edition
        if changed:
            self._check_steps()
        strayed = abs(east * self._along_y - north * self._along_x) > DRIFT
        if strayed or changed or east * self._along_x + north * self._along_y < -DRIFT:
            if self._chart.is_straight_walk(x, y, self.x, self.y):
                self._head_for(self.index, x, y)
            elif reached >= 0:
                self._head_for(min(reached + 1, self._last), x, y)
            else:
                return False
        if self.index < self._last and east * east + north * north < LOOK_ON * LOOK_ON:
            self._look_on(x, y)
        return True

    def side_to_climb(self, cell: int) -> int | None:
        """The side on which the next step out of this cell needs a jump, if it does."""
        if self.cells[self.index - 1] != cell or self.cells[self.index] - cell not in SIDES:
            return None
        side = SIDES.index(self.cells[self.index] - cell)
        return side if self._chart.steps[side * AREA + cell] else None

    def _head_for(self, index: int, x: float, y: float) -> None:
        self.index = index
        self.x, self.y = self._chart.centre(self.cells[index])
        length = math.hypot(self.x - x, self.y - y) or 1.0
        self._along_x, self._along_y = (self.x - x) / length, (self.y - y) / length

    def _look_on(self, x: float, y: float) -> None:
        index, stride = self.index, 1
        furthest = min(index + int(LONGEST_RUN / self._chart.cell_size), self._last)
        while index < furthest and self._is_clear_run(x, y, min(index + stride, furthest)):
            index, stride = min(index + stride, furthest), stride * 2
        if index != self.index:
            self._head_for(index, x, y)

    def _is_clear_run(self, x: float, y: float, index: int) -> bool:
        to_x, to_y = self._chart.centre(self.cells[index])
        scale = SHOULDER / (math.hypot(to_x - x, to_y - y) or 1.0)
        left_x, left_y, is_walk = (y - to_y) * scale, (to_x - x) * scale, self._chart.is_straight_walk
        return is_walk(x + left_x, y + left_y, to_x + left_x, to_y + left_y) and is_walk(
            x - left_x, y - left_y, to_x - left_x, to_y - left_y
        )

    def _check_steps(self) -> None:
        self._edition = self._chart.edition
        if self._watched is None:
            return
        (steps, entered, lengths), passed = self._watched, max(self.index - 1, 0)
        costs = STEP_COSTS.take(self._chart.flat_steps[steps] | self._chart.flat_ground[entered])
        dearest = (costs - 1).view(np.uint16).max(axis=1)  # unsigned, so that "cannot" is the dearest
        worse = (dearest * lengths >= self._planned_costs)[passed:].nonzero()[0]
        self.broken_at = passed + int(worse[0]) if len(worse) else None


def _steps_along(cells: Cells) -> tuple[Cells, Cells, Cells]:
    """For each move, its four steps, the cells they enter, and its length. A straight move repeats its one step."""
    start, end = cells[:-1], cells[1:]
    up = (end // STRIDE - start // STRIDE) * STRIDE
    right = end - start - up
    upward, sideways = np.where(up > 0, NORTH, SOUTH), np.where(right > 0, EAST, WEST)
    first, second = np.where(up, upward, sideways) * AREA, np.where(right, sideways, upward) * AREA
    diagonal = (up != 0) & (right != 0)
    steps = (first + start, second + start, first + start + right * diagonal, second + start + up * diagonal)
    entered = (np.where(diagonal, start + up, end), np.where(diagonal, start + right, end), end, end)
    return np.stack(steps, axis=1), np.stack(entered, axis=1), np.where(diagonal, DIAGONAL, STRAIGHT)
