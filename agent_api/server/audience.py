"""Making one tick's snapshots for a set of feeds.

Each tick finds the processor's caches cold, where every different NumPy call costs as much as a kernel. So the
arrays are made once, and marks go in and out of them as bytes.
"""

from collections.abc import Sequence

import numpy as np

from fusewire.agent_api.server.feed import Feed, seat_array
from fusewire.codec.arrays import ArrayCodec
from fusewire.protocol import Game
from fusewire.protocol.game import SPECTATOR, Marks
from fusewire.protocol.rows import NONE


class Audience:
    def __init__(self, game: Game, codec: ArrayCodec, feeds: list[Feed]) -> None:
        self._game, self.feeds = game, feeds
        self.viewers = [viewer for feed in feeds for viewer in feed.viewers]
        seats, rows = seat_array(self.viewers), np.zeros(len(self.viewers), codec.snapshot_dtype)
        self._mark_bytes = memoryview(bytearray(2 * sum(len(feed.sent) for feed in feeds)))  # sent, then acknowledged
        self._last_command = rows["last_command"]
        self._view_arguments, self._encode = (seats, *self._as_marks(self._mark_bytes), rows), codec.encoder(rows)

    def marks(self) -> tuple[Marks, Marks]:
        """Those that the latest snapshots were made from."""
        return self._as_marks(self._marks_before)

    def show(self, tick: int, last_command: Sequence[int]) -> list[bytes]:
        """Send each feed its frame. Returns every viewer's snapshot."""
        feeds, marks = self.feeds, self._mark_bytes
        marks[:] = self._marks_before = b"".join([feed.sent for feed in feeds] + [feed.acknowledged for feed in feeds])
        self._game.view(*self._view_arguments)
        self._last_command[:] = [NONE if viewer == SPECTATOR else last_command[viewer] for viewer in self.viewers]
        snapshots, first, at = self._encode(), 0, 0
        for feed in feeds:
            last, end = first + len(feed.viewers), at + len(feed.sent)
            feed.send(tick, snapshots[first:last], marks[at:end].tobytes())
            first, at = last, end
        return snapshots

    def _as_marks(self, data: bytes | memoryview) -> tuple[Marks, Marks]:
        marks = np.frombuffer(data, np.int64)
        marks = marks.reshape(2, len(self.viewers), len(marks) // 2 // len(self.viewers))
        return marks[0], marks[1]
