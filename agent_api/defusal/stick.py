"""The `move_x` and `move_y` that take a body to a point, allowing for its momentum."""

import math

from fusewire.protocol.defusal import Me, tuning

RUN_SPEED = tuning.RUN_SPEED / 100
ACCELERATION = tuning.ACCELERATION / 100 * tuning.TICK_RATE  # m/s²
LONGEST_HOLD_TICKS = 16  # that the game repeats one command
SHORTEST_HOLD_TICKS = 5  # assumed of a command, since answering each tick's error in full would jitter
SLOW_HOLD_TICKS = 10  # from which one command lasts long enough to finish a move


def stick_for(me: Me, east: float, north: float, ticks: int) -> tuple[float, float]:
    """For a move of so many metres, and a command that will hold for `ticks`. It never aims past the point."""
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
