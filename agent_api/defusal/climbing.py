"""Jumping on to low cover, and learning from each try what is too high."""

from fusewire.agent_api.defusal.chart import AREA, BLOCKED, CLOSED, JUMPABLE, SIDES, Chart
from fusewire.protocol.defusal import Me
from fusewire.protocol.defusal.tuning import BODY_RADIUS, GRAVITY, JUMP_SPEED, STEP_HEIGHT

TAKE_OFF = BODY_RADIUS / 100 + 0.1  # metres from the edge
FLIGHT_TICKS = 2 * JUMP_SPEED // GRAVITY
ASKEW = 0.15  # metres to the side of the middle of the edge


class Climber:
    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._step: tuple[int, int] | None = None  # the cell and side of the latest jump
        self._tick, self._floor = 0, 0.0

    def forget(self) -> None:
        self._step = None

    def should_jump(self, tick: int, me: Me, cell: int, side: int, hindered: bool) -> bool:
        """Call this while the way on is up from `cell`. A jump that a body `hindered` proves nothing."""
        chart = self._chart
        if me.airborne:
            return False
        if self._step == (cell, side) and tick - self._tick < 3 * FLIGHT_TICKS:
            if me.z > self._floor + STEP_HEIGHT / 100:
                chart.mark_floor(cell + SIDES[side])
                chart.mark_step(cell, side, JUMPABLE)
                return False
            if tick - self._tick < FLIGHT_TICKS:
                return False
            if chart.steps[side * AREA + cell] == BLOCKED and not hindered:
                chart.mark_step(cell, side, CLOSED)
                return False
        x, y = chart.centre(cell + SIDES[side])
        ahead, aside = (abs(y - me.y), abs(x - me.x)) if side % 2 else (abs(x - me.x), abs(y - me.y))
        if ahead > chart.cell_size / 2 + TAKE_OFF or aside > chart.cell_size / 2 - BODY_RADIUS / 100 + ASKEW:
            return False
        self._step, self._tick, self._floor = (cell, side), tick, me.z
        return True
