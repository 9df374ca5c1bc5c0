"""How long bots take to answer in lockstep, as the server sees it."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from fusewire.agent_api.server import Match, Watcher
from fusewire.agent_api.server.audience import Audience


@dataclass
class Thinking:
    """An answer covers all the seats of one process, and its time includes the way there and back."""

    answers: int = 0
    seconds: float = 0.0
    longest: float = 0.0
    missed: int = 0  # answers that would have come too late for the next real-time tick


class Stopwatch(Watcher):
    """It reads the times that feeds keep anyway, so rooms without one pay nothing."""

    def __init__(self) -> None:
        self.by_team = defaultdict[int, Thinking](Thinking)
        self._shown_at = 0.0

    def showed(self, match: Match, audience: Audience, snapshots: Sequence[bytes]) -> None:
        self._shown_at = time.monotonic()

    def stepped(self, match: Match, commands: Sequence[bytes], ticks: int) -> None:
        for feed in match.feeds:
            if feed.spectating:
                continue
            thinking = self.by_team[match.team_of(feed.viewers[0])]
            seconds = feed.heard_at - self._shown_at
            thinking.answers += 1
            thinking.seconds += seconds
            thinking.longest = max(thinking.longest, seconds)
            thinking.missed += seconds > 1 / match.spec.tick_rate


class Stall:
    """Notices when this process stops running, as on a suspended machine. That time would be charged to the bots."""

    SECONDS = 5.0
    _looked_at: float | None = None
    _longest = 0.0

    def watch(self) -> None:
        self._longest, self._looked_at = self._longest_gap(), time.monotonic()
        asyncio.get_running_loop().call_later(self.SECONDS / 10, self.watch)

    @property
    def happened(self) -> bool:
        return self._longest_gap() > self.SECONDS

    def _longest_gap(self) -> float:
        return max(self._longest, time.monotonic() - self._looked_at) if self._looked_at else 0.0
