"""A command acts after a delay, so aiming predicts where view, recoil and both bodies will be by then."""

import math
from collections import deque
from typing import NamedTuple

from fusewire.agent_api.defusal.navigation.steering import ACCELERATION
from fusewire.agent_api.defusal.places import Point3D
from fusewire.protocol.declare import code
from fusewire.protocol.defusal import Command, Me, Snapshot, Weapon, tuning
from fusewire.protocol.defusal.aiming import next_turn, recoil
from fusewire.protocol.defusal.geometry import turn_between

_TICK = 100  # of a weapon's cooldown
_CODES = {weapon: code(weapon) for weapon in Weapon}
_RECOILS = [recoil(heat) for heat in range(tuning.MAX_HEAT + 1)]
_HEATS = {kick: [heat for heat, its in enumerate(_RECOILS) if its == kick] for kick in _RECOILS}


class AimSolution(NamedTuple):
    yaw: float
    pitch: float
    on_target: bool  # the view will have caught up, and the target is within the weapon's range


class _SentCommand(NamedTuple):
    tick: int  # that it answered
    yaw: float | None
    pitch: float | None
    fire: bool


class Aimer:
    """The aimer predicts the motor model. No snapshot lists the commands still on their way, so `note` each one."""

    def __init__(self) -> None:
        self._sent: deque[_SentCommand] = deque(maxlen=tuning.MOTOR_DELAY + 1)
        self._heat = self._ammo = 0

    def forget(self) -> None:
        self._sent.clear()

    def note(self, seen: Snapshot, command: Command) -> None:
        self._sent.append(_SentCommand(seen.tick, command.yaw, command.pitch, command.fire))
        self._heat, self._ammo = self._heat_of(seen.me), seen.me.ammo

    def aim(
        self, seen: Snapshot, spot: Point3D, velocity: tuple[float, float], command: Command, ticks: int
    ) -> AimSolution:
        """Aim at a spot that moves at `velocity`, while the seat obeys `command`, which holds for `ticks`."""
        me, pending = seen.me, self._pending(seen)
        shot_tick, kick_yaw, kick_pitch = self._next_shots(me, pending, ticks)
        seconds = shot_tick / tuning.TICK_RATE
        x, y, z = _eye_after(me, command, seconds)
        east, north, up = spot[0] + velocity[0] * seconds - x, spot[1] + velocity[1] * seconds - y, spot[2] - z
        level = math.hypot(east, north)
        yaw = (math.degrees(math.atan2(north, east)) - kick_yaw) % 360
        pitch = max(math.degrees(math.atan2(up, level)) - kick_pitch, -90.0)
        miss = _view_error(seen, pending + [_SentCommand(seen.tick, yaw, pitch, False)] * (ticks // 2 + 1))
        radius = tuning.BODY_RADIUS / 100
        in_range = level - radius <= tuning.RANGE[_CODES[me.weapon]] / 100
        return AimSolution(yaw, pitch, in_range and miss <= math.degrees(math.atan2(radius, level)))

    def _pending(self, seen: Snapshot) -> list[_SentCommand]:
        """List what the hands will do on each tick before a command that is sent now acts."""
        pending, later, active = [], deque(self._sent), _SentCommand(0, None, None, False)
        for answered in range(seen.tick - tuning.MOTOR_DELAY, seen.tick) if seen.motor else ():
            while later and later[0].tick <= answered:
                active = later.popleft()
            pending.append(active)
        return pending

    def _heat_of(self, me: Me) -> int:
        heats = _HEATS[round(me.recoil_yaw * 100), round(me.recoil_pitch * 100)]
        if len(heats) == 1:
            return heats[0]
        # A sway passes each angle twice, and the rounds spent since the last snapshot tell which pass this is.
        expected = _wrapped(self._heat + max(self._ammo - me.ammo, 0) * tuning.HEAT_A_SHOT[_CODES[me.weapon]])
        return min(heats, key=lambda heat: abs(heat - expected))

    def _next_shots(self, me: Me, pending: list[_SentCommand], ticks: int) -> tuple[float, float, float]:
        """Predict the mean tick from now, and recoil, of the shots that holding the trigger would fire."""
        weapon, heat, shots = _CODES[me.weapon], self._heat_of(me), []
        cooldown = round(me.ready_in * tuning.TICK_RATE) * _TICK + _TICK // 2  # the wire leaves out the fraction
        for tick, fire in enumerate([sent.fire for sent in pending] + [True] * ticks, 1):
            cooldown -= _TICK
            if cooldown > 0:
                continue
            if fire:
                if tick > len(pending):
                    shots.append((tick, *_RECOILS[heat]))
                cooldown, heat = cooldown + tuning.SHOT_CENTITICKS[weapon], _wrapped(heat + tuning.HEAT_A_SHOT[weapon])
            else:
                cooldown, heat = _TICK, max(heat - tuning.COOLING, 0)
        shots = shots or [(len(pending) + ticks, *_RECOILS[heat])]
        when, yaw, pitch = (sum(column) / len(shots) for column in zip(*shots, strict=True))
        return when, yaw / 100, pitch / 100


def _wrapped(heat: int) -> int:
    return heat - tuning.SWAY_HEAT if heat > tuning.MAX_HEAT else heat


def _view_error(seen: Snapshot, aims: list[_SentCommand]) -> float:
    """Predict the degrees between the view and its aim, with the usual tremor, after a tick of each of these."""
    if not seen.motor:
        return 0.0
    yaw, pitch = round(seen.me.yaw * 100), round(seen.me.pitch * 100)
    to_yaw, to_pitch = round(seen.motor.active_yaw * 100), round(seen.motor.active_pitch * 100)
    yaw_speed, pitch_speed, shake = 0, 0, 0.0
    for aim in aims:
        to_yaw = to_yaw if aim.yaw is None else round(aim.yaw * 100)
        to_pitch = to_pitch if aim.pitch is None else round(aim.pitch * 100)
        turn = turn_between(yaw, to_yaw), to_pitch - pitch, yaw_speed, pitch_speed
        if any(turn):
            yaw_speed, pitch_speed = next_turn(*turn)
            yaw, pitch = yaw + yaw_speed, pitch + pitch_speed
        shake = max(math.hypot(yaw_speed, pitch_speed), shake * 7 / 8)
    return (math.hypot(turn_between(yaw, to_yaw), to_pitch - pitch) + shake * tuning.TREMOR_PERCENT / 200) / 100


def _eye_after(me: Me, command: Command, seconds: float) -> Point3D:
    """Predict where the eye will be. Feet obey at once: the velocity ramps to the stick's, and then holds."""
    speed = (tuning.CROUCH_SPEED if command.crouch else tuning.WALK_SPEED if command.walk else tuning.RUN_SPEED) / 100
    speed /= max(math.hypot(command.move_x, command.move_y), 1)
    vx, vy = command.move_x * speed, command.move_y * speed
    ramp = math.hypot(vx - me.vx, vy - me.vy) / ACCELERATION
    lag = ramp / 2 if ramp <= seconds else seconds - seconds * seconds / (2 * ramp)
    ease = tuning.EYE_EASE / 100 * tuning.TICK_RATE * seconds
    eye = min(max(tuning.EYE_HEIGHT[bool(command.crouch)] / 100, me.eye - ease), me.eye + ease)
    return me.x + vx * seconds + (me.vx - vx) * lag, me.y + vy * seconds + (me.vy - vy) * lag, me.z + eye
