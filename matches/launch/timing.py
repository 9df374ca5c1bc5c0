"""Timing bots fairly: how long they take to answer, and how much of that was a wait for a core or a stalled machine."""

import math
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from fusewire.agent_api.server import HostedMatch, Watcher
from fusewire.agent_api.server.feeds import Broadcast
from fusewire.matches.launch.guardian import PROC, read, stat_fields, threads_of

_CGROUPS = Path("/sys/fs/cgroup")
_PROCESSOR_TIMES = slice(11, 15)  # among `stat_fields`: its own and its ended children's, in user and kernel mode
_HAS_SCHEDSTAT = bool(read(PROC / "self/schedstat"))


def usable_cores() -> int:
    """Count the cores that this process may run on, within any quota such as a container's."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    own = Path(read(PROC / "self/cgroup").decode().rpartition("0::/")[2].strip())
    quotas = [read(_CGROUPS / group / "cpu.max").split() for group in (own, *own.parents)]
    quotas.append([read(_CGROUPS / f"cpu/cpu.cfs_{name}_us").strip() for name in ("quota", "period")])  # version 1
    return max(min([cores, *(int(each[0]) // int(each[1]) for each in quotas if each and each[0].isdigit())]), 1)


class StallDetector:
    """Adds up the time for which this process stood still, as on a suspended machine."""

    SECONDS = 3.0  # a stall this long may break a connection, or pass a time limit of a bot's own
    AFTERMATH_SECONDS = 5.0
    _GAP_SECONDS = 0.1  # longer than any between the looks of a process that is running

    def __init__(self) -> None:
        self._looked_at, self._total, self._long_ended = time.monotonic(), 0.0, -math.inf

    def total(self) -> float:
        """Return the seconds so far. A stall is a gap between two calls, so call it often."""
        now = time.monotonic()
        gap, self._looked_at = now - self._looked_at, now
        if gap > self._GAP_SECONDS:
            self._total += gap
        if gap > self.SECONDS:
            self._long_ended = now
        return self._total

    def may_explain_a_failure(self) -> bool:
        self.total()
        return time.monotonic() - self._long_ended < self.AFTERMATH_SECONDS


@dataclass(frozen=True)
class Usage:
    """The seconds that some processes' threads spent on a core, and waiting for one."""

    ran: float
    waited: float


class UsageMeter:
    """This reads from Linux how long some processes have run, and waited for a core."""

    def __init__(self) -> None:
        self._threads: dict[str, tuple[int, int]] = {}
        self._ticks = 0

    def take(self, pids: Iterable[int]) -> Usage:
        """Return the usage since the last call."""
        earlier, self._threads, ticks, ran, waited = self._threads, {}, 0, 0.0, 0.0
        for pid in pids:
            ticks += sum(map(int, stat_fields(pid)[_PROCESSOR_TIMES]))
            for thread in threads_of(pid):
                if figures := read(thread / "schedstat").split():
                    now = self._threads[thread.name] = int(figures[0]), int(figures[1])
                    before = earlier.get(thread.name, (0, 0))
                    ran, waited = ran + max(now[0] - before[0], 0) / 1e9, waited + max(now[1] - before[1], 0) / 1e9
        # Threads and children that came and went unseen are taken to have waited in the same proportion.
        in_all, self._ticks = max((ticks - self._ticks) / os.sysconf("SC_CLK_TCK"), ran), ticks
        return Usage(in_all, waited * in_all / ran if ran else waited)


def withheld(seconds: float, bot: Usage, server: Usage) -> float:
    """Return the part of these seconds in which a bot waited for a core or for the server, and did not run."""
    if not _HAS_SCHEDSTAT:  # macOS, where the load stands in for each thread's waits
        return seconds * (1 - 1 / max(os.getloadavg()[0] / usable_cores(), 1))
    # Without the upper limit, a bot with many threads would earn time from their waiting for each other.
    return max(min(bot.waited + server.waited + server.ran, seconds - bot.ran), 0.0)


@dataclass
class ResponseTimes:
    """An answer covers all the seats of one process, and its time includes the way there and back."""

    answers: int = 0
    seconds: float = 0.0
    longest: float = 0.0
    missed: int = 0  # answers that would have come too late for the next real-time tick


class ResponseTimer(Watcher):
    """It reads the times that feeds keep anyway, so rooms without one pay nothing."""

    def __init__(self, stalled: Callable[[], float]) -> None:
        self.by_team = defaultdict[int, ResponseTimes](ResponseTimes)
        self._stalled, self._shown_at, self._stalled_before = stalled, 0.0, 0.0

    def showed(self, match: HostedMatch, broadcast: Broadcast, snapshots: Sequence[bytes]) -> None:
        self._shown_at, self._stalled_before = time.monotonic(), self._stalled()

    def stepped(self, match: HostedMatch, commands: Sequence[bytes], ticks: int) -> None:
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
