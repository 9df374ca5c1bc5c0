"""Results that have no verdict yet. Each is a slim replay named for its job, so that no job is played twice."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from fusewire.agent_api.replay import Replay
from fusewire.ladder.checking import scores_of
from fusewire.ladder.disk import PRIVATE, flush, read_if_there, write_safely
from fusewire.ladder.records import JOB_ID, Job, Result, Verdict, job_number, sha256
from fusewire.protocol.game import find_game

MAX_LOGS = 1_000


class Outbox:
    def __init__(self, root: Path) -> None:
        private = root / PRIVATE
        self._folder, self.refused, self._accepted = private / "outbox", private / "refused", private / "accepted"
        self._logs = private / "logs"

    def jobs(self) -> list[str]:
        return sorted((path.stem for path in self._folder.glob("*.fwr")), key=job_number)

    def without_receipts(self, jobs: Iterable[Job]) -> list[Job]:
        """A file of jobs may be run again after some of its results have had their receipts."""
        accepted = set((read_if_there(self._accepted) or b"").splitlines())
        return [job for job in jobs if _mark(job.id, job.seed_sha256) not in accepted]

    def take_in(self, job: str, replay: Path) -> Result:
        self._folder.mkdir(exist_ok=True)
        flush(replay)
        replay.replace(self._folder / f"{job}.fwr")
        flush(self._folder)
        return next(self.results([job]))

    def keep_logs(self, job: str, logs: Sequence[bytes]) -> dict[int, Path]:
        """Each team's that is not empty, in place of the oldest. A full disk costs the logs, and never the result."""
        kept = {}
        with contextlib.suppress(OSError):
            for team, log in enumerate(logs):
                if log:
                    write_safely(path := self._logs / f"{job}-team{team}.log", log, 0o600)
                    kept[team] = path
            for old in sorted(self._logs.glob("*.log"), key=lambda path: path.stat().st_mtime_ns)[:-MAX_LOGS]:
                old.unlink()
        return kept

    def results(self, jobs: Iterable[str]) -> Iterator[Result]:
        for job in jobs:
            with Replay(self._folder / f"{job}.fwr") as replay:
                scores = scores_of(replay.check_whole(), find_game(replay.opening.game))
            yield Result(job, scores, replay.path.read_bytes())

    def settle(self, verdict: Verdict) -> bool:
        """Let go of the result that this is about, if it is here. One that was refused is kept aside."""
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
    """With the seed, since another ladder has a job of the same number."""
    return f"{job} {seed_sha256[:16]}".encode()
