"""The drills' opponent, which is simple so that it can stay the same from release to release."""

from fusewire.agent_api.defusal import DefusalBot
from fusewire.protocol.defusal import Command, Snapshot
from fusewire.protocol.defusal.tuning import TICK_RATE

REACTION_TICKS = 3 * TICK_RATE // 4


class Sentry(DefusalBot):
    """Stands where it is put, and shoots an enemy who has been in sight for a while."""

    _calm_tick = 0

    def act(self, seen: Snapshot) -> Command:
        if not (enemies := seen.enemies):
            self._calm_tick = seen.tick
        elif seen.tick - self._calm_tick >= REACTION_TICKS:
            return self.shoot_at(seen, enemies[0])
        return Command()
