"""Putting shots on a body, when aim and trigger both reach the hands late."""

import math
from random import Random

from fusewire.protocol.defusal import Body, Me, Snapshot, Weapon, tuning
from fusewire.protocol.defusal.aiming import recoil
from fusewire.reference_bot.bearings import turn

FIRST_ERROR = 0.8  # degrees: the standard deviation of the first aim at a new target
RUNNING_ERROR = 1.1  # degrees more, for a target met at a full run, so that holding an angle pays
STEADY_ERROR = 0.25  # degrees, once the aim has settled
SETTLING_TICKS = 24  # in which half of the difference goes
ERROR_TICKS = 16  # that one draw of the error lasts
BELOW_CROWN = 0.25  # metres: at the chin, so that a low shot still hits
TRACKING = 2.0  # degrees: a turn this small needs no wait
BURST_HEAT = 72  # at which to let the weapon cool
BRAKING = tuning.FRICTION / 100 * tuning.TICK_RATE  # m/s²
_WEAPONS = list(Weapon)


class Aim:
    """Aim and trigger share one delay, so the bot reckons turning and recoil as if its commands acted at once."""

    def __init__(self, dice: Random) -> None:
        self._dice = dice
        self._seat, self._found_tick, self._tick = -1, 0, 0
        self._first_error, self._error, self._error_tick = FIRST_ERROR, (0.0, 0.0), 0
        self._settled_tick = 0  # when the view will have caught up with the aim
        self._heat, self._firing, self._cooling = 0.0, False, False

    def at(self, seen: Snapshot, enemy: Body, ticks: int, armed: bool = True) -> tuple[float, float, bool]:
        """The yaw, pitch and trigger for a command that will hold for `ticks`."""
        me, tick = seen.me, seen.tick
        if enemy.seat != self._seat or tick - self._tick > tuning.TICK_RATE:
            self._seat, self._found_tick, self._error_tick = enemy.seat, tick, tick
            self._first_error = FIRST_ERROR + RUNNING_ERROR * math.hypot(me.vx, me.vy) * 100 / tuning.RUN_SPEED
        self._reckon_heat(me, tick - self._tick, ticks)
        self._tick = tick
        delay = tuning.MOTOR_DELAY if seen.motor else 0
        yaw, pitch = _lead(me, enemy, (delay + (ticks + 1) / 2) / tuning.TICK_RATE)
        stray_yaw, stray_pitch = self._stray(tick)
        kick_yaw, kick_pitch = recoil(int(self._heat))
        yaw, pitch = yaw + stray_yaw - kick_yaw / 100, min(max(pitch + stray_pitch - kick_pitch / 100, -90), 90)
        if seen.motor:
            swing = math.hypot(turn(seen.motor.newest_yaw, yaw), pitch - seen.motor.newest_pitch)
            reach = math.hypot(enemy.x - me.x, enemy.y - me.y)
            if swing > TRACKING + math.degrees(math.atan2(1.0, reach)):
                self._settled_tick = tick + round(2 * math.sqrt(swing * 100 / tuning.TURN_ACCELERATION))
        self._cooling = self._heat > (0 if self._cooling else BURST_HEAT)
        self._firing = armed and tick + ticks // 2 >= self._settled_tick and not self._cooling
        return yaw, pitch, self._firing

    def _reckon_heat(self, me: Me, elapsed: int, ticks: int) -> None:
        weapon = _WEAPONS.index(me.weapon)
        held = min(elapsed, ticks) if self._firing and me.ready_in < 0.25 else 0
        self._heat += held * 100 * tuning.HEAT_A_SHOT[weapon] / tuning.SHOT_CENTITICKS[weapon]
        self._heat = max(self._heat - (elapsed - held) * tuning.COOLING, 0)

    def _stray(self, tick: int) -> tuple[float, float]:
        if tick >= self._error_tick:
            self._error, self._error_tick = (self._dice.gauss(0, 1), self._dice.gauss(0, 1)), tick + ERROR_TICKS
        unsettled = SETTLING_TICKS / (SETTLING_TICKS + tick - self._found_tick)
        size = STEADY_ERROR + (self._first_error - STEADY_ERROR) * unsettled
        return self._error[0] * size, self._error[1] * size


def _lead(me: Me, enemy: Body, seconds: float) -> tuple[float, float]:
    """The yaw and pitch from where the bot will have stopped to where the enemy will be."""
    sliding = min(math.hypot(me.vx, me.vy) / (2 * BRAKING), seconds)
    east = enemy.x + enemy.vx * seconds - me.x - me.vx * sliding
    north = enemy.y + enemy.vy * seconds - me.y - me.vy * sliding
    up = enemy.z + tuning.BODY_HEIGHT[enemy.crouched] / 100 - BELOW_CROWN - me.z - me.eye
    return math.degrees(math.atan2(north, east)), math.degrees(math.atan2(up, math.hypot(east, north)))
