"""Checking a replay by playing its commands again, and comparing all that it stored."""

from fusewire.agent_api.replay.container import ReplayError
from fusewire.agent_api.replay.content import Chunk, Closing, Opening
from fusewire.agent_api.replay.reader import Replay
from fusewire.agent_api.replay.stored_views import StoredViews, differs
from fusewire.agent_api.server.match import state_digest
from fusewire.codec.arrays import array_codec_for
from fusewire.protocol import FusewireError, Game, GameSpec, MatchSettings
from fusewire.protocol.game import find_game
from fusewire.protocol.hosting import new_game
from fusewire.protocol.session import MAX_STEP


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
        self._opening, self._game = replay.opening, start_again(replay)
        schema, seats = find_game(replay.opening.game).schema, replay.opening.seats
        self._decode = array_codec_for(schema).command_decoder(seats)
        self._checks_hashes = replay.has_value_hashes
        self._views = StoredViews(self._game, seats, array_codec_for(schema), array_codec_for(replay.schema))

    def play(self, chunk: Chunk) -> None:
        self._views.load(chunk)
        try:
            self._play(chunk)
        finally:
            self._views.compare()  # if one of these differs, it came before any other fault

    def _play(self, chunk: Chunk) -> None:
        game, hashes = self._game, dict(chunk.hashes)
        self._look(hashes)
        for tick, ticks, commands in chunk.steps:
            follows = tick == game.tick and 1 <= ticks <= MAX_STEP and not game.finished
            if not follows or len(commands) != self._opening.seats:
                raise differs(game.tick, "the stored commands do not follow on")
            game.step(self._decode(commands), ticks)
            if not self._opening.realtime and ticks != self._opening.step and not game.finished:
                raise differs(tick, f"a step of {ticks} ticks, in a room that steps by {self._opening.step}")
            self._look(hashes)
        if unreached := [tick for tick in (self._views.next_tick, *hashes) if tick is not None]:
            raise differs(min(unreached), "the commands never reach this stored tick")

    def _look(self, hashes: dict[int, bytes]) -> None:
        tick = self._game.tick
        self._views.make(tick)
        if tick in hashes and not self._has_hash(hashes.pop(tick).hex()):
            raise differs(tick, "the state's hash is not the stored one")

    def _has_hash(self, stored: str) -> bool:
        return not self._checks_hashes or stored == state_digest(self._game).hex()

    def compare_end(self, closing: Closing) -> None:
        game, outcome = self._game, self._game.outcome()
        found = (game.tick, game.finished, list(outcome.score), dict(outcome.details))
        stored = (closing.ticks, closing.finished, closing.score, closing.details)
        if found != stored or [list(group) for group in outcome.placements] != closing.placements:
            raise differs(game.tick, "the result is not the stored one")
        if not self._has_hash(closing.state_hash):
            raise differs(game.tick, "the state's hash is not the stored one")
        if not _decided_by_forfeit(self._opening, closing) and not closing.finished:
            raise ReplayError(f"it is incomplete: the match was stopped at tick {closing.ticks}. Up to there it holds")
