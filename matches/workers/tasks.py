"""One match as a task, which a worker on any machine can attempt."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from fusewire.agent_api.replay import Replay
from fusewire.agent_api.replay.slim import write_slim
from fusewire.agent_api.server import Room, RoomSettings
from fusewire.agent_api.server.diagnostics import format_error, game_frames
from fusewire.files.output import create_file
from fusewire.matches.entrants import Entrant
from fusewire.matches.job import BotFailedError, JobResult, play_match
from fusewire.protocol import FusewireError


@dataclass(frozen=True)
class MatchTask:
    """A task is all that a worker needs to play one match."""

    settings: RoomSettings
    entrants: Sequence[Entrant]  # by team
    record: Path | None = None  # a scratch file, which each attempt replaces
    slim: bool = False  # keep no snapshots in it


@dataclass(frozen=True)
class TaskFailure:
    """This says why an attempt gave no result."""

    cause: str
    retryable: bool = True  # the host failed, and not a bot or the game, so another attempt may succeed


Attempt = JobResult | TaskFailure


class Pool(Protocol):
    """Somewhere to play matches. `cores` is what a match needs, which a fixed number of workers overrides."""

    def has_room(self, cores: int) -> bool: ...

    def start(self, number: int, task: MatchTask, cores: int) -> None: ...

    def next_finished(self) -> tuple[int, Attempt]: ...


def attempt(task: MatchTask) -> Attempt:
    record = task.record
    try:
        compile_game(task.settings)  # or the bots would wait for it, and might be blamed
        played = play_match(task.settings, task.entrants, record=record, overwrite=True, sockets=True)
        if record and task.slim:
            with Replay(record) as whole, create_file(record, overwrite=True) as file:
                write_slim(whole, file)
    except Exception as error:
        if game_frames(error):
            return TaskFailure(f"the game's code raised an exception:\n{format_error(error)}\n", retryable=False)
        if not isinstance(error, FusewireError | OSError):
            raise
        return TaskFailure(str(error), retryable=not isinstance(error, BotFailedError))
    return played


def compile_game(settings: RoomSettings) -> None:
    Room(settings, 0.0, on_fault=lambda *_: None)
