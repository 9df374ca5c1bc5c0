"""Checking a replay by playing its commands again, and comparing all that it stored."""

from bisect import bisect_left, bisect_right
from operator import itemgetter
from typing import Any

import msgspec
import numpy as np

from fusewire.agent_api.replay.container import ReplayError
from fusewire.agent_api.replay.content import Chunk, Closing, Opening
from fusewire.agent_api.replay.reader import Replay
from fusewire.agent_api.replay.resimulation import Resimulation
from fusewire.protocol.game import SPECTATOR
from fusewire.protocol.session import MAX_STEP

_BATCH = 256  # snapshots that are compared at once
_MARK_PAIR_BYTES = 16


def verify(replay: Replay) -> Closing:
    """Raises ReplayError unless the file is whole, and is a decided match that its rules play the same again.

    The result's state hash is the one that was just made. Only in format 1 can the stored one differ from it.
    """
    with replay.naming_errors():
        closing = replay.check_whole()
        verifier = _Verifier(replay)
        for chunk in replay.chunks():
            verifier.play(chunk)
        return verifier.compare_end(closing)


def _differs(tick: int, how: str) -> ReplayError:
    return ReplayError(f"it first differs at tick {tick}: {how}")


def _decided_by_forfeit(opening: Opening, closing: Closing) -> bool:
    teams, gone = set(opening.teams), {forfeit.team for forfeit in closing.forfeits}
    if len(gone) != len(closing.forfeits) or not gone <= (teams if opening.ranked else set()):
        raise ReplayError("its forfeits are not those of its teams in a ranked room")
    return bool(gone) and len(teams - gone) <= 1


def _includes(found: Any, stored: Any) -> bool:
    """A game may report more details than it did when the replay was stored."""
    if isinstance(found, dict) and isinstance(stored, dict):
        return all(key in found and _includes(found[key], value) for key, value in stored.items())
    if isinstance(found, list | tuple) and isinstance(stored, list):
        return len(found) == len(stored) and all(map(_includes, found, stored))
    return bool(found == stored)


class _Verifier:
    def __init__(self, replay: Replay) -> None:
        self._opening, self._checks_hashes = replay.opening, replay.has_value_hashes
        self._match = Resimulation(replay)
        self._game, self._views = self._match.game, _StoredViews(self._match, replay.opening.seats)

    def play(self, chunk: Chunk) -> None:
        self._views.load(chunk)
        try:
            self._play(chunk)
        finally:
            self._views.compare()  # if one of these differs, it came before any other fault

    def compare_end(self, closing: Closing) -> Closing:
        game, outcome = self._game, self._game.outcome()
        found = (game.tick, game.finished, list(outcome.score), [list(group) for group in outcome.placements])
        stored = (closing.ticks, closing.finished, closing.score, closing.placements)
        if found != stored or not _includes(dict(outcome.details), closing.details):
            raise _differs(game.tick, "the result is not the stored one")
        self._compare_hash(closing.state_hash)
        if not _decided_by_forfeit(self._opening, closing) and not closing.finished:
            raise ReplayError(f"it is incomplete: the match was stopped at tick {closing.ticks}. Up to there it holds")
        return msgspec.structs.replace(closing, state_hash=self._match.state_digest().hex())

    def _play(self, chunk: Chunk) -> None:
        game, hashes = self._game, dict(chunk.hashes)
        self._look(hashes)
        for tick, ticks, commands in chunk.steps:
            follows = tick == game.tick and 1 <= ticks <= MAX_STEP and not game.finished
            if not follows or len(commands) != self._opening.seats:
                raise _differs(game.tick, "the stored commands do not follow on")
            self._match.step(commands, ticks)
            if not self._opening.realtime and ticks != self._opening.step and not game.finished:
                raise _differs(tick, f"a step of {ticks} ticks, in a room that steps by {self._opening.step}")
            self._look(hashes)
        if unreached := [tick for tick in (self._views.next_tick, *hashes) if tick is not None]:
            raise _differs(min(unreached), "the commands never reach this stored tick")

    def _look(self, hashes: dict[int, bytes]) -> None:
        tick = self._game.tick
        self._views.make(tick)
        if tick in hashes:
            self._compare_hash(hashes.pop(tick).hex())

    def _compare_hash(self, stored: str) -> None:
        if self._checks_hashes and stored != self._match.state_digest().hex():
            raise _differs(self._game.tick, "the state's hash is not the stored one")


class _StoredViews:
    """Makes a chunk's snapshots again as the game passes their ticks, and compares them in batches."""

    def __init__(self, match: Resimulation, seats: int) -> None:
        self._match, self._seats = match, seats
        self._rows, self._marks = match.empty_rows(_BATCH), match.game.marks(np.array([SPECTATOR])).shape[1]

    def load(self, chunk: Chunk) -> None:
        views: list[tuple[Any, ...]] = []
        for viewer, shown in chunk.viewers.items():
            views += zip(shown.ticks, [viewer] * len(shown.ticks), shown.snapshots, shown.marks, strict=True)
        views.sort(key=itemgetter(0))
        self._ticks, viewers, self._stored, all_marks = ([view[part] for view in views] for part in range(4))
        # A game may have gained marks since, for blocks that the replay does not have. Those stay at zero.
        width = min(len(all_marks[0]) // _MARK_PAIR_BYTES, self._marks) if views else 0
        for tick, viewer, _, marks in views:
            if not SPECTATOR <= viewer < self._seats or len(marks) != width * _MARK_PAIR_BYTES:
                raise _differs(tick, "a stored view is malformed")
        stored = np.frombuffer(b"".join(all_marks), "<i8").reshape(len(views), 2, width)
        self._sent, self._acknowledged = both = np.zeros((2, len(views), self._marks), np.int64)
        both[:, :, :width] = stored.swapaxes(0, 1)
        self._viewers = np.array(viewers, np.int64)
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
            self._match.game.view(self._viewers[due], self._sent[due], self._acknowledged[due], rows)
            self._made = due.stop

    def compare(self) -> None:
        """All that have been made."""
        first, self._compared = self._compared, self._made
        stored, rows = self._stored[first : self._made], self._rows[: self._made - first]
        # The room fills this in, and the game knows nothing of it.
        rows["last_command"] = self._match.stored_codec.decode(stored)["last_command"]
        made = self._match.encode(rows)
        if made != stored:
            wrong = first + next(index for index, each in enumerate(made) if each != stored[index])
            who = "the spectator" if self._viewers[wrong] == SPECTATOR else f"seat {self._viewers[wrong]}"
            raise _differs(self._ticks[wrong], f"what {who} sees is not the stored snapshot")
