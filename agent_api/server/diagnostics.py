"""What a server tells its operator: each room's statistics, a game's tracebacks, and the log."""

import json
import logging
import queue
import threading
import traceback
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import entry_points
from itertools import accumulate
from types import TracebackType

_BUCKET_SECONDS = 0.00025
_BUCKETS = 400
MAX_WAITING_LINES = 10_000
_STANDARD_ERROR = 2
_FLUSH_SECONDS = 1.0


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
        """Return the seconds within which this share of real-time ticks began, rounded up to a quarter millisecond."""
        running = list(accumulate(self._lateness))
        bucket = bisect_left(running, share * running[-1])
        return (
            self.worst_lateness if bucket == _BUCKETS - 1 else min((bucket + 1) * _BUCKET_SECONDS, self.worst_lateness)
        )


def game_frames(error: BaseException) -> TracebackType | None:
    """Return the traceback from the first frame in a game that another package installed, if there is one."""
    packages = {entry.module.partition(".")[0] for entry in entry_points(group="fusewire.games")} - {"fusewire"}
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__", "").partition(".")[0] not in packages:
        frames = frames.tb_next
    return frames


def format_error(error: BaseException) -> str:
    """Format a traceback. A game's author is shown their own frames, without ours above them."""
    return "".join(traceback.format_exception(type(error), error, game_frames(error) or error.__traceback__)).rstrip()


class _Lines(logging.Handler):
    """This handler queues a JSON line for a thread to write, so that a blocked reader stalls no room."""

    def __init__(self) -> None:
        super().__init__()
        self.waiting: queue.Queue[bytes | None] = queue.Queue()
        self._dropped = 0

    def emit(self, record: logging.LogRecord) -> None:
        if self.waiting.qsize() >= MAX_WAITING_LINES:
            self._dropped += 1
            return
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        line = {"time": time, "level": record.levelname.lower(), "event": record.getMessage()}
        line |= getattr(record, "facts", {})
        if record.exc_info and record.exc_info[1]:
            line["traceback"] = format_error(record.exc_info[1])
        dropped, self._dropped = {"lines_dropped": self._dropped} if self._dropped else {}, 0
        self.waiting.put(f"{json.dumps({**line, **dropped})}\n".encode())

    def write_all(self) -> None:
        # Not through sys.stderr, whose lock a blocked write would hold against the interpreter's exit.
        with suppress(OSError), open(_STANDARD_ERROR, "wb", closefd=False) as out:
            while line := self.waiting.get():
                out.write(line)
                out.flush()


@contextmanager
def structured_logs() -> Iterator[None]:
    handler, log = _Lines(), logging.getLogger("fusewire")
    writer = threading.Thread(target=handler.write_all, name="log writer", daemon=True)
    writer.start()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        handler.waiting.put(None)
        writer.join(_FLUSH_SECONDS)
