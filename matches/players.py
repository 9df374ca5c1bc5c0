"""The launched bots of one match, and how to word what became of one."""

import asyncio
import signal
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fusewire.agent_api.server.room import OVERDRAWN, REFUSED, SILENT
from fusewire.matches import runner
from fusewire.matches.entrants import Entrant
from fusewire.matches.processes import Process

LAST_WORDS_SECONDS = 2.0  # for a failing bot to finish its traceback, or a ranked one to exit
POLL_SECONDS = 0.05
_STACK_SECONDS = 0.3


@dataclass(eq=False)
class Player:
    entrant: Entrant
    team: int
    seats: Sequence[int]
    token: str
    process: Process

    @property
    def ended(self) -> bool:
        return self.process.poll() is not None

    @property
    def is_python(self) -> bool:
        return runner.__name__ in self.entrant.command

    async def fate(self, why: str) -> str:
        """The room saw only a stream. If the process ends now, its exit says more."""
        if why.startswith((SILENT, OVERDRAWN)) or not await soon(lambda: self.ended, LAST_WORDS_SECONDS):
            return why
        return why if why.startswith(REFUSED) else self._how_it_ended()

    async def show_stack(self) -> None:
        if self.is_python:
            self.process.send_signal(runner.SHOW_STACK)
            await asyncio.sleep(_STACK_SECONDS)

    def _how_it_ended(self) -> str:
        code = self.process.returncode
        explained = {
            runner.FAILED_TO_LOAD: "failed to load",
            runner.RAISED: "raised an exception",
            runner.STOPPED: "stopped",
        }
        if code < 0:
            return f"was killed by signal {-code} ({signal.strsignal(-code)})"
        return (explained.get(code) if self.is_python else None) or f"exited with code {code} before the match was over"


async def soon(happened: Callable[[], bool], seconds: float) -> bool:
    give_up = time.monotonic() + seconds
    while not happened() and time.monotonic() < give_up:
        await asyncio.sleep(POLL_SECONDS)
    return happened()
