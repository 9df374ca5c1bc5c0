"""Making a chunk's stored snapshots again as the game passes their ticks, and comparing them in batches."""

from bisect import bisect_left, bisect_right
from operator import itemgetter
from typing import Any

import numpy as np

from fusewire.agent_api.replay.container import ReplayError
from fusewire.agent_api.replay.content import Chunk
from fusewire.codec.arrays import ArrayCodec
from fusewire.protocol import Game
from fusewire.protocol.game import SPECTATOR

_BATCH = 256


def differs(tick: int, how: str) -> ReplayError:
    return ReplayError(f"it first differs at tick {tick}: {how}")


class StoredViews:
    """`now` is this release's codec, and `then` that of the replay's own schema."""

    def __init__(self, game: Game, seats: int, now: ArrayCodec, then: ArrayCodec) -> None:
        self._game, self._seats, self._now, self._then = game, seats, now, then
        self._rows, self._marks = np.zeros(_BATCH, now.snapshot_dtype), game.marks(np.array([SPECTATOR])).shape[1]

    def load(self, chunk: Chunk) -> None:
        views: list[tuple[Any, ...]] = []
        for viewer, shown in chunk.viewers.items():
            for tick, marks in zip(shown.ticks, shown.marks, strict=True):
                if not SPECTATOR <= viewer < self._seats or len(marks) != self._marks * 2 * 8:
                    raise differs(tick, "a stored view is malformed")
            views += zip(shown.ticks, [viewer] * len(shown.ticks), shown.snapshots, shown.marks, strict=True)
        views.sort(key=itemgetter(0))
        self._ticks, viewers, self._stored, all_marks = ([view[part] for view in views] for part in range(4))
        both = np.frombuffer(b"".join(all_marks), "<i8").reshape(len(views), 2, self._marks)
        self._viewers = np.array(viewers, np.int64)
        self._sent, self._acknowledged = (both[:, which].astype(np.int64, "C") for which in range(2))
        self._made = self._compared = 0

    @property
    def next_tick(self) -> int | None:
        """That of the first snapshot not yet made."""
        return self._ticks[self._made] if self._made < len(self._ticks) else None

    def make(self, tick: int) -> None:
        """Those of the game's present tick."""
        end = bisect_right(self._ticks, tick) if bisect_left(self._ticks, tick) == self._made else 0
        while self._made < end:
            if self._made - self._compared == _BATCH:
                self.compare()
            due = slice(self._made, min(end, self._compared + _BATCH))
            rows = self._rows[due.start - self._compared : due.stop - self._compared]
            self._game.view(self._viewers[due], self._sent[due], self._acknowledged[due], rows)
            self._made = due.stop

    def compare(self) -> None:
        """All that have been made."""
        first, self._compared = self._compared, self._made
        stored, rows = self._stored[first : self._made], self._rows[: self._made - first]
        rows["last_command"] = self._then.decode(stored)["last_command"]  # the room's doing, not the game's
        made = self._now.encode(rows)
        if self._then is not self._now:  # this release may send blocks that the recording one did not have
            made = self._then.encode(self._then.decode(made))
        if made != stored:
            wrong = first + next(index for index, each in enumerate(made) if each != stored[index])
            who = "the spectator" if self._viewers[wrong] == SPECTATOR else f"seat {self._viewers[wrong]}"
            raise differs(self._ticks[wrong], f"what {who} sees is not the stored snapshot")
