"""The runner plays a client's jobs. Whenever it is stopped, each job is unplayed, in the outbox, or accepted."""

import contextlib
import re
import shutil
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Protocol

from fusewire.agent_api.replay import Replay
from fusewire.agent_api.server import RoomSettings
from fusewire.files.documents import checked
from fusewire.ladder.jobs.installation import InstalledBot, installed_bots
from fusewire.ladder.jobs.results import ingest
from fusewire.ladder.jobs.scheduler import JobRequest, issue
from fusewire.ladder.jobs.verification import game_for, scores_of
from fusewire.ladder.repository import Ladder
from fusewire.ladder.storage.disk import PRIVATE, flush, locked, private_folder, read_if_there, write_safely
from fusewire.ladder.storage.documents import OPERATOR
from fusewire.ladder.storage.records import JOB_ID, LEGS, Assignment, Job, JobVerdict, Submission, job_number, sha256
from fusewire.matches.workers.pool import attempt_all
from fusewire.matches.workers.tasks import MatchTask, TaskFailure
from fusewire.protocol import FusewireError
from fusewire.protocol.game import find_game
from fusewire.protocol.session import Forfeit

MAX_LOGS = 1_000


class Coordinator(Protocol):
    """A coordinator issues jobs and takes their results. It is a ladder in this folder, or one behind a server."""

    def issue(self, request: JobRequest) -> Assignment: ...

    def ingest(self, results: Iterable[Submission]) -> Iterator[JobVerdict]: ...


@dataclass(frozen=True)
class LocalCoordinator:
    ladder: Ladder
    client: str = OPERATOR

    def issue(self, request: JobRequest) -> Assignment:
        return issue(self.ladder, self.client, request)

    def ingest(self, results: Iterable[Submission]) -> Iterator[JobVerdict]:
        return ingest(self.ladder, self.client, results)


@dataclass(frozen=True)
class JobFinished:
    job: Job
    scores: list[int]
    forfeits: Sequence[Forfeit]
    logs: Mapping[int, Path]  # by team, for those that printed anything
    notes: Sequence[str]


@dataclass(frozen=True)
class JobVoided:
    """The host, the server or a worker failed, so the attempt counts for nobody."""

    job: Job
    cause: str
    is_last: bool


Progress = Assignment | JobFinished | JobVoided | JobVerdict


class Outbox:
    """The outbox keeps each result as a slim replay until it has a verdict, so that no job is played twice."""

    def __init__(self, root: Path) -> None:
        private = root / PRIVATE
        self._folder, self.refused, self._accepted = private / "outbox", private / "refused", private / "accepted"
        self._logs = private / "logs"

    def jobs(self) -> list[str]:
        return sorted((path.stem for path in self._folder.glob("*.fwr")), key=job_number)

    def without_receipts(self, jobs: Iterable[Job]) -> list[Job]:
        """Leave out the jobs that were accepted, since a file of jobs may be run a second time."""
        accepted = set((read_if_there(self._accepted) or b"").splitlines())
        return [job for job in jobs if _mark(job.id, job.seed_sha256) not in accepted]

    def take_in(self, job: str, replay: Path) -> Submission:
        self._folder.mkdir(exist_ok=True)
        flush(replay)
        replay.replace(self._folder / f"{job}.fwr")
        flush(self._folder)
        return next(self.results([job]))

    def keep_logs(self, job: str, logs: Sequence[bytes]) -> dict[int, Path]:
        """Save each team's output, and delete the oldest logs. A full disk costs the logs, and never the result."""
        kept = {}
        with contextlib.suppress(OSError):
            for team, log in enumerate(logs):
                if log:
                    write_safely(path := self._logs / f"{job}-team{team}.log", log, 0o600)
                    kept[team] = path
            for old in sorted(self._logs.glob("*.log"), key=lambda path: path.stat().st_mtime_ns)[:-MAX_LOGS]:
                old.unlink()
        return kept

    def results(self, jobs: Iterable[str]) -> Iterator[Submission]:
        for job in jobs:
            with Replay(self._folder / f"{job}.fwr") as replay:
                scores = scores_of(replay.check_whole(), find_game(replay.opening.game))
            yield Submission(job, scores, replay.path.read_bytes())

    def settle(self, verdict: JobVerdict) -> bool:
        """Drop the result that a verdict is about, or move it aside if refused. Return whether it was here."""
        path = self._folder / f"{verdict.job}.fwr"
        data = read_if_there(path) if re.fullmatch(JOB_ID, verdict.job) else None  # it may be about a whole batch
        if data is None or sha256(data) != verdict.replay:
            return False
        if verdict.fact:
            with Replay(path) as replay, self._accepted.open("ab") as file:
                file.write(_mark(verdict.job, sha256(replay.opening.seed)) + b"\n")
            path.unlink()
        else:
            self.refused.mkdir(exist_ok=True)
            path.replace(self.refused / f"{verdict.job}-{verdict.replay[:12]}.fwr")
        return True


