"""How long bots take to answer in lockstep, as the server sees it."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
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

    def __init__(self, stalled: Callable[[], float]) -> None:
        self.by_team = defaultdict[int, Thinking](Thinking)
        self._stalled, self._shown_at, self._stalled_before = stalled, 0.0, 0.0

    def showed(self, match: Match, audience: Audience, snapshots: Sequence[bytes]) -> None:
        self._shown_at, self._stalled_before = time.monotonic(), self._stalled()

    def stepped(self, match: Match, commands: Sequence[bytes], ticks: int) -> None:
        stalled = self._stalled() - self._stalled_before
        for feed in match.feeds:
            if feed.spectating:
                continue
            thinking = self.by_team[match.team_of(feed.viewers[0])]
            seconds = feed.heard_at - self._shown_at
            if seconds > stalled:  # or it answered before the stall
                seconds -= stalled
            thinking.answers += 1
            thinking.seconds += seconds
            thinking.longest = max(thinking.longest, seconds)
            thinking.missed += seconds > 1 / match.spec.tick_rate
