"""Choosing where to stand to watch a route. A trail is a route's points, from far out, inward."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from fusewire.agent_api.defusal import DefusalBot, Point
from fusewire.protocol.defusal import Place, Site, Snapshot
from fusewire.protocol.defusal.blocks import BEARINGS
from fusewire.reference_bot.bearings import RAY_DEGREES, distance, point_at

POST_RANGE = (2.0, 9.0)  # metres from what is guarded
GOOD_RANGE = 12.0  # metres from a post to its angle
ELBOW_ROOM = 3.0  # metres from a teammate
CHOICES = 16  # places that are weighed
LANES = 3  # taken from the rays

Trail = list[Point]


class Post(NamedTuple):
    place: Point
    angle: Point | None  # where an enemy will come into sight


def choose_post(
    bot: DefusalBot, seen: Snapshot, charge: Site | Point, trail: Trail, trails: list[Trail]
) -> Iterator[Post | None]:
    """Yields None between places, so that the work can be spread over decisions, and at last the best post."""
    best, best_merit = Post(trail[-1], angle_on(bot, trail[-1], trail)), 0.0
    for _ in range(CHOICES):
        place = point_at(charge, bot.random.uniform(0, 360), bot.random.uniform(*POST_RANGE))
        # The top of a crate is floor too, so take only what is a plain walk from some route.
        if any(_is_walk_both_ways(bot, place, each[-1]) for each in trails) and (angle := angle_on(bot, place, trail)):
            blind = isinstance(charge, Point) and not _sees(bot, place, charge)
            crowded = any(distance(place, teammate) < ELBOW_ROOM for teammate in seen.teammates)
            merit = min(distance(place, angle), GOOD_RANGE) / (1 + blind + crowded)
            if merit > best_merit:
                best, best_merit = Post(place, angle), merit
            yield None
    yield best


def angle_on(bot: DefusalBot, place: Point, trail: Trail) -> Point | None:
    """The first point of a trail that can be seen from a place."""
    return next((point for point in trail[::2] if _sees(bot, place, point)), None)


def lanes(seen: Snapshot) -> list[Trail]:
    """In place of routes that are not known: the longest ray in each sector round the seat, longest first."""
    ranges, width = seen.surroundings.ranges, BEARINGS // LANES
    rays = [max(range(first, first + width), key=ranges.__getitem__) for first in range(0, BEARINGS, width)]
    return [
        [point_at(seen.me, ray * RAY_DEGREES, metres) for metres in range(math.floor(ranges[ray]), -1, -1)]
        for ray in sorted(rays, key=ranges.__getitem__, reverse=True)
    ]


def _sees(bot: DefusalBot, one: Place, other: Place) -> bool:
    clear = bot.line_of_sight(one, other)
    return _is_walk_both_ways(bot, one, other) if clear is None else clear


def _is_walk_both_ways(bot: DefusalBot, one: Place, other: Place) -> bool:
    return bot.navigator.is_straight_walk(one, other) and bot.navigator.is_straight_walk(other, one)
