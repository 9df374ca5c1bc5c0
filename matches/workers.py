"""Many matches at once, each in a worker process. Workers are launched as bots are, so none outlives its parent."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path

from fusewire.agent_api.server import Room, RoomSettings
from fusewire.matches.entrants import Entrant
from fusewire.matches.job import Played, play_match
from fusewire.matches.processes import Launcher
from fusewire.protocol import FusewireError

# Not a multiprocessing pool: its workers import from the working folder, where a bot's files may shadow any module.
_WORKER = Entrant("a worker", (sys.executable, "-P", "-m", "fusewire.matches.workers"))


@dataclass(frozen=True)
class Fixture:
    settings: RoomSettings
    entrants: Sequence[Entrant]  # by team
    record: Path | None = None


class FixtureError(FusewireError):
    """The match at this place in the list has no result."""

    def __init__(self, number: int, problem: str) -> None:
        super().__init__(problem)
        self.number = number


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def play_all(fixtures: Sequence[Fixture], workers: int) -> Generator[tuple[int, Played], None, None]:
    """Each match's place in the list and its result, as they finish. The first failure, or closing this, ends all."""
    Room(fixtures[0].settings, 0.0)  # compiles the kernels once, for the workers to find in the cache
    with Launcher() as launcher, contextlib.ExitStack() as pipes:
        idle = [pipes.enter_context(_start_worker(launcher)) for _ in fixtures[:workers]]
        waiting, busy = list(reversed(range(len(fixtures)))), dict[Connection, int]()
        while waiting or busy:
            try:
                while waiting and idle:
                    pipe, number = idle.pop(), waiting.pop()
                    pipe.send(fixtures[number])
                    busy[pipe] = number
                ready = wait(busy)
                pipe, number = next(each for each in busy.items() if each[0] in ready)
                result = pipe.recv()
            except (EOFError, ConnectionError):
                result = "a worker process died: if memory is short, use fewer --workers"
            if isinstance(result, str):
                raise FixtureError(number, result)
            del busy[pipe]
            idle.append(pipe)
            yield number, result


def _start_worker(launcher: Launcher) -> Connection:
    ours, theirs = Pipe()
    with theirs:
        launcher.launch(_WORKER, {"pipe": str(theirs.fileno())}, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()])
    return ours


def _work(pipe: Connection) -> None:
    with contextlib.suppress(EOFError, ConnectionError):  # the parent has finished, or gone
        while True:
            fixture = pipe.recv()
            try:
                pipe.send(play_match(fixture.settings, fixture.entrants, record=fixture.record))
            except FusewireError as error:
                pipe.send(str(error))


if __name__ == "__main__":
    _work(Connection(int(os.environ["FUSEWIRE_PIPE"])))
