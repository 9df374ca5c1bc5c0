"""A weaker player stands undecided for a moment whenever it has something new to do."""

from fusewire.agent_api.defusal import DefusalBot
from fusewire.protocol.defusal import Snapshot
from fusewire.reference_bot.skill import Skill


class Hesitation:
    def __init__(self, bot: DefusalBot, skill: Skill) -> None:
        self._bot, self._ticks = bot, skill.hesitation
        self._purpose, self._until = "", 0.0

    def holds_back(self, seen: Snapshot, purpose: str) -> bool:
        if purpose != self._purpose and seen.tick >= self._until:
            self._until = seen.tick + self._ticks * self._bot.random.uniform(0.5, 1.5)
        self._purpose = purpose
        return seen.tick < self._until