def _mark(job: str, seed_sha256: str) -> bytes:
    """Return a job's line in the list of accepted ones. It has the seed, since other ladders use the same numbers."""
    return f"{job} {seed_sha256[:16]}".encode()


def run(
    root: Path, coordinator: Coordinator, request: JobRequest, workers: int | None = None, ray: str | None = None
) -> Iterator[Progress]:
    with _only_run(root):
        outbox, bots = Outbox(root), installed_bots(root)
        # A fact gives away its seed, so a result waits while the other leg of its pair may still have to be played.
        waiting = outbox.jobs()
        legs = Counter(map(_pair_of, waiting))
        yield from deliver(outbox, coordinator, [job for job in waiting if legs[_pair_of(job)] == len(LEGS)])
        assignment = coordinator.issue(replace(request, installed=bots.keys()))
        unplayed = {job.id for job in assignment.jobs}.difference(outbox.jobs())

        def deliver_whole_pairs() -> Iterator[JobVerdict]:
            open_pairs = {*map(_pair_of, unplayed)}
            return deliver(outbox, coordinator, [job for job in outbox.jobs() if _pair_of(job) not in open_pairs])

        yield from deliver_whole_pairs()
        yield assignment
        with contextlib.closing(_play(root, assignment, unplayed, bots, workers, ray)) as playing:
            for event in playing:
                yield event
                if isinstance(event, JobFinished):
                    unplayed.remove(event.job.id)
                    yield from deliver_whole_pairs()


def run_assignment(
    root: Path, assignment: Assignment, workers: int | None = None, ray: str | None = None
) -> Iterator[Progress]:
    """Play a file of jobs with no ladder in reach. The results wait in the outbox."""
    with _only_run(root):
        yield assignment
        outbox = Outbox(root)
        unplayed = {job.id for job in outbox.without_receipts(assignment.jobs)}.difference(outbox.jobs())
        yield from _play(root, assignment, unplayed, installed_bots(root), workers, ray)


def deliver(outbox: Outbox, coordinator: Coordinator, jobs: Sequence[str]) -> Iterator[JobVerdict]:
    for verdict in coordinator.ingest(outbox.results(jobs)) if jobs else ():
        outbox.settle(verdict)
        yield verdict


def _pair_of(job: str) -> int:
    return job_number(job) // len(LEGS)


def _only_run(root: Path) -> contextlib.AbstractContextManager[int]:
    return locked(private_folder(root) / "running", if_busy="another `ladder run` is using this folder: let it finish")


def _play(
    root: Path,
    assignment: Assignment,
    unplayed: set[str],
    bots: dict[str, InstalledBot],
    workers: int | None,
    ray: str | None,
) -> Generator[JobFinished | JobVoided, None, None]:
    outbox, scratch = Outbox(root), private_folder(root).absolute() / "playing"
    jobs = [job for job in assignment.jobs if job.id in unplayed]
    shutil.rmtree(scratch, ignore_errors=True)  # what a killed run left
    scratch.mkdir(exist_ok=True)
    folder = Path(mkdtemp(dir=scratch))  # its workers may not quite have gone
    tasks = [_task(job, assignment, bots, folder / job.id) for job in jobs]
    if not tasks:
        return
    with contextlib.closing(attempt_all(tasks, workers, ray)) as attempts:
        for number, result, is_last in attempts:
            job = jobs[number]
            if isinstance(result, TaskFailure):
                yield JobVoided(job, result.cause, is_last)
            else:
                scores = outbox.take_in(job.id, folder / job.id).scores
                yield JobFinished(job, scores, result.forfeits, outbox.keep_logs(job.id, result.logs), result.notes)


def _task(job: Job, assignment: Assignment, bots: dict[str, InstalledBot], record: Path) -> MatchTask:
    if missing := [bot for bot in job.bots if bot not in bots]:
        raise FusewireError(f"job {job.id} needs {missing[0]!r}: get its files, and run `fusewire ladder install`")
    rules, spec = job.rules, game_for(job.rules)
    room = {"ranked": True, "game": rules.game, "seats": rules.seats, "rounds": rules.rounds}
    room |= {"map_text": job.map and assignment.maps[job.map], "seed": int(assignment.seeds[job.seed_sha256])}
    return MatchTask(checked(RoomSettings, room), [bots[bot].entrant(spec) for bot in job.bots], record, slim=True)
