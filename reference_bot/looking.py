"""Where to look when there is nobody to shoot."""

from random import Random

from fusewire.protocol.defusal import Place, Snapshot
from fusewire.protocol.defusal.blocks import BEARINGS
from fusewire.protocol.defusal.tuning import TICK_RATE
from fusewire.reference_bot.bearings import bearing

GLANCE_TICKS = (TICK_RATE, 2 * TICK_RATE)  # the shortest and longest look down one lane


class Gaze:
    def __init__(self, dice: Random) -> None:
        self._dice = dice
        self._lane, self._until = 0.0, 0

    def yaw(self, seen: Snapshot, watch: Place | None, heading: float | None) -> float:
        if watch is not None:
            return bearing(seen.me, watch)
        if heading is not None:
            return heading
        if seen.tick >= self._until:
            # Enemies come from where the ground is open, so look down the long rays most often.
            weights = [0.01 + metres * metres for metres in seen.surroundings.ranges]
            self._lane = self._dice.choices(range(BEARINGS), weights)[0] * 360 / BEARINGS
            self._until = seen.tick + self._dice.randint(*GLANCE_TICKS)
        return self._lane
