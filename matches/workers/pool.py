"""Playing many matches at once, each in a worker process, on this machine or on a Ray cluster."""

import contextlib
import math
import os
import subprocess
import sys
from collections import Counter, deque
from collections.abc import Generator, Iterator, Sequence
from multiprocessing.connection import Connection, Pipe, wait

from fusewire.agent_api.server.settings import match_settings
from fusewire.matches.entrants import Entrant
from fusewire.matches.job import JobResult
from fusewire.matches.launch.processes import Launcher
from fusewire.matches.launch.timing import usable_cores
from fusewire.matches.workers.tasks import Attempt, MatchTask, Pool, TaskFailure, attempt, compile_game

# Not a multiprocessing pool: its workers import from the working folder, where a bot's files may shadow any module.
_WORKER = Entrant("a worker", (sys.executable, "-P", "-m", "fusewire.matches.workers.pool"))

TRIES = 3  # at a match, while the host keeps failing
QUICK_MEAN_SECONDS, QUICK_LONGEST_SECONDS = 0.002, 0.1  # for a bot's answers in one match


class CoreNeeds:
    """Decides how many cores a match gets.

    Each bot's process gets one, since a bot that thinks by the clock would play worse with less. A quick bot spends
    most of a match waiting for the server, so it gets half. Built-in bots start as quick, and others as slow.
    """

    def __init__(self) -> None:
        self._quick: dict[tuple[Entrant, str], bool] = {}  # by bot and game, as of its latest match

    def of(self, task: MatchTask) -> int:
        (spec, match), cores = match_settings(task.settings), 0.0
        for entrant, seats in zip(task.entrants, spec.seats_by_team(match.seats), strict=True):
            quick = self._quick.get((entrant, task.settings.game), entrant.built_in)
            cores += (len(seats) if entrant.process_per_seat else 1) * (0.5 if quick else 1)
        return math.ceil(cores)

    def learn(self, task: MatchTask, result: JobResult) -> None:
        for entrant, times in zip(task.entrants, result.thinking, strict=True):
            quick = times.seconds < QUICK_MEAN_SECONDS * times.answers and times.longest < QUICK_LONGEST_SECONDS
            self._quick[entrant, task.settings.game] = quick


def attempt_all(
    tasks: Sequence[MatchTask], workers: int | None, ray: str | None = None
) -> Generator[tuple[int, Attempt, bool], None, None]:
    """Yield each attempt as it finishes: its place in the list, its outcome, and whether it is the last try.

    With no number of `workers`, as many play at once as `CoreNeeds` allows. Closing this ends all the matches.
    """
    waiting, tried, playing = deque(range(len(tasks))), Counter[int](), 0
    needs = CoreNeeds()
    with _pool(tasks, workers, ray) as pool:
        finished: list[tuple[int, Attempt, bool]] = []
        while True:
            while waiting:
                cores = needs.of(task := tasks[waiting[0]])
                if playing and not pool.has_room(cores):
                    break
                pool.start(waiting.popleft(), task, cores)
                playing += 1
            yield from finished  # only now, so that no worker idles while the caller deals with it
            if not playing:
                return
            number, result = pool.next_finished()
            tried[number] += 1
            if isinstance(result, JobResult):
                needs.learn(tasks[number], result)
            if again := isinstance(result, TaskFailure) and result.retryable and tried[number] < TRIES:
                waiting.appendleft(number)
            finished, playing = [(number, result, not again)], playing - 1


@contextlib.contextmanager
def _pool(tasks: Sequence[MatchTask], workers: int | None, ray: str | None) -> Iterator[Pool]:
    if ray:
        from fusewire.matches.workers.ray_pool import ray_pool

        with ray_pool(ray, workers) as pool:
            yield pool
    else:
        for settings in {each.settings.game: each.settings for each in tasks}.values():
            compile_game(settings)  # once, for the workers to find in the cache
        with Launcher() as launcher, contextlib.ExitStack() as pipes:
            yield _LocalPool(launcher, pipes, workers)


class _LocalPool:
    """Workers are launched as bots are, so none outlives its parent."""

    def __init__(self, launcher: Launcher, pipes: contextlib.ExitStack, workers: int | None) -> None:
        self._launcher, self._pipes, self._workers = launcher, pipes, workers
        self._idle: list[Connection] = []
        self._busy: dict[Connection, tuple[int, int]] = {}  # each match's number and cores

    def has_room(self, cores: int) -> bool:
        if self._workers:
            return len(self._busy) < self._workers
        return sum(taken for _, taken in self._busy.values()) + cores <= usable_cores()

    def start(self, number: int, task: MatchTask, cores: int) -> None:
        pipe = self._idle.pop() if self._idle else self._start_worker()
        self._busy[pipe] = number, cores
        with contextlib.suppress(ConnectionError):  # it shows as the end of the pipe
            pipe.send(task)

    def next_finished(self) -> tuple[int, Attempt]:
        ready = wait(self._busy)
        pipe = next(each for each in self._busy if each in ready)
        number, _ = self._busy.pop(pipe)
        try:
            result = pipe.recv()
        except (EOFError, ConnectionError):
            return number, TaskFailure("a worker process died: if memory is short, use fewer --workers")
        self._idle.append(pipe)
        return number, result

    def _start_worker(self) -> Connection:
        ours, theirs = Pipe()
        with theirs:
            told = {"pipe": str(theirs.fileno())}
            self._launcher.launch(_WORKER, told, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()])
        return self._pipes.enter_context(ours)


def _work(pipe: Connection) -> None:
    with contextlib.suppress(EOFError, ConnectionError):  # the parent has finished, or gone
        while True:
            pipe.send(attempt(pipe.recv()))


if __name__ == "__main__":
    _work(Connection(int(os.environ["FUSEWIRE_PIPE"])))
