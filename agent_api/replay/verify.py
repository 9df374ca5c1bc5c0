"""A replay is verified by playing its commands again under its own rules, and comparing all that it stored."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

import msgspec
import numpy as np

from fusewire.agent_api.replay.format import Chunk, Closing, Opening, ReplayError
from fusewire.agent_api.replay.reader import Replay
from fusewire.agent_api.server.match import state_digest
from fusewire.codec.arrays import array_codec_for
from fusewire.protocol import FusewireError, GameSpec, MatchSettings
from fusewire.protocol.adapter import new_game
from fusewire.protocol.game import SPECTATOR, find_game
from fusewire.protocol.rows import Rows
from fusewire.protocol.session import MAX_STEP

_BATCH = 256  # snapshots that are compared at once
_MARK_PAIR_BYTES = 16


def verify(replay: Replay) -> Closing:
    """Raise ReplayError unless the file is whole, and holds a decided match that plays the same again.

    The result's state hash is the one that was just made. Only in format 1 can the stored one differ from it.
    """
    with replay.naming_errors():
        closing = replay.check_whole()
        verifier = _Verifier(replay)
        for chunk in replay.chunks():
            verifier.play(chunk)
        return verifier.compare_end(closing)


class Resimulation:
    """This plays a stored match again from its start, in this release's rows, which may have more blocks."""

    def __init__(self, replay: Replay) -> None:
        opening, spec = replay.opening, _game_of(replay)
        earlier = None if opening.behaviour_version == spec.behaviour_version else opening.behaviour_version
        settings = MatchSettings(opening.seats, opening.map, opening.rounds, frozenset(opening.motor_seats), earlier)
        try:
            self.game = new_game(spec, settings, int(opening.seed))
        except (FusewireError, ValueError) as error:
            raise ReplayError(f"its settings are not legal: {error}") from None
        self._installed, self.stored_codec = array_codec_for(spec.schema), array_codec_for(replay.schema)
        self._decode = self._installed.command_decoder(opening.seats)

    def step(self, commands: Sequence[bytes], ticks: int) -> None:
        self.game.step(self._decode(commands), ticks)

    def state_digest(self) -> bytes:
        return state_digest(self.game)

    def empty_rows(self, count: int) -> Rows:
        """Return rows for the game's `view` to fill."""
        return np.zeros(count, self._installed.snapshot_dtype)

    def encode(self, rows: Rows) -> list[bytes]:
        """Encode snapshots with the stored schema's layout version, and only the blocks that it knows."""
        stored = self.stored_codec.snapshot_dtype
        return self.stored_codec.encode(rows if rows.dtype == stored else rows[list(stored.names or ())].astype(stored))


def _game_of(replay: Replay) -> GameSpec:
    opening = replay.opening
    try:
        spec = find_game(opening.game)
    except FusewireError as error:
        raise ReplayError(f"it cannot be played again, since {error}") from None
    advice = "To play it again, use the release that recorded it"
    if not spec.can_simulate(opening.behaviour_version):
        rules = f"{spec.key}'s behaviour version {opening.behaviour_version}"
        raise ReplayError(f"it was played under {rules}, and this release has {spec.behaviour_version}. {advice}")
    if why := spec.schema.why_cannot_read(replay.schema):
        raise ReplayError(f"this release's {spec.key} does not have its layout: {why}. {advice}")
    return spec


def _differs(tick: int, how: str) -> ReplayError:
    return ReplayError(f"it first differs at tick {tick}: {how}")


def _decided_by_forfeit(opening: Opening, closing: Closing) -> bool:
    teams, gone = set(opening.teams), {forfeit.team for forfeit in closing.forfeits}
    if len(gone) != len(closing.forfeits) or not gone <= (teams if opening.ranked else set()):
        raise ReplayError("its forfeits are not those of its teams in a ranked room")
    return bool(gone) and len(teams - gone) <= 1


def _includes(found: Any, stored: Any) -> bool:
    """Say whether `found` has all of `stored`. A game may report more details than when the replay was stored."""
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
        self._observe(hashes)
        for tick, ticks, commands in chunk.steps:
            follows = tick == game.tick and 1 <= ticks <= MAX_STEP and not game.finished
            if not follows or len(commands) != self._opening.seats:
                raise _differs(game.tick, "the stored commands do not follow on")
            self._match.step(commands, ticks)
            if not self._opening.realtime and ticks != self._opening.step and not game.finished:
                raise _differs(tick, f"a step of {ticks} ticks, in a room that steps by {self._opening.step}")
            self._observe(hashes)
        if unreached := [tick for tick in (self._views.next_tick, *hashes) if tick is not None]:
            raise _differs(min(unreached), "the commands never reach this stored tick")

    def _observe(self, hashes: dict[int, bytes]) -> None:
        tick = self._game.tick
        self._views.make(tick)
        if tick in hashes:
            self._compare_hash(hashes.pop(tick).hex())

    def _compare_hash(self, stored: str) -> None:
        if self._checks_hashes and stored != self._match.state_digest().hex():
            raise _differs(self._game.tick, "the state's hash is not the stored one")


class _StoredViews:
    """This makes a chunk's snapshots again as the game passes their ticks, and compares them in batches."""

    def __init__(self, match: Resimulation, seats: int) -> None:
        self._match, self._seats = match, seats
        self._rows, self._marks = match.empty_rows(_BATCH), match.game.marks(np.array([SPECTATOR])).shape[1]

    def load(self, chunk: Chunk) -> None:
        views: list[tuple[Any, ...]] = []
        for viewer, seen in chunk.viewers.items():
            views += zip(seen.ticks, [viewer] * len(seen.ticks), seen.snapshots, seen.marks, strict=True)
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
        """This is the tick of the first snapshot that has not been made yet."""
        return self._ticks[self._made] if self._made < len(self._ticks) else None

    def make(self, tick: int) -> None:
        """Make the snapshots of the game's present tick."""
        end = bisect_right(self._ticks, tick) if bisect_left(self._ticks, tick) == self._made else 0
        while self._made < end:
            if self._made - self._compared == _BATCH:
                self.compare()
            due = slice(self._made, min(end, self._compared + _BATCH))
            rows = self._rows[due.start - self._compared : due.stop - self._compared]
            self._match.game.view(self._viewers[due], self._sent[due], self._acknowledged[due], rows)
            self._made = due.stop

    def compare(self) -> None:
        """Compare the snapshots made so far with the stored ones."""
        first, self._compared = self._compared, self._made
        stored, rows = self._stored[first : self._made], self._rows[: self._made - first]
        # The room fills this in, and the game knows nothing of it.
        rows["last_command"] = self._match.stored_codec.decode(stored)["last_command"]
        made = self._match.encode(rows)
        if made != stored:
            wrong = first + next(index for index, each in enumerate(made) if each != stored[index])
            who = "the spectator" if self._viewers[wrong] == SPECTATOR else f"seat {self._viewers[wrong]}"
            raise _differs(self._ticks[wrong], f"what {who} sees is not the stored snapshot")
