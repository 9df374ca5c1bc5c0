"""Holding an angle: standing still near a site or the bomb, aimed where an enemy will come into sight."""

from collections.abc import Iterator

from fusewire.agent_api.defusal import DefusalBot, Point
from fusewire.protocol.defusal import Site, Snapshot
from fusewire.reference_bot.bearings import distance, nearest
from fusewire.reference_bot.orders import Order
from fusewire.reference_bot.posts import Post, Trail, angle_on, choose_post, lanes
from fusewire.reference_bot.routes import Routes
from fusewire.reference_bot.senses import Senses

NEAR_CHARGE = 12.0  # metres from what is guarded at which to choose a post
AT_CHARGE = 2.5  # the same when no route is known, and the rays must show the lanes
AT_POST = 4.0  # metres from the post at which to start aiming


class Holder:
    def __init__(self, bot: DefusalBot, senses: Senses, routes: Routes, turn: int) -> None:
        """Teammates whose `turn` differs watch different routes."""
        self._bot, self._senses, self._routes, self._turn = bot, senses, routes, turn
        self._charge: Site | Point | None = None
        self._choosing: Iterator[Post | None] | None = None
        self._post: Post | None = None
        self._trails: list[Trail] = []
        self._angles: dict[int, Point | None] = {}  # from the post, by trail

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
        return Order("hold", place, self._angle_on_threat(place) or angle)

    def _start_choosing(self, seen: Snapshot, site: Site, charge: Site | Point) -> Iterator[Post | None] | None:
        likely = [approach.trail for approach in self._routes.theirs(site)]
        if distance(seen.me, charge) > (NEAR_CHARGE if likely or self._bot.navigator.arrived else AT_CHARGE):
            return None
        self._trails = [approach.trail for approach in self._routes.every(site)] or lanes(seen)
        likely = likely or self._trails
        return choose_post(self._bot, seen, charge, likely[self._turn % len(likely)], self._trails)

    def _angle_on_threat(self, place: Point) -> Point | None:
        """An enemy heard through a wall will come by the route that it is nearest to."""
        if (threat := self._senses.threat) is None:
            return None
        gaps = [distance(nearest(trail[::4], threat), threat) for trail in self._trails]
        index = gaps.index(min(gaps))
        if index not in self._angles:
            self._angles[index] = angle_on(self._bot, place, self._trails[index])
        return self._angles[index]
