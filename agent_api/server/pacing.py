"""When a match ticks: by the wall clock, or once everyone has answered. The time is always an argument."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from fusewire.agent_api.server.feeds import Feed
from fusewire.agent_api.server.match import HostedMatch
from fusewire.agent_api.server.settings import CATCH_UP_SECONDS
from fusewire.protocol.session import MISSED_DEADLINES

# Given a seat, the seconds since the last call that its bot lost for the host's reasons, such as a wait for a core.
TimeCredit = Callable[[int], float]


@dataclass(frozen=True)
class Referee:
    """A strict room's part in keeping time: it stops rather than play on without a bot."""

    overdue: Callable[[list[Feed], float], None]  # called with the feeds that are late, and the time
    credit: TimeCredit


class RealTime:
    """Waits for nobody. The deadline matters only if there is a referee to tell."""

    def __init__(self, match: HostedMatch, deadline: float, referee: Referee | None, now: float, offset: float) -> None:
        self._match, self._deadline, self._referee, self._offset = match, deadline, referee, offset
        self._period = 1 / match.spec.tick_rate
        self.wake_at = self._next_tick_at(now)
        for feed in match.feeds:
            feed.heard_at = now
        match.show(match.feeds)

    def advance(self, now: float) -> None:
        match = self._match
        if now < self.wake_at:
            return
        if self._referee and (silent := self._silent_bots(self._referee, now)):
            self._referee.overdue(silent, now)
            return
        # One tick a call, so that catching up leaves time to read the answers.
        match.stats.tick_was_late(now - self.wake_at)
        self.wake_at = self.wake_at + self._period if now - self.wake_at < CATCH_UP_SECONDS else self._next_tick_at(now)
        match.advance(1)
        if match.game.tick % match.step == 0 or match.game.finished:
            match.show(match.feeds)

    def _silent_bots(self, referee: Referee, now: float) -> list[Feed]:
        bots = [feed for feed in self._match.feeds if not (feed.spectating or feed.human)]
        for feed in bots:
            feed.heard_at = min(feed.heard_at + referee.credit(feed.viewers[0]), now)
        return [feed for feed in bots if now - feed.heard_at > self._deadline]

    def _next_tick_at(self, now: float) -> float:
        return (math.floor(now / self._period - self._offset) + 1 + self._offset) * self._period


class Lockstep:
    """Waits for every seat that keeps up. With none to wait for, it runs no faster than real time."""

    def __init__(self, match: HostedMatch, deadline: float, now: float) -> None:
        self._match, self._deadline = match, deadline
        self._step_seconds = match.step / match.spec.tick_rate
        self.wake_at = math.inf
        self._show(now)

    def changed(self, feed: Feed | None, now: float) -> None:
        """A feed has answered or arrived; or, with None, one may have gone."""
        if feed and feed.newest_sent < self._tick:
            feed.skipped = max(feed.skipped - 1, 0)  # it was counted as missing this frame, which it now gets
            self._match.show([feed])
        awaited = self._awaited()
        if (thinking := self._thinking(awaited)) or not awaited:
            self._set_alarm(thinking)
        else:
            self._step(now)

    def advance(self, now: float) -> None:
        if now < self.wake_at:
            return
        for feed in self._thinking(self._awaited()):
            feed.misses += 1
            self._match.stats.missed_deadlines += 1
        self._step(now)

    def _awaited(self) -> list[Feed]:
        return [feed for feed in self._match.feeds if feed.misses < MISSED_DEADLINES and not feed.spectating]

    def _thinking(self, feeds: list[Feed]) -> list[Feed]:
        return [feed for feed in feeds if feed.answered < self._tick]

    def _step(self, now: float) -> None:
        self._match.advance(self._match.step)
        self._show(now)

    def _show(self, now: float) -> None:
        self._tick, self._shown_at, awaited = self._match.game.tick, now, self._awaited()
        self._start_clocks(awaited)
        self._match.show(self._match.feeds)
        self._set_alarm(awaited)

    def _start_clocks(self, awaited: list[Feed]) -> None:
        """Here every feed has the same deadline, so there is nothing to do."""

    def _set_alarm(self, thinking: list[Feed]) -> None:
        self.wake_at = self._shown_at + (self._time_allowed(thinking) if thinking else self._step_seconds)

    def _time_allowed(self, thinking: list[Feed]) -> float:
        return self._deadline


class Strict(Lockstep):
    """Never plays a step without a seat. Each stream's allowance is the deadline, plus whatever it is credited."""

    def __init__(self, match: HostedMatch, deadline: float, referee: Referee, now: float) -> None:
        self._referee = referee
        super().__init__(match, deadline, now)

    def advance(self, now: float) -> None:
        if now < self.wake_at:
            return
        thinking = self._thinking(self._awaited())
        if not thinking:
            self._step(now)
        elif late := [feed for feed in thinking if now >= self._shown_at + self._credit(feed)]:
            self._referee.overdue(late, now)
        else:
            self._set_alarm(thinking)

    def _credit(self, feed: Feed) -> float:
        """Add the time that the host has cost it to its allowance, and return that."""
        feed.allowance += self._referee.credit(feed.viewers[0])
        return feed.allowance

    def _renewed(self, allowance: float) -> float:
        return self._deadline

    def _start_clocks(self, awaited: list[Feed]) -> None:
        for feed in awaited:
            feed.allowance = self._renewed(self._credit(feed))

    def _time_allowed(self, thinking: list[Feed]) -> float:
        return min([feed.allowance for feed in thinking])


class Ranked(Strict):
    """Each answer is taken from the allowance, and each step earns back its game time, up to the deadline."""

    def changed(self, feed: Feed | None, now: float) -> None:
        if feed and feed.answered == self._tick and not feed.spectating:
            feed.allowance -= now - self._shown_at
            if feed.allowance < 0 and self._credit(feed) < 0:  # its answer overtook the alarm
                self._referee.overdue([feed], now)
                return
        super().changed(feed, now)

    def _renewed(self, allowance: float) -> float:
        return min(allowance + self._step_seconds, self._deadline)
