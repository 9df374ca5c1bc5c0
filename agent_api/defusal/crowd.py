"""Getting past other bodies: stepping round them, giving way to teammates, and noticing when nothing works."""

import math

from fusewire.agent_api.defusal.chart import SIDES, Chart
from fusewire.protocol.defusal import Blip, Body, Me, Snapshot
from fusewire.protocol.defusal.tuning import BODY_RADIUS

RADIUS = BODY_RADIUS / 100
NEAR = 1.6  # metres within which another body matters
TOUCHING = 2 * RADIUS + 0.16  # metres between centres
BERTH = 2 * RADIUS + 0.08  # metres between centres when passing
BRUSH = 0.05  # metres toward a body that a step aside may go, and still slide past it
SQUEEZE = 0.5  # metres aside for each metre ahead
LEVEL = 1.8  # metres of height beyond which bodies do not meet

Other = Body | Blip


def bodies_near(seen: Snapshot) -> list[Other]:
    me = seen.me
    x, y = me.x, me.y
    return [
        other
        for others in (seen.bodies, seen.radar)
        for other in others
        if -NEAR < other.x - x < NEAR and -NEAR < other.y - y < NEAR and abs(other.z - me.z) < LEVEL
    ]


def gap(one: Me | Other, other: Me | Other) -> float:
    return math.hypot(other.x - one.x, other.y - one.y)


def is_taken(x: float, y: float, near: list[Other]) -> bool:
    return any(math.hypot(other.x - x, other.y - y) < TOUCHING for other in near)


def body_ahead(me: Me, near: list[Other], east: float, north: float) -> Other | None:
    """Of the bodies touching this one, that which is most squarely in the way of a move."""
    blocker, most = None, 0.0
    for other in near:
        ahead = (other.x - me.x) * east + (other.y - me.y) * north
        if ahead > most and gap(me, other) < TOUCHING:
            blocker, most = other, ahead
    return blocker


def step_round(chart: Chart, me: Me, near: list[Other], east: float, north: float) -> tuple[float, float]:
    """A move of (east, north) metres, turned to pass the first body in its way if there is room."""
    length = math.hypot(east, north)
    if not length:
        return east, north
    along_x, along_y = east / length, north / length
    nearest, offset = min(length + RADIUS, NEAR), None
    for other in near:
        ahead = (other.x - me.x) * along_x + (other.y - me.y) * along_y
        left = (other.y - me.y) * along_x - (other.x - me.x) * along_y
        if 0 < ahead < nearest and abs(left) < BERTH:
            nearest, offset = ahead, left
    if offset is None:
        return east, north
    # Two who meet head-on both keep right.
    for side in (-1, 1) if offset > -0.05 else (1, -1):
        left, outer = offset + side * BERTH, offset + side * (2 * RADIUS + RADIUS / 2)
        x, y = me.x + along_x * nearest - along_y * outer, me.y + along_y * nearest + along_x * outer
        if chart.is_straight_walk(me.x, me.y, x, y):
            scale = length / math.hypot(nearest, left)
            return (along_x * nearest - along_y * left) * scale, (along_y * nearest + along_x * left) * scale
    # With no room for a berth, squeeze by: bodies slide round each other unless they meet squarely.
    lean = -SQUEEZE if offset > -0.05 else SQUEEZE
    return east - north * lean, north + east * lean


def retreat(chart: Chart, me: Me, pusher: Other, near: list[Other], turn: int) -> tuple[float, float]:
    """A point that is out of a teammate's way: aside if possible, and otherwise farther off.

    `turn` varies the choice between equal ways out.
    """
    here, distance = chart.cell_at(me.x, me.y), gap(me, pusher) or 1.0
    away_x, away_y = (me.x - pusher.x) / distance, (me.y - pusher.y) / distance
    best, best_merit = (me.x + away_x * RADIUS, me.y + away_y * RADIUS), -1.0
    for index in range(4):
        side = (index + turn) % 4
        beside = here + SIDES[side]
        # A drop would be a long way back.
        if not (chart.can_walk(here, side) and chart.can_walk(beside, (side + 2) % 4)):
            continue
        x, y = chart.centre(beside)
        if (x - me.x) * away_x + (y - me.y) * away_y < -BRUSH:
            continue
        ahead = (away_x, away_y, -away_x, -away_y)[side]
        taken = any(math.hypot(other.x - x, other.y - y) < 2 * RADIUS for other in near)
        merit = (2.0 if ahead < 0.7 else 1.0) - 1.5 * taken
        if merit > best_merit:
            best, best_merit = (x, y), merit
    return best
