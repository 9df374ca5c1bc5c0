"""Watching the launched bots of one match: their logs, and what became of each process."""

import asyncio
import os
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from fusewire.agent_api.server.room import Fault, FaultKind
from fusewire.matches import runner
from fusewire.matches.entrants import Entrant
from fusewire.matches.launch.processes import Process, how_it_ended
from fusewire.matches.launch.timing import UsageMeter

LAST_WORDS_SECONDS = 2.0  # for a failing bot to finish its traceback
POLL_SECONDS = 0.05
MAX_LOG_BYTES = 200_000
_STACK_SECONDS = 0.3
_PIPE_BYTES = 65_536
_RUNNER_EXITS = {  # what happened, and where the runner has said more
    runner.FAILED_TO_LOAD: ("failed to load", "see above"),
    runner.RAISED: ("raised an exception", "see its traceback above"),
    runner.STOPPED: ("stopped", "see its message above"),
}


@dataclass(eq=False)
class BotProcess:
    """This is one launched process, with its seats and the time that the host has cost it."""

    entrant: Entrant
    team: int
    seats: Sequence[int]
    token: str
    process: Process
    meter: UsageMeter = field(default_factory=UsageMeter)
    waited: float = 0.0  # seconds in all, for a core, the server or the reader of its prints
    credited: float = 0.0  # seconds of waits and stalls that the room has been told of
    joined: bool = False

    @property
    def ended(self) -> bool:
        return self.process.poll() is not None

    @property
    def is_python(self) -> bool:
        return runner.__name__ in self.entrant.command

    @property
    def title(self) -> str:
        seat = f", seat {self.seats[0]}" if self.entrant.process_per_seat else ""
        return f"{self.entrant.name} (team {self.team}{seat})"

    @property
    def see_above(self) -> str:
        return f": {self._runner_exit[1]}" if self._runner_exit else ""

    async def fate(self, fault: Fault) -> str:
        """Say what became of the bot. The room saw only a stream, and if the process ends now, its exit says more."""
        if fault.kind in (FaultKind.GONE, FaultKind.REFUSED):
            await soon(lambda: self.ended, LAST_WORDS_SECONDS)
        if fault.kind is not FaultKind.GONE or not self.ended:
            return fault.text
        return self.exit_in_words() + " before the match was over" * (
            self.process.returncode >= 0 and not self.see_above
        )

    def exit_in_words(self) -> str:
        return self._runner_exit[0] if self._runner_exit else how_it_ended(self.process.returncode)

    async def show_stack(self) -> None:
        if self.is_python:
            self.process.send_signal(runner.SHOW_STACK)
            await asyncio.sleep(_STACK_SECONDS)

    @property
    def _runner_exit(self) -> tuple[str, str] | None:
        return _RUNNER_EXITS.get(self.process.returncode) if self.is_python else None


class CappedLog:
    """A pipe that is always drained, so that printing cannot block or fail. It keeps the start and the end."""

    def __init__(self) -> None:
        reader, self.writer = os.pipe()
        self._kept, self._cut = bytearray(), 0
        self._thread = threading.Thread(target=self._drain, args=(reader,), name="bot log", daemon=True)
        self._thread.start()

    def close(self) -> bytes:
        """Return what was printed. Call it once its writers have been killed."""
        os.close(self.writer)
        self._thread.join(LAST_WORDS_SECONDS)
        kept, half = bytes(self._kept), MAX_LOG_BYTES // 2
        return kept[:half] + f"\n[{self._cut:,} bytes are left out]\n".encode() + kept[half:] if self._cut else kept

    def _drain(self, reader: int) -> None:
        while chunk := os.read(reader, _PIPE_BYTES):
            self._kept += chunk
            extra = max(len(self._kept) - MAX_LOG_BYTES, 0)
            del self._kept[MAX_LOG_BYTES // 2 : MAX_LOG_BYTES // 2 + extra]
            self._cut += extra
            time.sleep(0.001)  # so that a flood costs the server little
        os.close(reader)


async def soon(happened: Callable[[], bool], seconds: float) -> bool:
    give_up = time.monotonic() + seconds
    while not happened() and time.monotonic() < give_up:
        await asyncio.sleep(POLL_SECONDS)
    return happened()
