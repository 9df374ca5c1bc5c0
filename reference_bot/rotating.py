"""Which site a defender should be on, by what its teammates call."""

from fusewire.agent_api.defusal import Call
from fusewire.protocol.defusal import Site, Snapshot
from fusewire.protocol.defusal.tuning import TICK_RATE
from fusewire.reference_bot.bearings import distance, nearest
from fusewire.reference_bot.calls import Topic
from fusewire.reference_bot.roles import Role

ALARM_RANGE = 30.0  # metres from a site within which an enemy threatens it
ALARM_TICKS = 25 * TICK_RATE  # with no further call, after which it was a feint


class Rotation:
    def __init__(self, own: Site, role: Role) -> None:
        self._own = self._threatened = own
        self._until = 0
        self._alarms = (Topic.ENEMIES,) if role == Role.ANCHOR else (Topic.ENEMIES, Topic.ENEMY)

    def on_call(self, seen: Snapshot, call: Call) -> None:
        if call.topic in self._alarms and call.place:
            site = nearest(seen.sites, call.place)
            if distance(site, call.place) < ALARM_RANGE:
                self._threatened, self._until = site, seen.tick + ALARM_TICKS

    def site(self, seen: Snapshot) -> Site:
        return self._threatened if seen.tick < self._until else self._own
