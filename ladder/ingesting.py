"""Judging results, each alone. A receipt is given only once the replay is on disk and the fact is committed."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from fusewire.agent_api.replay.slim import batched
from fusewire.ladder.checking import confirm
from fusewire.ladder.disk import read_if_there, write_safely
from fusewire.ladder.records import Fact, Job, Result, Verdict, job_number, sha256
from fusewire.ladder.repository import Ladder
from fusewire.ladder.state import State
from fusewire.ladder.table import read_facts
from fusewire.protocol import FusewireError

RESULTS_A_COMMIT = 20  # bounds the replays in memory, and how long other writers wait


def ingest(ladder: Ladder, client: str, results: Iterable[Result | Verdict]) -> Iterator[Verdict]:
    """A verdict for each, in order. Those that could not even be read come as verdicts already."""
    for batch in batched(results, RESULTS_A_COMMIT):
        written = ladder.write(_Judge(ladder, client, batch).judge_all)
        yield from (replace(verdict, commit=written.commit) if verdict.fact else verdict for verdict in written.value)


class _Judge:
    def __init__(self, ladder: Ladder, client: str, batch: Sequence[Result | Verdict]) -> None:
        self._ladder, self._client, self._batch = ladder, client, batch
        self._confirmed: dict[tuple[int, str], tuple[str, list[bool]]] = {}  # in case another writer overtakes

    def judge_all(self, state: State) -> list[Verdict]:
        state.check_client(self._client)
        self._state, self._open = state, {job.id: job for job in state.jobs.unreturned}
        self._new: dict[str, tuple[str, Fact]] = {}  # by job, with their names
        earlier = [self._earlier(each.job) for each in self._batch]
        verdicts = [
            each if isinstance(each, Verdict) else self._judge(each, earlier[place] or self._new.get(each.job))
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

    def _judge(self, result: Result, earlier: tuple[str, Fact] | None) -> Verdict:
        replay = sha256(result.replay)
        try:
            name, fact = earlier or self._accept(result, replay)
            if (fact.client, fact.scores, fact.replay) != (self._client, result.scores, replay):
                raise FusewireError("this job has a different result already, which stands")
        except FusewireError as error:
            return Verdict.refusing(result, str(error))
        # On a retry too: the first try may have reached another copy of the ladder.
        if read_if_there(path := self._ladder.replay_path(replay)) != result.replay:
            write_safely(path, result.replay, alone=True)
        return Verdict(result.job, replay, fact=name)

    def _accept(self, result: Result, replay: str) -> tuple[str, Fact]:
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

    def _confirm(self, job: Job, result: Result) -> tuple[str, list[bool]]:
        key = id(result), job.seed_sha256
        if key not in self._confirmed:
            self._confirmed[key] = confirm(result.replay, job.rules, job.seed_sha256, job.map, result.scores)
        return self._confirmed[key]
