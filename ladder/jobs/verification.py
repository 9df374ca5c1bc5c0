"""A claimed result is verified by playing its replay again, and comparing the settings and scores with the job's."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from fusewire.agent_api.replay import Replay, ReplayError
from fusewire.agent_api.replay.format import Closing, Opening
from fusewire.agent_api.replay.slim import check_size, is_slim
from fusewire.agent_api.replay.verify import verify
from fusewire.ladder.storage.records import Rules, sha256
from fusewire.protocol import FusewireError, GameSpec
from fusewire.protocol.errors import printable
from fusewire.protocol.game import find_game, installed_games
from fusewire.protocol.session import RANKED_RULES

_MAX_REASON = 300


def game_for(rules: Rules) -> GameSpec:
    """Find the game for a new match. It raises unless the rules ask for the game's newest behaviour version."""
    spec = find_game(rules.game)
    asked, newest = rules.behaviour_version, spec.behaviour_version
    if asked != newest:
        move = (
            f"the ladder's operator sets behaviour_version = {newest} in ladder.toml, "
            "which saves the old board and starts a new ranking"
        )
        raise FusewireError(
            f"this needs {spec.key}'s behaviour version {asked}, and this release has {newest}. "
            f"To go on, {move if asked < newest else 'upgrade Fusewire'}"
        )
    return spec


def missing_rules(rules: Rules) -> str | None:
    """Name what this release lacks to play a stored match again, or return None."""
    spec = installed_games().get(rules.game)
    if spec and spec.can_simulate(rules.behaviour_version):
        return None
    return f"{rules.game}'s behaviour version {rules.behaviour_version}"


def forfeited(closing: Closing) -> list[bool]:
    gone = {forfeit.team for forfeit in closing.forfeits}
    return [team in gone for team in range(len(closing.score))]


def scores_of(closing: Closing, spec: GameSpec) -> list[int]:
    """Return the game's scores, except that a team that forfeited scores 0 and loses to every team that did not."""
    if not closing.forfeits:
        return closing.score
    standing = [-1 if gone else score for score, gone in zip(closing.score, forfeited(closing), strict=True)]
    if spec.teams:
        return [0 if own < 0 else max(own, 1) for own in standing]
    return [sum(other < own for other in standing) for own in standing]


@contextmanager
def opened(data: bytes) -> Iterator[Replay]:
    """Open an untrusted slim replay. Whatever is wrong with it is raised as one short line."""
    with TemporaryDirectory(prefix="fusewire-") as scratch:
        path = Path(scratch, "replay")
        path.write_bytes(data)
        try:
            check_size(data)
            with Replay(path) as replay:
                yield replay
        except FusewireError as error:
            problem = error.problem if isinstance(error, ReplayError) else str(error)
            raise FusewireError(f"its replay fails: {printable(problem)[:_MAX_REASON]}") from None


def confirm(
    data: bytes, rules: Rules, seed_sha256: str, map_sha256: str | None, scores: list[int]
) -> tuple[str, list[bool]]:
    """Raise unless this is a ranked match with these settings and scores. Return its seed, and who forfeited.

    The scores come from playing the commands, and never from a state hash, which a client can compute for itself.
    So a replay gains nothing by being in format 1, whose hashes are not checked.
    """
    if needs := missing_rules(rules):
        raise FusewireError(f"it needs a release with {needs}")
    spec = find_game(rules.game)
    with opened(data) as replay:
        _check_settings(replay.opening, spec, rules, seed_sha256, map_sha256)
        if not is_slim(replay):
            raise FusewireError("it holds snapshots or debug bytes, which a ladder does not keep")
        closing = verify(replay)
    if (found := scores_of(closing, spec)) != scores:
        raise FusewireError(f"its replay gives the scores {found}, not {str(scores)[:60]}")
    return replay.opening.seed, forfeited(closing)


def _check_settings(opening: Opening, spec: GameSpec, rules: Rules, seed_sha256: str, map_sha256: str | None) -> None:
    seats = range(rules.seats)
    found_and_wanted = {
        "kind of room": (opening.ranked, True),
        "game": ((opening.game, opening.behaviour_version), (rules.game, rules.behaviour_version)),
        "seed": (sha256(opening.seed), seed_sha256),
        "map": (None if opening.map is None else sha256(opening.map), map_sha256),
        "seating": ((opening.seats, opening.teams), (rules.seats, [spec.team_of(each, rules.seats) for each in seats])),
        "number of rounds": (opening.rounds, rules.rounds),
        "clock": ((opening.realtime, opening.step), (RANKED_RULES["realtime"], RANKED_RULES["step"])),
        "motor model": (opening.motor_seats, [*seats]),
        "floor plan": (opening.layout, RANKED_RULES["layout"]),
    }
    for name, (found, wanted) in found_and_wanted.items():
        if found != wanted:
            raise FusewireError(f"its {name} is not the job's")
