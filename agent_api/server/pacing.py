"""When a match ticks: by the wall clock, or once everyone has answered. The time is always an argument."""

import math
from collections.abc import Callable

from fusewire.agent_api.ranked import ALLOWANCE_SECONDS
from fusewire.agent_api.server.feed import Feed
from fusewire.agent_api.server.limits import CATCH_UP_SECONDS
from fusewire.agent_api.server.match import Match
from fusewire.protocol.session import MISSED_DEADLINES

# Called with the feeds that are overdue and the time, where the room must stop rather than play on without them.
Overdue = Callable[[list[Feed], float], None]


class RealTime:
    """Waits for nobody. The deadline matters only if there is an `overdue` to tell."""

    def __init__(self, match: Match, deadline: float, overdue: Overdue | None, now: float, beat: float) -> None:
        self._match, self._deadline, self._overdue, self._beat = match, deadline, overdue, beat
        self._period = 1 / match.spec.tick_rate
        self.wake_at = self._next_beat(now)
        for feed in match.feeds:
            feed.heard_at = now
        match.show(match.feeds)

    def advance(self, now: float) -> None:
        match = self._match
        if now < self.wake_at:
            return
        if self._overdue and (silent := self._silent_bots(now)):
            self._overdue(silent, now)
            return
        # One tick a call, so that catching up leaves time to read the answers.
        match.stats.tick_was_late(now - self.wake_at)
        self.wake_at = self.wake_at + self._period if now - self.wake_at < CATCH_UP_SECONDS else self._next_beat(now)
        match.advance(1)
        if match.game.tick % match.step == 0 or match.game.finished:
            match.show(match.feeds)

    def _silent_bots(self, now: float) -> list[Feed]:
        silent = (feed for feed in self._match.feeds if now - feed.heard_at > self._deadline)
        return [feed for feed in silent if not (feed.spectating or feed.human)]

    def _next_beat(self, now: float) -> float:
        return (math.floor(now / self._period - self._beat) + 1 + self._beat) * self._period


class Lockstep:
    """Waits for every seat that keeps up. With none to wait for, it runs no faster than real time."""

    def __init__(self, match: Match, deadline: float, overdue: Overdue | None, now: float) -> None:
        self._match, self._deadline, self._overdue = match, deadline, overdue
        self.wake_at = math.inf
        self._show(now)

    def changed(self, feed: Feed | None, now: float) -> None:
        """A feed has answered or arrived; or, with None, one may have gone."""
        match = self._match
        if feed and feed.newest_sent < match.game.tick:
            feed.skipped = max(feed.skipped - 1, 0)  # it was counted as missing this frame, which it now gets
            match.show([feed])
        awaited = self._awaited()
        if awaited and all(each.answered == match.game.tick for each in awaited):
            self._step(now)
        else:
            self._set_alarm(awaited)

    def advance(self, now: float) -> None:
        if now < self.wake_at:
            return
        late = self._thinking(self._awaited())
        if late and self._overdue:
            self._overdue(late, now)
            return
        for feed in late:
            feed.misses += 1
            self._match.stats.missed_deadlines += 1
        self._step(now)

    def _awaited(self) -> list[Feed]:
        return [feed for feed in self._match.feeds if feed.misses < MISSED_DEADLINES and not feed.spectating]

    def _thinking(self, feeds: list[Feed]) -> list[Feed]:
        return [feed for feed in feeds if feed.answered < self._match.game.tick]

    def _step(self, now: float) -> None:
        self._match.advance(self._match.step)
        self._show(now)

    def _show(self, now: float) -> None:
        self._match.show(self._match.feeds)
        self._shown_at = now
        self._set_alarm(self._awaited())

    def _set_alarm(self, awaited: list[Feed]) -> None:
        self.wake_at = self._shown_at + (self._deadline if awaited else self._match.step / self._match.spec.tick_rate)


class Ranked(Lockstep):
    """Each stream has its own deadline: the thinking time that it has left."""

    def changed(self, feed: Feed | None, now: float) -> None:
        if feed and feed.answered == self._match.game.tick and not feed.spectating:
            feed.allowance -= now - self._shown_at
            if feed.allowance < 0 and self._overdue:  # its answer overtook the alarm
                self._overdue([feed], now)
                return
            feed.allowance = min(feed.allowance + self._match.step / self._match.spec.tick_rate, ALLOWANCE_SECONDS)
        super().changed(feed, now)

    def advance(self, now: float) -> None:
        late = [feed for feed in self._thinking(self._awaited()) if now >= self._shown_at + feed.allowance]
        if late and self._overdue:
            self._overdue(late, now)

    def _set_alarm(self, awaited: list[Feed]) -> None:
        self.wake_at = self._shown_at + min((feed.allowance for feed in self._thinking(awaited)), default=math.inf)
