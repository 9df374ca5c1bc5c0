"""Playing a client's jobs. Whenever it is stopped, each job is still unplayed, in the outbox, or accepted."""

import contextlib
import shutil
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Protocol

from fusewire.agent_api.server import RoomSettings
from fusewire.files.documents import checked
from fusewire.ladder.checking import game_for
from fusewire.ladder.disk import locked, private_folder
from fusewire.ladder.documents import OPERATOR
from fusewire.ladder.ingesting import ingest
from fusewire.ladder.installing import Installed, installed_bots
from fusewire.ladder.issuing import Wish, issue
from fusewire.ladder.outbox import Outbox
from fusewire.ladder.records import LEGS, Job, Result, Sheet, Verdict, job_number
from fusewire.ladder.repository import Ladder
from fusewire.matches.workers.pool import attempt_all
from fusewire.matches.workers.tasks import MatchTask, TaskFailure
from fusewire.protocol import FusewireError
from fusewire.protocol.session import Forfeit


class Desk(Protocol):
    """Where jobs come from and results go."""

    def issue(self, wish: Wish) -> Sheet: ...

    def ingest(self, results: Iterable[Result]) -> Iterator[Verdict]: ...


@dataclass(frozen=True)
class LocalDesk:
    ladder: Ladder
    client: str = OPERATOR

    def issue(self, wish: Wish) -> Sheet:
        return issue(self.ladder, self.client, wish)

    def ingest(self, results: Iterable[Result]) -> Iterator[Verdict]:
        return ingest(self.ladder, self.client, results)


@dataclass(frozen=True)
class Finished:
    job: Job
    scores: list[int]
    forfeits: Sequence[Forfeit]
    logs: Mapping[int, Path]  # by team, for those that printed anything
    notes: Sequence[str]


@dataclass(frozen=True)
class Void:
    """The host, the server or a worker failed, so the attempt counts for nobody."""

    job: Job
    cause: str
    is_last: bool


News = Sheet | Finished | Void | Verdict


def run(root: Path, desk: Desk, wish: Wish, workers: int | None = None, ray: str | None = None) -> Iterator[News]:
    with _only_run(root):
        outbox, bots = Outbox(root), installed_bots(root)
        # A fact gives away its seed, so a result waits while the other leg of its pair may still have to be played.
        waiting = outbox.jobs()
        legs = Counter(map(_pair_of, waiting))
        yield from deliver(outbox, desk, [job for job in waiting if legs[_pair_of(job)] == len(LEGS)])
        sheet = desk.issue(replace(wish, installed=bots.keys()))
        unplayed = {job.id for job in sheet.jobs}.difference(outbox.jobs())

        def deliver_whole_pairs() -> Iterator[Verdict]:
            open_pairs = {*map(_pair_of, unplayed)}
            return deliver(outbox, desk, [job for job in outbox.jobs() if _pair_of(job) not in open_pairs])

        yield from deliver_whole_pairs()
        yield sheet
        with contextlib.closing(_play(root, sheet, unplayed, bots, workers, ray)) as playing:
            for news in playing:
                yield news
                if isinstance(news, Finished):
                    unplayed.remove(news.job.id)
                    yield from deliver_whole_pairs()


def run_sheet(root: Path, sheet: Sheet, workers: int | None = None, ray: str | None = None) -> Iterator[News]:
    """With no ladder in reach. The results wait in the outbox."""
    with _only_run(root):
        yield sheet
        outbox = Outbox(root)
        unplayed = {job.id for job in outbox.without_receipts(sheet.jobs)}.difference(outbox.jobs())
        yield from _play(root, sheet, unplayed, installed_bots(root), workers, ray)


def deliver(outbox: Outbox, desk: Desk, jobs: Sequence[str]) -> Iterator[Verdict]:
    for verdict in desk.ingest(outbox.results(jobs)) if jobs else ():
        outbox.settle(verdict)
        yield verdict


def _pair_of(job: str) -> int:
    return job_number(job) // len(LEGS)


def _only_run(root: Path) -> contextlib.AbstractContextManager[int]:
    return locked(private_folder(root) / "running", if_busy="another `ladder run` is using this folder: let it finish")


def _play(
    root: Path, sheet: Sheet, unplayed: set[str], bots: dict[str, Installed], workers: int | None, ray: str | None
) -> Generator[Finished | Void, None, None]:
    outbox, scratch = Outbox(root), private_folder(root).absolute() / "playing"
    jobs = [job for job in sheet.jobs if job.id in unplayed]
    shutil.rmtree(scratch, ignore_errors=True)  # what a killed run left
    scratch.mkdir(exist_ok=True)
    folder = Path(mkdtemp(dir=scratch))  # its workers may not quite have gone
    fixtures = [_fixture(job, sheet, bots, folder / job.id) for job in jobs]
    if not fixtures:
        return
    with contextlib.closing(attempt_all(fixtures, workers, ray)) as attempts:
        for number, result, is_last in attempts:
            job = jobs[number]
            if isinstance(result, TaskFailure):
                yield Void(job, result.cause, is_last)
            else:
                scores = outbox.take_in(job.id, folder / job.id).scores
                yield Finished(job, scores, result.forfeits, outbox.keep_logs(job.id, result.logs), result.notes)


def _fixture(job: Job, sheet: Sheet, bots: dict[str, Installed], record: Path) -> MatchTask:
    if missing := [bot for bot in job.bots if bot not in bots]:
        raise FusewireError(f"job {job.id} needs {missing[0]!r}: get its files, and run `fusewire ladder install`")
    rules, spec = job.rules, game_for(job.rules)
    room = {"ranked": True, "game": rules.game, "seats": rules.seats, "rounds": rules.rounds}
    room |= {"map_text": job.map and sheet.maps[job.map], "seed": int(sheet.seeds[job.seed_sha256])}
    return MatchTask(checked(RoomSettings, room), [bots[bot].entrant(spec) for bot in job.bots], record, slim=True)
