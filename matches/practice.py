"""A room's practice bots, as processes that join over loopback like any other client."""

import logging
import os
from concurrent.futures import Executor
from contextlib import suppress
from subprocess import DEVNULL

from fusewire.agent_api.server.claims import Claim
from fusewire.matches.entrants import Entrant
from fusewire.matches.processes import Launcher, Process
from fusewire.protocol import FusewireError

log = logging.getLogger("fusewire.server")
_NICENESS = 5  # the server's ticks come first


class LaunchedPracticeBots:
    """`worker` has one thread, which keeps launches in order and off the tick loop."""

    def __init__(self, entrant: Entrant, address: str, room: str, launcher: Launcher, worker: Executor) -> None:
        self._entrant, self._address, self._room, self._launcher, self._worker = (
            entrant,
            address,
            room,
            launcher,
            worker,
        )
        self._processes: dict[Claim, Process] = {}

    def summon(self, claim: Claim) -> None:
        self._worker.submit(self._launch, claim)

    def dismiss(self, claim: Claim) -> None:
        self._worker.submit(self._kill, claim)

    def _launch(self, claim: Claim) -> None:
        told = {"server": self._address, "room": self._room, "token": claim.token, "seats": str(len(claim.seats))}
        try:
            self._processes[claim] = process = self._launcher.launch(
                self._entrant, told, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL
            )
        except FusewireError as error:
            log.error("practice bot failed", extra={"facts": {"room": self._room, "why": str(error)}})
            return
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, _NICENESS)

    def _kill(self, claim: Claim) -> None:
        if process := self._processes.pop(claim, None):
            self._launcher.kill(process)
