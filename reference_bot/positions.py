"""Positions are the routes into each site, and the posts from which a team holds them in a crossfire."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from fusewire.agent_api.defusal import Approach, Call, DefusalBot, Point
from fusewire.protocol.defusal import Letter, Phase, Place, Site, Snapshot
from fusewire.protocol.defusal.blocks import BEARINGS
from fusewire.reference_bot.perception import RAY_DEGREES, Senses, Topic, bearing, distance, nearest, point_at, turn
from fusewire.reference_bot.teamwork import Order

DETOUR = 20.0  # metres more than the shortest, up to which a route is worth taking
NEAR_CHARGE = 12.0  # metres from what is guarded at which to choose a post
AT_CHARGE = 2.5  # the same when no route is known, and the rays must show the lanes
AT_POST = 4.0  # metres from the post at which to start aiming
BOMB_RANGE = (2.0, 9.0)  # metres from the bomb at which to guard it
GOOD_RANGE = 12.0  # metres from a post to its angle
ELBOW_ROOM = 3.0  # metres from a teammate's post
CROSSFIRE = 30.0  # degrees between two posts, as an enemy sees them, from which it cannot aim at both
CHOICES = 24  # places that are weighed
LANES = 3  # taken from the rays

Trail = list[Point]  # a route's points, from far out, inward


class Routes:
    """The routes are measured from where this seat's side starts. They take a few decisions to work out."""

    def __init__(self, bot: DefusalBot) -> None:
        self._bot = bot
        self._approaches: dict[Letter, list[Approach]] = {}
        self._good_for: bool | None = None  # the value of `me.attacking` for which they need no second look

    @property
    def ready(self) -> bool:
        return len(self._approaches) == len(Letter)

    def new_round(self, seen: Snapshot) -> None:
        if self._good_for != seen.me.attacking or not self.ready:
            self._approaches = {}
            # With no floor plan each round teaches more, and one who joins late is not at its spawn.
            lasting = self._bot.briefing.floor_plan is not None and seen.match.phase == Phase.BUY
            self._good_for = seen.me.attacking if lasting else None

    def study(self, seen: Snapshot) -> None:
        if not self.ready:
            site = seen.sites[len(self._approaches)]
            if (found := self._bot.navigator.approaches(seen, site)) is not None:
                self._approaches[site.letter] = found

    def every(self, site: Site) -> list[Approach]:
        """List the ways into a site, shortest first. There is none while the site is unexplored."""
        return self._approaches.get(site.letter, [])

    def ours(self, site: Site) -> list[Approach]:
        """List the ways that are worth this side's while."""
        every = self.every(site)
        return [approach for approach in every if approach.metres <= every[0].metres + DETOUR]

    def theirs(self, site: Site) -> list[Approach]:
        """List the enemy's likely ways. No plan shows its spawn, but they tend to be the longest from ours."""
        every = self.every(site)
        return [approach for approach in reversed(every) if approach.metres >= every[-1].metres - DETOUR]


class Post(NamedTuple):
    """A post is a place to stand, and the angle to hold from it."""

    place: Point
    angle: Point | None  # where an enemy will come into sight


