"""Results are judged here, one by one, whether they come directly or in a batch file.

A receipt is given only once the replay is on disk and the fact is committed. A batch file is a ZIP of slim replays,
with a list of them and the client's signature of that list.
"""

import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, BinaryIO

import msgspec
from msgspec.structs import replace

from fusewire.agent_api.replay import slim
from fusewire.ladder.jobs.clients import sign, signer_of
from fusewire.ladder.jobs.verification import confirm
from fusewire.ladder.repository import Ladder
from fusewire.ladder.state import LadderState
from fusewire.ladder.storage.disk import read_if_there, write_safely
from fusewire.ladder.storage.fact_table import read_facts
from fusewire.ladder.storage.records import (
    Fact,
    Job,
    JobId,
    JobVerdict,
    Sha256,
    Submission,
    Versioned,
    decode,
    encode,
    job_number,
    sha256,
)
from fusewire.protocol import FusewireError

RESULTS_A_COMMIT = 20  # bounds the replays in memory, and how long other writers wait
MAX_RESULTS = 20_000
_LIST, _SIGNATURE = "batch.json", "batch.sig"
_MAX_LIST_BYTES = 10_000_000
_UNREADABLE = (zipfile.BadZipFile, zlib.error, KeyError, EOFError, ValueError, RuntimeError, OSError)


def ingest(ladder: Ladder, client: str, results: Iterable[Submission | JobVerdict]) -> Iterator[JobVerdict]:
    """Yield a verdict for each result, in order. A result that could not be read is passed in as its refusal."""
    for batch in slim.batched(results, RESULTS_A_COMMIT):
        written = ladder.write(_Ingester(ladder, client, batch).judge_all)
        yield from (replace(verdict, commit=written.commit) if verdict.fact else verdict for verdict in written.value)


class _Ingester:
    def __init__(self, ladder: Ladder, client: str, batch: Sequence[Submission | JobVerdict]) -> None:
        self._ladder, self._client, self._batch = ladder, client, batch
        self._confirmed: dict[tuple[int, str], tuple[str, list[bool]]] = {}  # in case another writer overtakes

    def judge_all(self, state: LadderState) -> list[JobVerdict]:
        state.check_client(self._client)
        self._state, self._open = state, {job.id: job for job in state.jobs.unreturned}
        self._new: dict[str, tuple[str, Fact]] = {}  # by job, with their names
        earlier = [self._earlier(each.job) for each in self._batch]
        verdicts = [
            each if isinstance(each, JobVerdict) else self._judge(each, earlier[place] or self._new.get(each.job))
            for place, each in enumerate(self._batch)
        ]
        if self._new:
            state.table.add(self._new.values())
            state.put(replace(state.jobs, unreturned=[job for job in self._open.values() if job.id not in self._new]))
            state.message = f"Accept {', '.join(self._new)} from {self._client}"
        return verdicts

    def _earlier(self, job: str) -> tuple[str, Fact] | None:
        try:
            number = job_number(job)
        except FusewireError:
            return None
        path = self._state.table.path_for(number)
        return next(read_facts(self._ladder.root, [path])) if path else None

    def _judge(self, result: Submission, earlier: tuple[str, Fact] | None) -> JobVerdict:
        replay = sha256(result.replay)
        try:
            name, fact = earlier or self._accept(result, replay)
            if (fact.client, fact.scores, fact.replay) != (self._client, result.scores, replay):
                raise FusewireError("this job has a different result already, which stands")
        except FusewireError as error:
            return JobVerdict.refusing(result, str(error))
        # On a retry too: the first try may have reached another copy of the ladder.
        if read_if_there(path := self._ladder.replay_path(replay)) != result.replay:
            write_safely(path, result.replay, alone=True)
        return JobVerdict(result.job, replay, fact=name)

    def _accept(self, result: Submission, replay: str) -> tuple[str, Fact]:
        job = self._open.get(result.job)
        if not job or job.client != self._client:
            raise FusewireError(f"{self._client} has no such job: it was never issued, withdrawn, or is another's")
        seed, forfeited = self._confirm(job, result)
        fact = Fact(
            job=job.id,
            client=job.client,
            game_type=job.game_type,
            rules=job.rules,
            map=job.map,
            seed=seed,
            bots=job.bots,
            scores=result.scores,
            forfeited=forfeited,
            replay=replay,
            accepted=self._state.time,
        )
        self._new[job.id] = self._state.put_fact(fact), fact
        return self._new[job.id]

    def _confirm(self, job: Job, result: Submission) -> tuple[str, list[bool]]:
        key = id(result), job.seed_sha256
        if key not in self._confirmed:
            self._confirmed[key] = confirm(result.replay, job.rules, job.seed_sha256, job.map, result.scores)
        return self._confirmed[key]


class _ListedResult(msgspec.Struct):
    job: JobId
    scores: list[int]
    replay: Sha256


class _ResultList(Versioned, frozen=True, kw_only=True):
    results: Annotated[list[msgspec.Raw], msgspec.Meta(max_length=MAX_RESULTS)]  # each is read alone


def write_batch(file: BinaryIO, results: Iterable[Submission], token: str) -> None:
    entries = []
    with zipfile.ZipFile(file, "w") as archive:
        for result in results:
            entries.append(entry := _ListedResult(result.job, result.scores, sha256(result.replay)))
            archive.writestr(f"{entry.job}.fwr", result.replay)
        listing = encode(_ResultList(results=[msgspec.Raw(msgspec.json.encode(entry)) for entry in entries]))
        archive.writestr(_LIST, listing)
        archive.writestr(_SIGNATURE, sign(listing, token))


def ingest_file(ladder: Ladder, path: Path) -> Iterator[JobVerdict]:
    """Judge a batch file. An unreadable one gets a single refusal under its own name, so it holds up no other."""
    state = ladder.fetch_state()
    with ExitStack() as files:
        try:
            archive, listing, signature = _open(path, files)
            state.check_client(client := signer_of(state, listing, signature))
            entries = decode(listing, _ResultList, "its list").results
        except FusewireError as error:
            yield JobVerdict(repr(str(path)), "", reason=str(error))
            return
        yield from ingest(ladder, client, (_result(archive, place, raw) for place, raw in enumerate(entries, 1)))


def _open(path: Path, files: ExitStack) -> tuple[zipfile.ZipFile, bytes, bytes]:
    try:
        file = files.enter_context(path.open("rb"))
    except OSError as error:
        raise FusewireError(f"it cannot be read: {error.strerror}") from None
    try:
        archive = zipfile.ZipFile(file)
        return archive, _read(archive, _LIST, _MAX_LIST_BYTES), _read(archive, _SIGNATURE, _MAX_LIST_BYTES)
    except _UNREADABLE:
        raise FusewireError("it is not a whole batch: make one with `fusewire ladder submit --out`") from None


def _result(archive: zipfile.ZipFile, place: int, raw: msgspec.Raw) -> Submission | JobVerdict:
    try:
        entry = decode(bytes(raw), _ListedResult, "its entry")
    except FusewireError as error:
        return JobVerdict(f"#{place}", "", reason=str(error))
    try:
        replay = _read(archive, f"{entry.job}.fwr", slim.MAX_BYTES)
    except _UNREADABLE:
        replay = b""
    if sha256(replay) != entry.replay:
        # It names no replay, so the client keeps its own, which may be sound, and sends it again.
        return JobVerdict(entry.job, "", reason="its replay is missing, damaged or too large")
    return Submission(entry.job, entry.scores, replay)


def _read(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile  # the other methods unpack with no limit
    with archive.open(name) as member:
        return member.read(limit)
