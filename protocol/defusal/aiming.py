"""How the view turns and where shots go, in hundredths of a degree. The server runs these very functions.

Each takes the newest rules unless it is given others.
"""

from fusewire.protocol.defusal import tuning
from fusewire.protocol.defusal.behaviours import Rules
from fusewire.protocol.defusal.geometry import ONE, TURN, limit, sine
from fusewire.protocol.integers import anywhere, divide, root

RECOIL_STEP = 5  # recoil moves in the wire's own steps, so what a seat reads is exact
_SWAY_STEPS = 40


def next_turn(
    yaw_left: int, pitch_left: int, yaw_speed: int, pitch_speed: int, rules: Rules = tuning
) -> tuple[int, int]:
    """Return this tick's turn in yaw and pitch under the motor model.

    `yaw_left` and `pitch_left` are what remains to be turned. The two speeds are the previous tick's turn.
    """
    square, braking = yaw_left * yaw_left + pitch_left * pitch_left, rules.TURN_ACCELERATION
    want_yaw, want_pitch = yaw_left, pitch_left
    if anywhere(square > braking * braking):
        # The fastest speed from which braking each tick stops on the target.
        stoppable = max((root(braking * braking + 8 * braking * root(square)) - braking >> 1) - braking // 8, braking)
        want_yaw, want_pitch = limit(yaw_left, pitch_left, min(stoppable, rules.MAX_TURN))
    gain_yaw, gain_pitch = limit(want_yaw - yaw_speed, want_pitch - pitch_speed, braking)
    return limit(yaw_speed + gain_yaw, pitch_speed + gain_pitch, rules.MAX_TURN)


def recoil(heat: int, rules: Rules = tuning) -> tuple[int, int]:
    """Return what is added to the yaw and pitch of a shot.

    `heat` is 0 at rest. Each shot adds the weapon's `heat_a_shot`, and each tick of rest takes `COOLING` away.
    """
    if heat <= rules.CLIMB_HEAT:
        return 0, heat * RECOIL_STEP
    sway = divide(sine((heat - rules.CLIMB_HEAT) * TURN // rules.SWAY_HEAT) * _SWAY_STEPS, ONE)
    return sway * RECOIL_STEP, rules.CLIMB_HEAT * RECOIL_STEP


def spread(weapon: int, speed: int, airborne: bool, rules: Rules = tuning) -> int:
    """Return the radius of the cone that a shot falls in, as an angle.

    `weapon` is its number on the wire: 0 for the knife, 1 for the pistol and 2 for the rifle. `speed` is in cm/s.
    The server passes the shooter's unsteadiness if that is greater, as it is just after a change of direction.
    """
    fired, excess = rules.WEAPONS[weapon], max(speed - rules.CROUCH_SPEED, 0)
    moving = fired.running_spread * excess // (rules.RUN_SPEED - rules.CROUCH_SPEED)
    cone: int = fired.still_spread + moving + (fired.airborne_spread if airborne else 0)
    return cone
