"""Checking a replay by playing its commands again, and comparing all that it stored."""

from collections import defaultdict

import numpy as np

from fusewire.agent_api.replay.container import ReplayError
from fusewire.agent_api.replay.content import Chunk, Closing, Opening
from fusewire.agent_api.replay.reader import Replay
from fusewire.agent_api.server.match import state_digest
from fusewire.codec.arrays import array_codec_for
from fusewire.protocol import FusewireError, Game, GameSpec, MatchSettings
from fusewire.protocol.game import SPECTATOR, find_game
from fusewire.protocol.hosting import new_game
from fusewire.protocol.session import MAX_STEP

View = tuple[int, bytes, bytes]  # a viewer, its snapshot and its marks


def verify(replay: Replay) -> Closing:
    """Raises ReplayError unless the file is whole, and is a decided match that these rules play the same."""
    with replay.naming_errors():
        closing = replay.check_whole()
        again = _Again(replay)
        for chunk in replay.chunks():
            again.play(chunk)
        again.compare_end(closing)
    return closing


def _same_rules(replay: Replay) -> GameSpec:
    opening = replay.opening
    spec = find_game(opening.game)
    versions = {
        "behaviour": (opening.behaviour_version, spec.behaviour_version),
        "layout": (replay.schema.layout_version, spec.schema.layout_version),
    }
    for name, (stored, own) in versions.items():
        if stored != own:
            problem = f"it was played under {spec.key}'s {name} version {stored}, and this release has {own}"
            raise ReplayError(f"{problem}. It still opens; to verify it, use the release that recorded it")
    return spec


def start_again(replay: Replay) -> Game:
    """The replay's match at its first tick."""
    opening, spec = replay.opening, _same_rules(replay)
    settings = MatchSettings(opening.seats, opening.map, opening.rounds, frozenset(opening.motor_seats))
    try:
        return new_game(spec, settings, int(opening.seed))
    except (FusewireError, ValueError) as error:
        raise ReplayError(f"its settings are not legal: {error}") from None


def _decided_by_forfeit(opening: Opening, closing: Closing) -> bool:
    teams, gone = set(opening.teams), {forfeit.team for forfeit in closing.forfeits}
    if len(gone) != len(closing.forfeits) or not gone <= (teams if opening.ranked else set()):
        raise ReplayError("its forfeits are not those of its teams in a ranked room")
    return bool(gone) and len(teams - gone) <= 1


class _Again:
    def __init__(self, replay: Replay) -> None:
        self._replay, self._opening, self._game = replay, replay.opening, start_again(replay)
        schema = find_game(replay.opening.game).schema
        self._seats, self._size, self._now = replay.opening.seats, schema.command.size, array_codec_for(schema)
        self._marks = self._game.marks(np.array([SPECTATOR])).shape[1]

    def play(self, chunk: Chunk) -> None:
        views: dict[int, list[View]] = defaultdict(list)
        for viewer, shown in chunk.viewers.items():
            for tick, snapshot, marks in zip(shown.ticks, shown.snapshots, shown.marks, strict=True):
                if not SPECTATOR <= viewer < self._seats or len(marks) != self._marks * 2 * 8:
                    raise self._differs(tick, "a stored view is malformed")
                views[tick].append((viewer, snapshot, marks))
        hashes = dict(chunk.hashes)
        self._compare(views, hashes)
        for tick, ticks, commands in chunk.steps:
            follows = tick == self._game.tick and 1 <= ticks <= MAX_STEP and not self._game.finished
            if not follows or len(commands) != self._seats * self._size:
                raise self._differs(self._game.tick, "the stored commands do not follow on")
            each = [commands[start : start + self._size] for start in range(0, len(commands), self._size)]
            self._game.step(self._now.decode_commands(each), ticks)
            if not self._opening.realtime and ticks != self._opening.step and not self._game.finished:
                raise self._differs(tick, f"a step of {ticks} ticks, in a room that steps by {self._opening.step}")
            self._compare(views, hashes)
        if views or hashes:
            raise self._differs(min([*views, *hashes]), "the commands never reach this stored tick")

    def compare_end(self, closing: Closing) -> None:
        game, outcome = self._game, self._game.outcome()
        found = (game.tick, state_digest(self._game).hex(), game.finished, list(outcome.score), dict(outcome.details))
        stored = (closing.ticks, closing.state_hash, closing.finished, closing.score, closing.details)
        if found != stored or [list(group) for group in outcome.placements] != closing.placements:
            raise self._differs(game.tick, "the result is not the stored one")
        if not _decided_by_forfeit(self._opening, closing) and not closing.finished:
            raise ReplayError(f"it is incomplete: the match was stopped at tick {closing.ticks}. Up to there it holds")

    def _compare(self, views: dict[int, list[View]], hashes: dict[int, bytes]) -> None:
        tick = self._game.tick
        if tick in views:
            self._compare_views(views.pop(tick))
        if tick in hashes and hashes.pop(tick) != state_digest(self._game):
            raise self._differs(tick, "the state's hash is not the stored one")

    def _compare_views(self, views: list[View]) -> None:
        viewers, stored, marks = zip(*views, strict=True)
        sent, acknowledged = np.frombuffer(b"".join(marks), "<i8").reshape(len(views), 2, -1).swapaxes(0, 1)
        rows, then = np.zeros(len(views), self._now.snapshot_dtype), array_codec_for(self._replay.schema)
        self._game.view(
            np.array(viewers, np.int64), sent.astype(np.int64, "C"), acknowledged.astype(np.int64, "C"), rows
        )
        rows["last_command"] = then.decode(stored)["last_command"]  # the room's doing, not the game's
        made = self._now.encode(rows)
        if then is not self._now:  # this release may send blocks that the recording one did not have
            made = then.encode(then.decode(made))
        for viewer, before, now in zip(viewers, stored, made, strict=True):
            if before != now:
                who = "the spectator" if viewer == SPECTATOR else f"seat {viewer}"
                raise self._differs(self._game.tick, f"what {who} sees is not the stored snapshot")

    def _differs(self, tick: int, how: str) -> ReplayError:
        return ReplayError(f"it first differs at tick {tick}: {how}")
