"""A human's aim: off at first, and better the longer it stays on one enemy. `shoot_at` does the rest."""

import math

from msgspec.structs import replace

from fusewire.agent_api.defusal import DefusalBot
from fusewire.protocol.defusal import Body, Command, Snapshot, tuning
from fusewire.reference_bot.bearings import bearing, distance, point_at
from fusewire.reference_bot.skill import Skill

RUNNING_ERROR = 0.45  # degrees more, for an enemy met at a full run, so that holding an angle pays
STEADY_SHARE = 0.35  # of the skill's error, that is left once the aim has settled
SETTLING_TICKS = 24  # in which half of the rest goes
ERROR_TICKS = 12  # that one draw of the error lasts
BELOW_CROWN = 0.22  # metres: at the chin, so that a low shot still hits
BRAKING = tuning.FRICTION / 100 * tuning.TICK_RATE  # m/s²
SLOWING = 0.4  # m/s lost between two snapshots, from which an enemy is taken to be stopping


class Aim:
    """At one enemy, from the moment it is chosen."""

    def __init__(self, bot: DefusalBot, skill: Skill, seen: Snapshot, enemy: Body) -> None:
        self._bot, self.seat, self._began = bot, enemy.seat, seen.tick
        running = math.hypot(seen.me.vx, seen.me.vy) * 100 / tuning.RUN_SPEED
        self._first, self._steady = skill.aim_error + RUNNING_ERROR * running, skill.aim_error * STEADY_SHARE
        self._draw, self._redraw_tick, self._speed = (0.0, 0.0), seen.tick, 0.0

    def shoot(self, seen: Snapshot, enemy: Body, command: Command) -> Command:
        enemy = self._foresee_stop(enemy)
        aside, above = (math.radians(degrees) * distance(seen.me, enemy) for degrees in self._error(seen.tick))
        x, y = point_at(enemy, bearing(seen.me, enemy) + 90, aside)
        chin = tuning.BODY_HEIGHT[enemy.crouched] / 100 - BELOW_CROWN
        return self._bot.shoot_at(seen, replace(enemy, x=x, y=y), command, height=chin + above)

    def _foresee_stop(self, enemy: Body) -> Body:
        """One who is stopping to shoot must not be led as if it would run on."""
        speed_before, self._speed = self._speed, math.hypot(enemy.vx, enemy.vy)
        if self._speed > speed_before - SLOWING:
            return enemy
        seconds = self._speed / (2 * BRAKING)
        return replace(enemy, x=enemy.x + enemy.vx * seconds, y=enemy.y + enemy.vy * seconds, vx=0.0, vy=0.0)

    def _error(self, tick: int) -> tuple[float, float]:
        if tick >= self._redraw_tick:
            dice = self._bot.random
            self._draw, self._redraw_tick = (dice.gauss(0, 1), dice.gauss(0, 1)), tick + ERROR_TICKS
        unsettled = SETTLING_TICKS / (SETTLING_TICKS + tick - self._began)
        size = self._steady + (self._first - self._steady) * unsettled
        return self._draw[0] * size, self._draw[1] * size
