"""Distances and directions on the ground, in metres and degrees."""

import math

from fusewire.agent_api.defusal import Point
from fusewire.protocol.defusal import Place


def distance(one: Place, other: Place) -> float:
    return math.hypot(other.x - one.x, other.y - one.y)


def bearing(start: Place, end: Place) -> float:
    return math.degrees(math.atan2(end.y - start.y, end.x - start.x))


def turn(start: float, end: float) -> float:
    """The shorter turn from one yaw to another, positive anticlockwise."""
    return (end - start + 180) % 360 - 180


def point_at(start: Place, yaw: float, metres: float) -> Point:
    return Point(start.x + metres * math.cos(math.radians(yaw)), start.y + metres * math.sin(math.radians(yaw)))
