"""Where to look when there is nobody to shoot."""

from fusewire.agent_api.defusal import DefusalBot
from fusewire.protocol.defusal import Place, Snapshot
from fusewire.protocol.defusal.blocks import BEARINGS
from fusewire.protocol.defusal.tuning import TICK_RATE
from fusewire.reference_bot.bearings import RAY_DEGREES, bearing, distance, reach
from fusewire.reference_bot.senses import SEEN, Senses

GLANCE_TICKS = (TICK_RATE, 2 * TICK_RATE)  # the shortest and longest look down one lane
JUST_BEYOND = 4.0  # metres past a wall within which an enemy may be about to come round it


class Gaze:
    def __init__(self, bot: DefusalBot, senses: Senses) -> None:
        self._bot, self._senses = bot, senses
        self._lane, self._until = 0.0, 0

    def yaw(self, seen: Snapshot, watch: Place | None, heading: float | None) -> float:
        """At a threat that could soon shoot, or else as ordered, or else along the way, or else round about."""
        me, threat = seen.me, self._senses.threat
        if threat and (self._senses.clue >= SEEN or _is_exposed_to(seen, threat)):
            return bearing(me, threat)
        if watch is not None:
            return bearing(me, watch)
        if heading is not None:
            return heading
        if threat:
            return bearing(me, threat)
        if seen.tick >= self._until:
            # Enemies come from where the ground is open, so look down the long rays most often.
            weights = [0.01 + metres * metres for metres in seen.surroundings.ranges]
            self._lane = self._bot.random.choices(range(BEARINGS), weights)[0] * RAY_DEGREES
            self._until = seen.tick + self._bot.random.randint(*GLANCE_TICKS)
        return self._lane


def _is_exposed_to(seen: Snapshot, place: Place) -> bool:
    yaw = bearing(seen.me, place)
    open_ground = max(reach(seen, yaw + rays * RAY_DEGREES) for rays in (-2, -1, 0, 1, 2))
    return distance(seen.me, place) < open_ground + JUST_BEYOND
