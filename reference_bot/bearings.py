"""Distances and directions on the ground, in metres and degrees."""

import math
from collections.abc import Iterable
from typing import TypeVar

from fusewire.agent_api.defusal import Point
from fusewire.protocol.defusal import Place, Snapshot
from fusewire.protocol.defusal.blocks import BEARINGS

RAY_DEGREES = 360 / BEARINGS  # between the rays of the surroundings block
AnyPlace = TypeVar("AnyPlace", bound=Place)


def distance(one: Place, other: Place) -> float:
    return math.hypot(other.x - one.x, other.y - one.y)


def bearing(start: Place, end: Place) -> float:
    return math.degrees(math.atan2(end.y - start.y, end.x - start.x))


def turn(start: float, end: float) -> float:
    """The shorter turn from one yaw to another, positive anticlockwise."""
    return (end - start + 180) % 360 - 180


def point_at(start: Place, yaw: float, metres: float) -> Point:
    return Point(start.x + metres * math.cos(math.radians(yaw)), start.y + metres * math.sin(math.radians(yaw)))


def nearest(places: Iterable[AnyPlace], to: Place) -> AnyPlace:
    return min(places, key=lambda place: distance(place, to))


def reach(seen: Snapshot, yaw: float) -> float:
    """The metres of open ground on a yaw. It needs no floor plan."""
    return seen.surroundings.ranges[round(yaw / RAY_DEGREES) % BEARINGS]
