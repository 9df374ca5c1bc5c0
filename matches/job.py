"""One match between launched bots, over real sockets: the job behind `play`, `compare` and the ladder."""

import asyncio
import logging
import math
import os
import secrets
import select
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import uvloop

from fusewire.agent_api import Seating
from fusewire.agent_api.server import Access, Host, HostedMatch, Room, RoomSettings, Server, Watcher
from fusewire.agent_api.server.auth import Role, new_token
from fusewire.agent_api.server.members import Claim
from fusewire.agent_api.server.room import Fault, FaultKind, RoomPhase
from fusewire.agent_api.server.settings import bot_seats_by_team, match_settings
from fusewire.agent_api.streams import socket_name
from fusewire.matches.entrants import Entrant
from fusewire.matches.launch.processes import STANDARD_ERROR, Launcher, ended_at_once_by_ctrl_c
from fusewire.matches.launch.supervision import LAST_WORDS_SECONDS, POLL_SECONDS, BotProcess, CappedLog
from fusewire.matches.launch.timing import ResponseTimer, ResponseTimes, StallDetector, UsageMeter, withheld
from fusewire.protocol import ErrorCode, FusewireError, Outcome, SessionError, Stage
from fusewire.protocol.session import Forfeit

LOADING_DEADLINES = 3  # a bot gets this many deadlines to load, join and get ready
MIN_LOADING_SECONDS = 10.0
SAVING_SECONDS = 60.0  # for bots to save what they learnt, and exit
_METER_SECONDS = 0.125  # between measurements, for each process, since each takes about a millisecond
_SERVER_LOG = logging.getLogger("fusewire.server")

Visit = Callable[[Seating], AbstractAsyncContextManager[object]]


@dataclass(frozen=True)
class JobResult:
    """This is how a launched match ended, with its timings and whatever went wrong."""

    outcome: Outcome
    seed: int
    ticks: int
    state_hash: str
    seconds: float  # from the first frame to the last
    speed: float  # in multiples of real time
    thinking: Sequence[ResponseTimes]  # by team; it counts lockstep answers only
    forfeits: Sequence[Forfeit] = ()  # in a ranked room, which stops early once at most one team is left
    logs: Sequence[bytes] = ()  # by team, what it printed in a ranked room
    notes: Sequence[str] = ()  # what else went wrong for a bot, which does not change the result


class BotFailedError(FusewireError):
    """A bot raised, failed to load, hung or died, so the match has no result."""

    def __init__(self, team: int, problem: str) -> None:
        super().__init__(team, problem)
        self.team, self.problem = team, problem

    def __str__(self) -> str:
        return self.problem


class StalledError(FusewireError):
    """A bot failed just after the machine stood still, which may be why."""


def play_match(
    settings: RoomSettings,
    entrants: Sequence[Entrant],
    *,
    on_stage: Callable[[Stage], None] = lambda _: None,
    record: Path | None = None,
    overwrite: bool = False,
    watchers: Sequence[Watcher] = (),
    visit: Visit | None = None,
    sockets: bool = False,
) -> JobResult:
    """Play to the end with an entrant for each team. No command is ever made up for a seat in lockstep.

    A bot that fails raises BotFailedError, but in a ranked room it forfeits. `visit` is given the way in for each
    human seat or, if there is none, for a spectator. The match is played inside it, and starts once they are ready.
    With `sockets`, each bot also inherits a socket, which the Python SDK uses in place of gRPC because it costs less.
    """
    seed = secrets.randbits(128) if settings.seed is None else settings.seed
    strict = settings.model_copy(update={"seed": seed, "countdown": 0, "keep": True})
    logs = [CappedLog() for _ in entrants] if settings.ranked else []
    try:
        with Launcher() as launcher:
            job = _Job(strict, launcher, on_stage, logs)
            with job.recording(record, overwrite) if record else nullcontext(()) as recorders:
                played = uvloop.run(job.run(entrants, [*recorders, *watchers], visit, sockets))
    finally:
        printed = [log.close() for log in logs]
    return replace(played, logs=printed)


