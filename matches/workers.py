"""Many matches at once, each in a worker process, on this machine or on a Ray cluster."""

import contextlib
import os
import subprocess
import sys
from collections import Counter, deque
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path
from typing import Protocol

from fusewire.agent_api.replay import Replay
from fusewire.agent_api.replay.files import create_file
from fusewire.agent_api.replay.slim import write_slim
from fusewire.agent_api.server import Room, RoomSettings
from fusewire.matches.entrants import Entrant
from fusewire.matches.job import Played, play_match
from fusewire.matches.processes import Launcher
from fusewire.protocol import FusewireError

# Not a multiprocessing pool: its workers import from the working folder, where a bot's files may shadow any module.
_WORKER = Entrant("a worker", (sys.executable, "-P", "-m", "fusewire.matches.workers"))

Attempt = Played | str  # or why there is no result


@dataclass(frozen=True)
class Fixture:
    settings: RoomSettings
    entrants: Sequence[Entrant]  # by team
    record: Path | None = None  # a scratch file, which each attempt replaces
    slim: bool = False  # keep no snapshots in it


class FixtureError(FusewireError):
    """The match at this place in the list has no result."""

    def __init__(self, number: int, problem: str) -> None:
        super().__init__(problem)
        self.number = number


class Pool(Protocol):
    def has_room(self) -> bool: ...

    def start(self, number: int, fixture: Fixture) -> None: ...

    def next_finished(self) -> tuple[int, Attempt]: ...


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def play_all(
    fixtures: Sequence[Fixture], workers: int | None, ray: str | None = None
) -> Generator[tuple[int, Played], None, None]:
    """Each match's place in the list and its result, as they finish. The first failure, or closing this, ends all."""
    with contextlib.closing(attempt_all(fixtures, workers, ray, tries=1)) as attempts:
        for number, result in attempts:
            if isinstance(result, str):
                raise FixtureError(number, result)
            yield number, result


def attempt_all(
    fixtures: Sequence[Fixture], workers: int | None, ray: str | None, tries: int
) -> Generator[tuple[int, Attempt], None, None]:
    """Every attempt, as it finishes. A match with no result is played again, `tries` times in all."""
    waiting, tried, playing = deque(range(len(fixtures))), Counter[int](), 0
    with _pool(fixtures, workers, ray) as pool:
        finished: list[tuple[int, Attempt]] = []
        while True:
            while waiting and (pool.has_room() or not playing):
                number = waiting.popleft()
                pool.start(number, fixtures[number])
                playing += 1
            yield from finished  # only now, so that no worker idles while the caller deals with it
            if not playing:
                return
            number, result = pool.next_finished()
            finished, playing = [(number, result)], playing - 1
            tried[number] += 1
            if isinstance(result, str) and tried[number] < tries:
                waiting.appendleft(number)


def attempt(fixture: Fixture) -> Attempt:
    """What every worker does, wherever it is."""
    record = fixture.record
    try:
        _compile(fixture.settings)  # or the bots would wait for it, and might be blamed
        played = play_match(fixture.settings, fixture.entrants, record=record, overwrite=True)
        if record and fixture.slim:
            with Replay(record) as whole:
                record.unlink()
                with create_file(record, overwrite=False) as file:
                    write_slim(whole, file)
    except (FusewireError, OSError) as error:
        return str(error)
    return played


def _compile(settings: RoomSettings) -> None:
    Room(settings, 0.0, halt=lambda *_: None)


@contextlib.contextmanager
def _pool(fixtures: Sequence[Fixture], workers: int | None, ray: str | None) -> Iterator[Pool]:
    if ray:
        from fusewire.matches.ray_workers import ray_pool

        with ray_pool(ray, workers) as pool:
            yield pool
    else:
        for settings in {each.settings.game: each.settings for each in fixtures}.values():
            _compile(settings)  # once, for the workers to find in the cache
        with Launcher() as launcher, contextlib.ExitStack() as pipes:
            yield _LocalPool(launcher, pipes, workers or usable_cores())


class _LocalPool:
    """Workers are launched as bots are, so none outlives its parent."""

    def __init__(self, launcher: Launcher, pipes: contextlib.ExitStack, size: int) -> None:
        self._launcher, self._pipes, self._size = launcher, pipes, size
        self._idle: list[Connection] = []
        self._busy: dict[Connection, int] = {}

    def has_room(self) -> bool:
        return len(self._busy) < self._size

    def start(self, number: int, fixture: Fixture) -> None:
        pipe = self._idle.pop() if self._idle else self._start_worker()
        self._busy[pipe] = number
        with contextlib.suppress(ConnectionError):  # it shows as the end of the pipe
            pipe.send(fixture)

    def next_finished(self) -> tuple[int, Attempt]:
        ready = wait(self._busy)
        pipe = next(each for each in self._busy if each in ready)
        number = self._busy.pop(pipe)
        try:
            result = pipe.recv()
        except (EOFError, ConnectionError):
            return number, "a worker process died: if memory is short, use fewer --workers"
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