class Guard:
    """The guard stands still near a site or the bomb, aimed where an enemy will come into sight."""

    def __init__(
        self, bot: DefusalBot, senses: Senses, routes: Routes, turn: int, post_range: tuple[float, float] = BOMB_RANGE
    ) -> None:
        """Teammates whose `turn` differs watch different routes."""
        self._bot, self._senses, self._routes, self._turn, self._post_range = bot, senses, routes, turn, post_range
        self._charge: Site | Point | None = None
        self._choosing: Iterator[Post | None] | None = None
        self._post: Post | None = None
        self._trails: list[Trail] = []
        self._angles: dict[int, Point | None] = {}  # from the post, by trail
        self._taken: dict[int, Point] = {}  # teammates' posts, by seat

    def on_call(self, call: Call) -> None:
        if call.topic == Topic.POST and call.place:
            self._taken[call.seat] = call.place

    def order(self, seen: Snapshot, site: Site, bomb: Point | None = None) -> Order:
        charge = bomb or site
        if charge != self._charge:
            self._charge, self._choosing, self._post, self._angles = charge, None, None, {}
        elif self._choosing is None:
            self._choosing = self._start_choosing(seen, site, charge)
        elif self._post is None:
            self._post = next(self._choosing)
        if self._post is None:
            return Order.going_in("hold", seen, charge)
        place, angle = self._post
        if distance(seen.me, place) > AT_POST:
            return Order("hold", place)
        return Order("hold", place, self._angle_on_threat(place) or angle, urgent=True)

    def _start_choosing(self, seen: Snapshot, site: Site, charge: Site | Point) -> Iterator[Post | None] | None:
        likely = [approach.trail for approach in self._routes.theirs(site)]
        if distance(seen.me, charge) > (NEAR_CHARGE if likely or self._bot.navigator.arrived else AT_CHARGE):
            return None
        self._trails = [approach.trail for approach in self._routes.every(site)] or _lanes(seen)
        likely = likely or self._trails
        return self._choose_post(charge, likely[self._turn % len(likely)])

    def _choose_post(self, charge: Site | Point, trail: Trail) -> Iterator[Post | None]:
        """Yield None between places, so that the work is spread over decisions, and at last the best post."""
        dice, posts = self._bot.random, []
        for _ in range(CHOICES):
            metres = dice.uniform(*(self._post_range if isinstance(charge, Site) else BOMB_RANGE))
            place = point_at(charge, dice.uniform(0, 360), metres)
            # The top of a crate is floor too, so take only what is a plain walk from some route.
            on_foot = any(self._is_walk_both_ways(place, each[-1]) for each in self._trails)
            if on_foot and (angle := self._angle_on(place, trail)):
                posts.append((place, angle))
                yield None
        fallback = trail[-1], self._angle_on(trail[-1], trail)
        best = Post(*(max(posts, key=lambda post: self._merit(charge, *post)) if posts else fallback))
        self._bot.say(Topic.POST, best.place)
        yield best

    def _merit(self, charge: Site | Point, place: Point, angle: Point) -> float:
        """Weigh a post by its range, its view of the bomb, and the crossfire that it makes with teammates' posts."""
        others = [other for other in self._taken.values() if distance(other, charge) < 2 * NEAR_CHARGE]
        blind = isinstance(charge, Point) and not self._sees(place, charge)
        crowded = any(distance(place, other) < ELBOW_ROOM for other in others)
        crossfire = any(
            turn(bearing(angle, place), bearing(angle, other)) > CROSSFIRE and self._sees(other, angle)
            for other in others
        )
        return (1 + crossfire) / (1 + blind + crowded) / (GOOD_RANGE + abs(distance(place, angle) - GOOD_RANGE))

    def _angle_on_threat(self, place: Point) -> Point | None:
        """Return the angle on the route that a threat is nearest to, since it will come that way."""
        if (threat := self._senses.threat) is None:
            return None
        gaps = [distance(nearest(trail[::4], threat), threat) for trail in self._trails]
        index = gaps.index(min(gaps))
        if index not in self._angles:
            self._angles[index] = self._angle_on(place, self._trails[index])
        return self._angles[index]

    def _angle_on(self, place: Point, trail: Trail) -> Point | None:
        """Return the first point of a trail that can be seen from a place."""
        return next((point for point in trail[::2] if self._sees(place, point)), None)

    def _sees(self, one: Place, other: Place) -> bool:
        clear = self._bot.line_of_sight(one, other, through_smoke=True)
        return self._is_walk_both_ways(one, other) if clear is None else clear

    def _is_walk_both_ways(self, one: Place, other: Place) -> bool:
        navigator = self._bot.navigator
        return navigator.is_straight_walk(one, other) and navigator.is_straight_walk(other, one)


def _lanes(seen: Snapshot) -> list[Trail]:
    """List the longest ray in each sector round the seat, longest first. They stand in for routes that are unknown."""
    ranges, width = seen.surroundings.ranges, BEARINGS // LANES
    rays = [max(range(first, first + width), key=ranges.__getitem__) for first in range(0, BEARINGS, width)]
    return [
        [point_at(seen.me, ray * RAY_DEGREES, metres) for metres in range(math.floor(ranges[ray]), -1, -1)]
        for ray in sorted(rays, key=ranges.__getitem__, reverse=True)
    ]
