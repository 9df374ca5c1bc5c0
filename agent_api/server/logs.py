"""The server's log: a JSON object a line, written by a thread so that a blocked reader stalls no room."""

import json
import logging
import queue
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from fusewire.agent_api.server.faults import format_error

MAX_WAITING_LINES = 10_000
_STANDARD_ERROR = 2
_FLUSH_SECONDS = 1.0


class _Lines(logging.Handler):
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
