"""A server that runs until it is told to stop, with the practice bots that fill its rooms."""

import asyncio
import gc
import logging
import os
import resource
import signal
import time
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from typing import Annotated

import uvloop
from pydantic import BaseModel, ConfigDict, Field

from fusewire.agent_api.channels import DEFAULT_PORT, is_loopback
from fusewire.agent_api.replay.recorder import Archive, Recorder
from fusewire.agent_api.replay.writer import wait_for_writers
from fusewire.agent_api.server import Access, Host, Room, RoomSettings, Server, auth
from fusewire.agent_api.server.diagnostics import structured_logs
from fusewire.agent_api.server.members import Claim
from fusewire.agent_api.server.services import RoomService, add_discovery
from fusewire.files.documents import read_document
from fusewire.matches.entrants import Entrant, find_entrant
from fusewire.matches.launch.processes import Launcher, Process, ended_at_once_by_ctrl_c
from fusewire.protocol import FusewireError
from fusewire.protocol.game import find_game

log = logging.getLogger("fusewire.server")
_NICENESS = 5  # the server's ticks come first
log = logging.getLogger("fusewire.server")
LOOPBACK = "127.0.0.1"
_REPLAY_CLOSING_SECONDS = 10.0
_OPEN_FILES = 10_240  # a connection for every stream, with room to spare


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

    def launch(self, claim: Claim) -> None:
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


class ServerSettings(BaseModel):
    """These are the settings of a server, as its flags or file give them."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    host: Annotated[str, Field(pattern=r"^[A-Za-z0-9.:_-]+$")] = LOOPBACK
    port: Annotated[int, Field(ge=0, le=65535)] = DEFAULT_PORT
    keys: Path | None = None
    tls: bool = False  # on loopback too; any other host always has it
    record: Path | None = None
    record_limit_mb: Annotated[int, Field(ge=1)] = 10_000
    rooms: list[RoomSettings] = []


def read_server_settings(path: Path) -> ServerSettings:
    """Read a server's file. Paths start from its folder, and rooms stay open unless they say `keep = false`."""
    settings = read_document(path, ServerSettings)
    rooms = []
    for room in settings.rooms:
        beside = room.map and (path.parent / room.map).is_file()
        changes = {"keep": room.keep or "keep" not in room.model_fields_set}
        rooms.append(
            room.model_copy(update={**changes, "map": str(path.parent / room.map)} if beside and room.map else changes)
        )
    folders = {name: path.parent / folder for name in ("keys", "record") if (folder := getattr(settings, name))}
    return settings.model_copy(update={**folders, "rooms": rooms})


def run_server(settings: ServerSettings, on_listening: Callable[[str], None]) -> None:
    """Serve until SIGINT or SIGTERM."""
    secure = settings.tls or not is_loopback(settings.host)
    if secure and not settings.keys:
        where = "--tls" if settings.tls else f"{settings.host} is not loopback, so it"
        raise FusewireError(f"{where} needs TLS keys and tokens: run `fusewire keys FOLDER`, then add --keys FOLDER")
    if reserved := [room.name for room in settings.rooms if room.reserved]:
        raise FusewireError(
            f"room {reserved[0]} is reserved: open it with `fusewire rooms create`, which shows its tokens"
        )
    with suppress(ValueError, OSError):
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(_OPEN_FILES, hard % 2**63)), hard))
    with structured_logs(), Launcher() as launcher, ThreadPoolExecutor(1) as worker:
        uvloop.run(_Serving(settings, launcher, worker).run(secure, on_listening))


class _Serving:
    def __init__(self, settings: ServerSettings, launcher: Launcher, worker: Executor) -> None:
        self._settings, self._launcher, self._worker = settings, launcher, worker
        self._archive = settings.record and Archive(settings.record, settings.record_limit_mb * 1_000_000)

    async def run(self, secure: bool, on_listening: Callable[[str], None]) -> None:
        settings = self._settings
        tokens = auth.load_tokens(settings.keys) if settings.keys else {}
        server = Server(Host(Access(tokens, guests=not secure)))
        certificate = auth.load_certificate(settings.keys) if secure and settings.keys else None
        address = server.listen(settings.host, settings.port, certificate)
        # Practice bots have tokens, and no need of TLS.
        self._inside = server.listen(LOOPBACK, 0) if secure else address
        with ended_at_once_by_ctrl_c():
            for room in settings.rooms:
                server.host.add(self._make_room(room))
        RoomService(server, self._make_room)
        health = await add_discovery(server)
        stop = asyncio.Event()
        for each in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(each, stop.set)
        gc.freeze()  # or each full collection would walk all of Numba, and make ticks late
        await server.start()
        log.info("listening", extra={"facts": {"address": address, "tls": secure}})
        on_listening(address)
        await stop.wait()
        await health.enter_graceful_shutdown()
        await server.stop()
        wait_for_writers(_REPLAY_CLOSING_SECONDS)
        log.info("stopped")

    def _make_room(self, settings: RoomSettings) -> Room:
        name, archive = settings.name, self._archive

        def failed(why: str) -> None:
            log.error("replay failed", extra={"facts": {"room": name, "why": why}})

        watchers = [Recorder(settings, lambda: archive.open_file(name), failed)] if archive else []
        bot = find_entrant("reference", find_game(settings.game))
        practice = LaunchedPracticeBots(bot, self._inside, name, self._launcher, self._worker)
        return Room(settings, time.monotonic(), watchers=watchers, practice=practice)
