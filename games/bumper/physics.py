"""How balls roll, bounce and drop.

Only + - * / and sqrt, which IEEE 754 fixes to the last bit. `exp`, `sin`, `hypot` and `**` differ between machines.
"""

from dataclasses import dataclass
from decimal import Context
from math import sqrt

from fusewire.games.bumper import tuning
from fusewire.games.bumper.blocks import BallState
from fusewire.protocol import Dice

DT = 1 / tuning.TICK_RATE
TOUCHING = 2 * tuning.BALL_RADIUS
_EXACT = Context(prec=30)  # its exp is correctly rounded
_KEPT_PUSHING, _KEPT_COASTING = (
    float(_EXACT.exp(_EXACT.create_decimal_from_float(-drag * DT)))
    for drag in (tuning.PUSHING_DRAG, tuning.COASTING_DRAG)
)


@dataclass
class Body:
    seat: int
    x: float
    y: float
    z: float = 0.0
    vx: float = 0.0
    vy: float = 0.0
    vz: float = 0.0
    state: BallState = BallState.ROLLING
    fell_at: int | None = None  # a tick
    bumped_by: int | None = None  # a seat, the latest
    bumped_at: int = 0
    bumps: int = 0  # given
    knockouts: int = 0


def length(x: float, y: float) -> float:
    return sqrt(x * x + y * y)


def clamped(x: float, y: float, most: float) -> tuple[float, float]:
    size = length(x, y)
    return (x, y) if size <= most else (x * most / size, y * most / size)


def any_direction(dice: Dice) -> tuple[float, float]:
    while True:
        x, y = dice.uniform(-1, 1), dice.uniform(-1, 1)
        if 0.1 < (size := length(x, y)) <= 1:
            return x / size, y / size


def roll(body: Body, stick_x: float, stick_y: float) -> None:
    stick_x, stick_y = clamped(stick_x, stick_y, 1)
    push, limit = tuning.ACCELERATION * DT, max(tuning.TOP_SPEED, length(body.vx, body.vy))
    vx, vy = clamped(body.vx + stick_x * push, body.vy + stick_y * push, limit)
    kept = _KEPT_PUSHING if length(stick_x, stick_y) > tuning.DEAD_ZONE else _KEPT_COASTING
    body.vx, body.vy = vx * kept, vy * kept
    _move(body)


def drop(body: Body) -> None:
    body.vz -= tuning.GRAVITY * DT
    _move(body)


def _move(body: Body) -> None:
    body.x += body.vx * DT
    body.y += body.vy * DT
    body.z += body.vz * DT


def overlap(a: Body, b: Body) -> bool:
    return length(b.x - a.x, b.y - a.y) < TOUCHING


def bounce(a: Body, b: Body, dice: Dice) -> tuple[float, Body, Body] | None:
    """Part two balls. Unless they were already parting: the kick, the one that came in faster, and the other."""
    apart = length(b.x - a.x, b.y - a.y)
    nx, ny = ((b.x - a.x) / apart, (b.y - a.y) / apart) if apart else any_direction(dice)
    shift = (TOUCHING - apart) / 2
    a.x, a.y, b.x, b.y = a.x - nx * shift, a.y - ny * shift, b.x + nx * shift, b.y + ny * shift
    by_a, by_b = a.vx * nx + a.vy * ny, -(b.vx * nx + b.vy * ny)
    if by_a + by_b < 0:
        return None
    kick = max(by_a + by_b, tuning.LEAST_KICK)  # equal masses, and nothing lost
    a.vx, a.vy, b.vx, b.vy = a.vx - nx * kick, a.vy - ny * kick, b.vx + nx * kick, b.vy + ny * kick
    return (kick, a, b) if by_a >= by_b else (kick, b, a)