class _RoomFaults(logging.Handler):
    """The server logs an exception that ends a room. A job has only that room, so it raises it instead."""

    error: BaseException | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and not self.error:
            self.error = record.exc_info[1]


class _Job(Watcher):
    """A job serves one strict room, launches its bots, and watches them until it ends."""

    def __init__(
        self, settings: RoomSettings, launcher: Launcher, on_stage: Callable[[Stage], None], logs: Sequence[CappedLog]
    ) -> None:
        self._settings, self._launcher, self._on_stage, self._logs = settings, launcher, on_stage, logs
        self._players: list[BotProcess] = []
        self._stages, self._began = 0, 0.0
        self._by_seat: dict[int, BotProcess] = {}
        self._stall, self._meter, self._metered_at = StallDetector(), UsageMeter(), 0.0
        self._timer = ResponseTimer(lambda: self._stall.total())
        self._patience = (
            max(LOADING_DEADLINES * settings.deadline, MIN_LOADING_SECONDS) if settings.deadline else math.inf
        )
        self._faults, self._notes = _RoomFaults(), list[str]()
        self._over = asyncio.Event()
        self._played: JobResult | None = None
        self._failure: Exception | None = None
        self._failed: dict[BotProcess, Fault] = {}  # in the order that they failed

    @contextmanager
    def recording(self, path: Path, overwrite: bool) -> Iterator[Sequence[Watcher]]:
        """A replay that cannot be written stops the match, and fails the job even if the match is over."""
        from fusewire.agent_api.replay.recorder import Recorder, create_recording
        from fusewire.agent_api.replay.writer import wait_for_writers
        from fusewire.files.output import check_destination, check_suffix

        def failed(why: str) -> None:
            self._failure = FusewireError(f"cannot write the replay {str(path)!r}: {why}")

        check_suffix(path, "a replay", ".fwr")
        check_destination(path, overwrite=overwrite)
        recorder = Recorder(self._settings, lambda: create_recording(path, overwrite=overwrite), failed)
        try:
            yield [recorder]
        finally:
            wait_for_writers()
        if self._failure:
            raise self._failure

    async def run(
        self, entrants: Sequence[Entrant], watchers: Sequence[Watcher], visit: Visit | None, sockets: bool
    ) -> JobResult:
        settings = self._settings
        # A person who plays must have no way to see more than their seat.
        spectators = [new_token()] if visit and not settings.human_seats else []
        host = self._host = Host(Access(dict.fromkeys(spectators, Role.SPECTATOR), guests=False))
        # A debugger may stop a bot's every thread, and then it answers no pings.
        server = Server(host, keepalive=bool(settings.deadline))
        address = server.listen("127.0.0.1", 0)
        await server.start()
        _SERVER_LOG.addHandler(self._faults)
        try:
            # The bots load while this process loads the game.
            connections = list(self._launch(entrants, address, sockets))
            timing = [] if settings.realtime else [self._timer]
            with ended_at_once_by_ctrl_c():
                room = Room(
                    settings,
                    time.monotonic(),
                    watchers=[*watchers, *timing, self],
                    on_fault=self._on_fault,
                    credit=self._time_credit,
                )
            room.awaits_spectator = bool(spectators)
            for player in self._players:
                room.claims.reserve(player.seats, player.token)
            host.add(room)
            for connection in connections:
                await server.serve_socket(connection)
            async with AsyncExitStack() as visits:
                for token in spectators or room.human_tokens.values():
                    if visit:
                        await visits.enter_async_context(
                            visit(Seating(server=address, room=settings.name, token=token))
                        )
                return await self._see_through(room)
        finally:
            self._launcher.kill_all()
            await server.stop()
            _SERVER_LOG.removeHandler(self._faults)

    def _launch(self, entrants: Sequence[Entrant], address: str, sockets: bool) -> Iterator[socket.socket]:
        """Start every bot's processes, and yield the server's end of each socket."""
        settings = self._settings
        spec, match = match_settings(settings)
        teams = bot_seats_by_team(settings, spec, match.seats)
        for team, (entrant, seats) in enumerate(zip(entrants, teams, strict=True)):
            for held in filter(None, [[seat] for seat in seats] if entrant.process_per_seat else [seats]):
                token = new_token()
                told = {"server": address, "room": settings.name, "token": token, "seats": str(len(held))}
                log = self._logs[team].writer if self._logs else None
                streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log} if log else {}
                with ExitStack() as launching:
                    if sockets:
                        ours, theirs = socket.socketpair()
                        descriptor = launching.enter_context(theirs).fileno()
                        told["socket"], streams["pass_fds"] = socket_name(descriptor), [descriptor]
                        yield ours
                    player = BotProcess(entrant, team, held, token, self._launcher.launch(entrant, told, **streams))
                self._players.append(player)
                self._by_seat |= dict.fromkeys(held, player)

    def started(self, match: HostedMatch) -> None:
        self._began = time.monotonic()

    def stepped(self, match: HostedMatch, commands: Sequence[bytes], ticks: int) -> None:
        for stage in match.game.stages(self._stages):
            self._stages += 1
            try:
                self._on_stage(stage)
            except Exception as error:  # the caller's, such as a closed pipe, and no fault of the room's
                self._failure = error

    def ended(self, match: HostedMatch) -> None:
        if match.game.finished or (match.decided_by_forfeit and not self._failed):
            seconds, ticks = time.monotonic() - self._began, match.game.tick
            speed = ticks / match.spec.tick_rate / seconds
            outcome = match.game.outcome()
            thinking = [self._timer.by_team[team] for team in range(len(outcome.score))]
            forfeits = list(match.forfeits.values())
            self._played = JobResult(outcome, match.seed, ticks, match.state_hash(), seconds, speed, thinking, forfeits)
        self._measure()  # it also notes each bot's children, while they still have their parent
        self._over.set()

    def _on_fault(self, claims: Sequence[Claim], fault: Fault) -> None:
        for claim in claims:
            player = self._by_seat[claim.seats[0]]
            player.joined = True
            self._failed.setdefault(player, fault)

    def _time_credit(self, seat: int) -> float:
        player = self._by_seat[seat]
        told, player.credited = player.credited, self._lost_by(player)
        return player.credited - told

    def _lost_by(self, player: BotProcess) -> float:
        """Return the seconds so far that the host has kept this bot from running."""
        return player.waited + self._stall.total()

    def _measure(self) -> None:
        now = time.monotonic() - self._stall.total()
        seconds, self._metered_at = max(now - self._metered_at, 0.0), now
        server = self._meter.take([os.getpid()])
        # Outside a ranked room bots print to our standard error, whose reader may be a pager that waits.
        blocked = not self._logs and not select.select([], [STANDARD_ERROR], [], 0)[1]
        for player in self._players:
            usage = player.meter.take(self._launcher.trees[player.process].members())
            player.waited += seconds if blocked else withheld(seconds, usage, server)

    async def _poll(self) -> None:
        await asyncio.sleep(POLL_SECONDS)
        if time.monotonic() - self._stall.total() - self._metered_at >= _METER_SECONDS * len(self._players):
            self._measure()

    async def _see_through(self, room: Room) -> JobResult:
        self._stall = StallDetector()  # from now, since compiling the game was no stall
        launched = self._metered_at = time.monotonic()
        self._measure()
        while not self._over.is_set():
            if failure := self._failure or self._faults.error:
                raise failure
            self._find_failures(room, launched)
            self._check_for_stall()
            if self._settings.ranked:
                await self._take_forfeits(room)
            elif self._failed:
                raise await self._blame(*next(iter(self._failed.items())), room.match.game.tick)
            await self._poll()
        if self._played:
            await self._let_them_finish(LAST_WORDS_SECONDS if self._played.forfeits else SAVING_SECONDS)
            return replace(self._played, notes=self._notes)
        stopped = FusewireError(f"the match stopped at tick {room.match.game.tick}: {room.closed_because}")
        raise self._faults.error or stopped

    def _find_failures(self, room: Room, launched: float) -> None:
        """Note the failures that the room cannot see: a process that has ended, or is not ready in time."""
        members = {member.claim.token: member for member in room.members if member.claim}
        limit = f"{self._patience:g} s"
        for player in self._players:
            member = members.get(player.token)
            player.joined |= member is not None
            if player.ended:
                self._failed.setdefault(player, Fault(FaultKind.GONE, "ended"))
            elif not (member and member.feed) and time.monotonic() - launched - self._lost_by(player) > self._patience:
                fault = Fault(FaultKind.SILENT, f"gave no answer for {limit} while it loaded")
                if member and not player.is_python:  # the runner sends Ready itself, once `on_start` returns
                    fault = Fault(
                        FaultKind.NOT_READY, f"joined, but sent no Ready in {limit}: send it after the Welcome"
                    )
                self._failed.setdefault(player, fault)

    def _check_for_stall(self) -> None:
        if self._failed and self._stall.may_explain_a_failure():
            raise StalledError(
                f"this machine stood still for over {StallDetector.SECONDS:g} s and then a bot failed, "
                "so the match is void"
            )

    async def _let_them_finish(self, seconds: float) -> None:
        """A bot may now save what it has learnt. The result stands, whatever becomes of it."""
        give_up = {player: time.monotonic() - self._lost_by(player) + seconds for player in self._players}
        while any(not each.ended and time.monotonic() - self._lost_by(each) < at for each, at in give_up.items()):
            await self._poll()
        for player in self._players if self._played and not self._played.forfeits else ():
            if not player.ended:
                self._notes.append(f"{player.title} was killed, since it still ran {seconds:g} s after the match")
            elif player.process.returncode:
                where = "" if self._logs else player.see_above
                self._notes.append(f"after the match, {player.title} {player.exit_in_words()}{where}")

    async def _take_forfeits(self, room: Room) -> None:
        match = room.match
        while self._failed and not self._over.is_set():
            player, fault = next(iter(self._failed.items()))
            room.forfeit([player.team], fault.text, time.monotonic())
            cause = await player.fate(fault) + self._refusal(player)
            match.forfeits[player.team] = msgspec.structs.replace(match.forfeits[player.team], cause=cause)
            self._notes += [] if player.joined else player.entrant.hints
            for each in [each for each in self._players if each.team == player.team]:
                self._launcher.kill(each.process)
                self._players.remove(each)
                self._failed.pop(each, None)
        if match.decided_by_forfeit and room.phase is RoomPhase.PLAYING and not self._over.is_set():
            room.close(SessionError(ErrorCode.ROOM_CLOSED, "every other team has forfeited"))

    def _refusal(self, player: BotProcess) -> str:
        """A stream that is refused at the door has no seat, so it can only be that of a bot that has not joined."""
        error = None if player.joined else self._host.last_refusal
        if error is None:
            return ""
        mend = ", so join with FUSEWIRE_TOKEN and FUSEWIRE_ROOM" if error.code is ErrorCode.BAD_TOKEN else ""
        return f". The server refused a stream: {error}{mend}"

    async def _blame(self, player: BotProcess, fault: Fault, tick: int) -> BotFailedError:
        if fault.kind is FaultKind.SILENT:
            await player.show_stack()
        why, refusal = await player.fate(fault), self._refusal(player)
        if fault.kind is FaultKind.SILENT and not refusal:
            why += ": if it is slow, or in a debugger, lift the limit with --deadline 0"
        elif fault.kind is FaultKind.GONE:
            why += player.see_above
        when = f"at tick {tick}, " if self._began else ""
        hints = [] if player.joined else player.entrant.hints
        return BotFailedError(player.team, ". ".join([f"{when}{player.title} {why}{refusal}", *hints]))
