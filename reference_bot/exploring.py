"""Spreading out to chart a map that has no floor plan. Each seat learns the floor that its teammates cross."""

from fusewire.agent_api.defusal import Point
from fusewire.protocol.defusal import Site, Snapshot
from fusewire.protocol.defusal.tuning import TICK_RATE
from fusewire.reference_bot.bearings import bearing, distance, point_at
from fusewire.reference_bot.orders import Order
from fusewire.reference_bot.roles import rank

FAN = (0, 50, -50, 90, -90)  # degrees off the straight line to the site, by rank
FAN_SHARE = 0.6  # of the distance to the site
FAN_TICKS = 8 * TICK_RATE  # spent on a heading, which may lead into a wall
NEAR_ENOUGH = 5.0  # metres


class Explorer:
    def __init__(self, seen: Snapshot, site: Site) -> None:
        yaw = bearing(seen.me, site) + FAN[rank(seen) % len(FAN)]
        self._toward: Point = point_at(seen.me, yaw, distance(seen.me, site) * FAN_SHARE)
        self._until = seen.tick + FAN_TICKS

    def order(self, seen: Snapshot) -> Order | None:
        """None once it has fanned out, and should make for the site by its own way."""
        if distance(seen.me, self._toward) < NEAR_ENOUGH:
            self._until = 0
        return Order("explore", self._toward) if seen.tick < self._until else None
