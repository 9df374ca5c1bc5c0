"""Playing two bots over many seeds. Each seed is a pair of matches, with the sides swapped."""

import contextlib
import itertools
import re
import shutil
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from fusewire.agent_api.server import RoomSettings
from fusewire.agent_api.server.settings import match_settings
from fusewire.files.documents import checked
from fusewire.files.output import create_file
from fusewire.matches.entrants import Entrant
from fusewire.matches.job import JobResult
from fusewire.matches.workers.pool import attempt_all
from fusewire.matches.workers.tasks import MatchTask, TaskFailure
from fusewire.protocol import FusewireError, GameSpec

MAX_PAIRS = 10_000  # on all maps together


@dataclass(frozen=True)
class Leg:
    """One match of a pair. Bot A plays as `team`, and bot B as the other."""

    settings: RoomSettings
    team: int

    @property
    def bots(self) -> tuple[int, int]:
        """This says which bot each team is, with 0 for A. Read the other way, it is each bot's team."""
        return self.team, 1 - self.team


@dataclass(frozen=True)
class LegResult:
    """This is how one leg ended, and where its replay was kept."""

    leg: Leg
    played: JobResult
    replay: Path | None

    @property
    def score(self) -> tuple[int, int]:
        """The score is A's rounds, then B's."""
        a, b = (self.played.outcome.score[team] for team in self.leg.bots)
        return a, b


class LegError(FusewireError):
    """This match has no result."""

    def __init__(self, leg: Leg, problem: str) -> None:
        super().__init__(problem)
        self.leg = leg


def duel_seats(spec: GameSpec, seats: int | None) -> int | None:
    """Return the seats that give each bot one team. None is the game's usual number."""
    if spec.teams == 2:
        return seats
    if spec.teams or seats not in (None, 2) or 2 not in spec.seat_range:
        raise FusewireError(f"compare needs two teams, or a free-for-all of 2 seats: rank {spec.key} bots on a ladder")
    return 2


def plan_legs(rules: RoomSettings, maps: Sequence[str | None], pairs: int, first_seed: int) -> list[Leg]:
    """Plan `pairs` on each different map, in turn. Each pair has its own seed, so they are independent."""
    names: dict[str | None, str | None] = {}  # by text, which is read once, in case the file changes meanwhile
    for name in maps:
        names.setdefault(match_settings(rules.model_copy(update={"map": name}))[1].map, name)
    if not 1 <= pairs * len(names) <= MAX_PAIRS:
        raise FusewireError(f"cannot play {pairs * len(names):,} pairs: set --pairs for 1 to {MAX_PAIRS:,} in all")
    return [
        Leg(checked(RoomSettings, rules.model_dump() | {"map": name, "map_text": text, "seed": seed}), team)
        for seed, (text, name) in enumerate(list(names.items()) * pairs, first_seed)
        for team in (0, 1)
    ]


def play_legs(
    legs: Sequence[Leg], bots: Sequence[Entrant], workers: int | None, losses: Path | None = None
) -> Generator[LegResult, None, None]:
    """Yield the results as they finish. The replays of the matches that A loses go to the folder `losses`."""
    if losses:
        with _writing_in(losses):
            losses.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=losses).close()  # so that a refusal comes before the work
    with TemporaryDirectory(prefix="fusewire-") if losses else contextlib.nullcontext() as scratch:
        tasks = [
            MatchTask(
                leg.settings, [bots[bot] for bot in leg.bots], Path(scratch, f"{number}.fwr") if scratch else None
            )
            for number, leg in enumerate(legs)
        ]
        with contextlib.closing(attempt_all(tasks, workers)) as attempts:
            for number, played, is_last in attempts:
                leg, kept = legs[number], None
                if isinstance(played, TaskFailure):
                    if is_last:
                        raise LegError(leg, played.cause)
                    continue
                if losses and (record := tasks[number].record):
                    if played.outcome.score[leg.team] < max(played.outcome.score):
                        where = played.outcome.details.get("map", leg.settings.game)
                        kept = _keep(record, losses, f"{where}-{played.seed}-team{leg.team}")
                    record.unlink()
                yield LegResult(leg, played, kept)


def _keep(record: Path, folder: Path, title: str) -> Path:
    """Copy a replay to the first name that is free."""
    stem = re.sub(r"[^A-Za-z0-9-]+", "_", title).lstrip("-")  # a map's name may hold anything
    with _writing_in(folder), record.open("rb") as source:
        for copy in itertools.count(1):
            path = folder / (f"{stem}.fwr" if copy == 1 else f"{stem}-{copy}.fwr")
            with contextlib.suppress(FileExistsError), create_file(path, overwrite=False) as file:
                shutil.copyfileobj(source, file)
                break
    return path


@contextlib.contextmanager
def _writing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FusewireError(f"cannot keep replays in {str(folder)!r} ({error.strerror}): name another folder") from None
