"""Trading: when a teammate falls nearby, going at once for the killer, who is known to be there."""

from fusewire.agent_api.defusal import Point
from fusewire.protocol.defusal import Snapshot
from fusewire.protocol.defusal.tuning import TICK_RATE
from fusewire.reference_bot.bearings import distance, point_at
from fusewire.reference_bot.orders import Order

TRADE_RANGE = 9.0  # metres from the fallen
TRADE_TICKS = 5 * TICK_RATE // 2  # after which the killer will have moved on
KILLER_RANGE = 10.0  # metres: a guess, along the way that the fallen was facing


class Trader:
    def __init__(self, seen: Snapshot) -> None:
        self._before = seen
        self._order: Order | None = None
        self._until = 0

    def order(self, seen: Snapshot) -> Order | None:
        before, self._before = self._before, seen
        if seen.match.alive != before.match.alive:
            for teammate in before.teammates:
                if not seen.match.alive >> teammate.seat & 1 and distance(seen.me, teammate) < TRADE_RANGE:
                    killer = point_at(teammate, teammate.yaw, KILLER_RANGE)
                    self._order = Order("trade", Point(teammate.x, teammate.y), killer)
                    self._until = seen.tick + TRADE_TICKS
        return self._order if seen.tick < self._until else None
