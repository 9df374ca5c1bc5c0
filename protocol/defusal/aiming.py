"""How the view turns and where shots go, in hundredths of a degree. The server runs these very functions."""

from fusewire.protocol.defusal import tuning
from fusewire.protocol.defusal.geometry import ONE, TURN, divide, limit, root, sine

RECOIL_STEP = 5  # recoil moves in the wire's own steps, so what a seat reads is exact
_SWAY_STEPS = 40


def next_turn(yaw_left: int, pitch_left: int, yaw_speed: int, pitch_speed: int) -> tuple[int, int]:
    """This tick's turn under the motor model, given the turn that is left and the last tick's."""
    square, braking = yaw_left * yaw_left + pitch_left * pitch_left, tuning.TURN_ACCELERATION
    want_yaw, want_pitch = yaw_left, pitch_left
    if square > braking * braking:
        # The fastest speed from which braking each tick stops on the target.
        stoppable = max((root(braking * braking + 8 * braking * root(square)) - braking) // 2 - braking // 8, braking)
        want_yaw, want_pitch = limit(yaw_left, pitch_left, min(stoppable, tuning.MAX_TURN))
    gain_yaw, gain_pitch = limit(want_yaw - yaw_speed, want_pitch - pitch_speed, tuning.TURN_ACCELERATION)
    return limit(yaw_speed + gain_yaw, pitch_speed + gain_pitch, tuning.MAX_TURN)


def recoil(heat: int) -> tuple[int, int]:
    """What is added to the yaw and pitch of a shot. Each shot heats the weapon, and rest cools it."""
    sway = divide(sine(max(heat - tuning.CLIMB_HEAT, 0) * TURN // tuning.SWAY_HEAT) * _SWAY_STEPS, ONE)
    return sway * RECOIL_STEP, min(heat, tuning.CLIMB_HEAT) * RECOIL_STEP


def spread(weapon: int, speed: int, airborne: bool) -> int:
    """The radius of the cone that a shot falls in, at a speed in cm/s."""
    excess = max(speed - tuning.CROUCH_SPEED, 0)
    moving = tuning.RUNNING_SPREAD[weapon] * excess // (tuning.RUN_SPEED - tuning.CROUCH_SPEED)
    return tuning.STILL_SPREAD[weapon] + moving + (tuning.AIRBORNE_SPREAD[weapon] if airborne else 0)
