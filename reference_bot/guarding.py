"""Taking up a post from which a site or the bomb can be seen."""

from random import Random

from fusewire.agent_api.defusal import Navigator, Point
from fusewire.protocol.defusal import Site, Snapshot
from fusewire.protocol.defusal.blocks import BEARINGS
from fusewire.reference_bot.bearings import distance, point_at
from fusewire.reference_bot.orders import Order

AT_CHARGE = 2.5  # metres from what is guarded at which to choose a post
POST_RANGE = 11.0  # metres from it, at most
OFF_THE_WALL = 0.6  # metres
ELBOW_ROOM = 3.0  # metres from a teammate
CHOICES = 8  # bearings weighed


class Guard:
    """Walks to its charge, then out along one of the surroundings' rays, which needs no floor plan."""

    def __init__(self, navigator: Navigator, dice: Random) -> None:
        self._navigator, self._dice = navigator, dice
        self._charge: Site | Point | None = None
        self._post: Point | None = None

    def order(self, seen: Snapshot, charge: Site | Point) -> Order:
        if charge != self._charge:
            self._charge, self._post = charge, None
        elif self._post is None and (self._navigator.arrived or distance(seen.me, charge) < AT_CHARGE):
            self._post = self._choose_post(seen)
        return Order(self._post or charge)

    def _choose_post(self, seen: Snapshot) -> Point:
        me, cell, teammates = seen.me, seen.surroundings.cell, seen.teammates
        origin = Point((me.x // cell + 0.5) * cell, (me.y // cell + 0.5) * cell)
        posts = []
        for ray in self._dice.sample(range(BEARINGS), CHOICES):
            reach = seen.surroundings.ranges[ray]
            metres = min(max(reach - OFF_THE_WALL, 0), POST_RANGE)
            post = point_at(origin, ray * 360 / BEARINGS, metres)
            # Far from the charge is good, with a wall behind and no teammate to share a burst with.
            exposed = reach > POST_RANGE + OFF_THE_WALL
            crowded = any(distance(post, teammate) < ELBOW_ROOM for teammate in teammates)
            posts.append((metres / (1 + exposed + crowded), post))
        return max(posts)[1]
