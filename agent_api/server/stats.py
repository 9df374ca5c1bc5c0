"""What an operator wants to know of a room's health."""

from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import accumulate

_BUCKET_SECONDS = 0.00025
_BUCKETS = 400


@dataclass
class Stats:
    """Counted since the room opened, in memory that does not grow."""

    snapshots: int = 0
    snapshot_bytes: int = 0
    skipped: int = 0  # snapshots
    missed_deadlines: int = 0
    worst_lateness: float = 0.0
    _lateness: list[int] = field(default_factory=lambda: [0] * _BUCKETS)

    def tick_was_late(self, seconds: float) -> None:
        self._lateness[min(int(seconds / _BUCKET_SECONDS), _BUCKETS - 1)] += 1
        self.worst_lateness = max(self.worst_lateness, seconds)

    def lateness(self, share: float) -> float:
        """The seconds within which this share of real-time ticks began, rounded up to a quarter millisecond."""
        running = list(accumulate(self._lateness))
        bucket = bisect_left(running, share * running[-1])
        return (
            self.worst_lateness if bucket == _BUCKETS - 1 else min((bucket + 1) * _BUCKET_SECONDS, self.worst_lateness)
        )
