"""One match between launched bots, over real sockets: the job behind `play` and `compare`."""

import asyncio
import secrets
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import uvloop

from fusewire.agent_api.server import Access, Host, Match, Room, RoomSettings, Server, Watcher
from fusewire.agent_api.server.claims import Claim, new_token
from fusewire.agent_api.server.room import REFUSED, SILENT
from fusewire.agent_api.server.settings import match_settings
from fusewire.matches import runner
from fusewire.matches.entrants import Entrant
from fusewire.matches.processes import Launcher, Process, ended_at_once_by_ctrl_c
from fusewire.matches.thinking import Stopwatch, Thinking
from fusewire.protocol import FusewireError, Outcome, Stage

LOADING_DEADLINES = 3  # a bot gets this many deadlines to load, join and get ready
MIN_LOADING_SECONDS = 10.0
_LAST_WORDS_SECONDS = 2.0  # for a failing bot to finish its traceback, or a finished one to save its work
_STACK_SECONDS = 0.3
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Played:
    outcome: Outcome
    seed: int
    ticks: int
    state_hash: str
    seconds: float  # from the first frame to the last
    speed: float  # in multiples of real time
    thinking: Sequence[Thinking]  # by team; it counts lockstep answers only


class BotFailedError(FusewireError):
    """A bot raised, failed to load, hung or died, so the match has no result."""

    def __init__(self, team: int, problem: str) -> None:
        super().__init__(team, problem)
        self.team, self.problem = team, problem

    def __str__(self) -> str:
        return self.problem


@dataclass
class _Player:
    entrant: Entrant
    team: int
    seats: Sequence[int]
    token: str
    process: Process


def play_match(
    settings: RoomSettings,
    entrants: Sequence[Entrant],
    *,
    on_stage: Callable[[Stage], None] = lambda _: None,
    record: Path | None = None,
    overwrite: bool = False,
) -> Played:
    """Play to the end with an entrant for each team. No command is ever made up for a seat in lockstep."""
    seed = secrets.randbits(128) if settings.seed is None else settings.seed
    strict = settings.model_copy(update={"seed": seed, "countdown": 0, "keep": True})
    with Launcher() as launcher:
        job = _Job(strict, launcher, on_stage)
        with job.recording(record, overwrite) if record else nullcontext(()) as watchers:
            return uvloop.run(job.run(entrants, watchers))


class _Job(Watcher):
    def __init__(self, settings: RoomSettings, launcher: Launcher, on_stage: Callable[[Stage], None]) -> None:
        self._settings, self._launcher, self._on_stage = settings, launcher, on_stage
        self._players: list[_Player] = []
        self._stages, self._began = 0, 0.0
        self._stopwatch = Stopwatch()
        self._over = asyncio.Event()
        self._played: Played | None = None
        self._failure: Exception | None = None
        self._halted: tuple[_Player, str] | None = None

    @contextmanager
    def recording(self, path: Path, overwrite: bool) -> Iterator[Sequence[Watcher]]:
        """A replay that cannot be written stops the match, and fails the job even if the match is over."""
        from fusewire.agent_api.replay.files import check_destination, create_file
        from fusewire.agent_api.replay.recorder import Recorder
        from fusewire.agent_api.replay.writer import wait_for_writers

        def failed(why: str) -> None:
            self._failure = FusewireError(f"cannot write the replay {str(path)!r}: {why}")

        check_destination(path, overwrite=overwrite)
        recorder = Recorder(self._settings, lambda: create_file(path, overwrite=overwrite), failed)
        try:
            yield [recorder]
        finally:
            wait_for_writers()
        if self._failure:
            raise self._failure

    async def run(self, entrants: Sequence[Entrant], watchers: Sequence[Watcher]) -> Played:
        settings = self._settings
        spec, match = match_settings(settings)
        # A debugger may stop a bot's every thread, and then it answers no pings.
        server = Server(Host(Access(guests=False)), keepalive=bool(settings.deadline))
        address = server.listen("127.0.0.1", 0)
        await server.start()
        try:
            # The bots load while this process loads the game.
            for team, (entrant, seats) in enumerate(zip(entrants, spec.seats_by_team(match.seats), strict=True)):
                for held in [[seat] for seat in seats] if entrant.process_per_seat else [seats]:
                    token = new_token()
                    told = {"server": address, "room": settings.name, "token": token, "seats": str(len(held))}
                    self._players.append(_Player(entrant, team, held, token, self._launcher.launch(entrant, told)))
            timing = [] if settings.realtime else [self._stopwatch]
            with ended_at_once_by_ctrl_c():
                room = Room(settings, time.monotonic(), watchers=[*watchers, *timing, self], halt=self._halt)
            for player in self._players:
                room.claims.reserve(player.seats, player.token)
            server.host.add(room)
            return await self._see_through(room)
        finally:
            self._launcher.kill_all()
            await server.stop()

    def started(self, match: Match) -> None:
        self._began = time.monotonic()

    def stepped(self, match: Match, commands: Sequence[bytes], ticks: int) -> None:
        for stage in match.game.stages(self._stages):
            self._stages += 1
            try:
                self._on_stage(stage)
            except Exception as error:  # the caller's, such as a closed pipe, and no fault of the room's
                self._failure = error

    def ended(self, match: Match) -> None:
        if match.game.finished:
            seconds, ticks = time.monotonic() - self._began, match.game.tick
            speed = ticks / match.spec.tick_rate / seconds
            outcome = match.game.outcome()
            thinking = [self._stopwatch.by_team[team] for team in range(len(outcome.score))]
            self._played = Played(outcome, match.seed, ticks, match.state_hash(), seconds, speed, thinking)
        self._over.set()

    def _halt(self, claims: Sequence[Claim], why: str) -> None:
        player = next(player for player in self._players if player.token == claims[0].token)
        self._halted = self._halted or (player, why)
        self._over.set()

    async def _see_through(self, room: Room) -> Played:
        allowed = self._settings.deadline and max(LOADING_DEADLINES * self._settings.deadline, MIN_LOADING_SECONDS)
        loaded_by = time.monotonic() + allowed
        while not await _soon(self._over.is_set, _POLL_SECONDS):
            if self._failure:
                raise self._failure
            ready = {member.claim.token for member in room.members if member.claim and member.feed}
            for player in self._players:
                if player.process.poll() is not None:
                    self._halted = self._halted or (player, "ended")
                elif player.token not in ready and allowed and time.monotonic() > loaded_by:
                    self._halted = self._halted or (player, f"{SILENT} {allowed:g} s while it loaded")
            if self._halted:
                break
        if self._played:
            await _soon(lambda: all(each.process.poll() is not None for each in self._players), _LAST_WORDS_SECONDS)
            return self._played
        if self._halted:
            raise await self._blame(*self._halted, room.match.game.tick)
        raise FusewireError(f"the match stopped at tick {room.match.game.tick}: {room.closed_because}")

    async def _blame(self, player: _Player, why: str, tick: int) -> BotFailedError:
        process, is_python = player.process, runner.__name__ in player.entrant.command
        if why.startswith(SILENT):
            why += ": if it is slow, or in a debugger, lift the limit with --deadline 0"
            if is_python:
                process.send_signal(runner.SHOW_STACK)
                await asyncio.sleep(_STACK_SECONDS)
        elif await _soon(lambda: process.poll() is not None, _LAST_WORDS_SECONDS) and not why.startswith(REFUSED):
            why = _how_it_ended(process.returncode, is_python)
        seat = f", seat {player.seats[0]}" if player.entrant.process_per_seat else ""
        when = f"at tick {tick}, " if self._began else ""
        return BotFailedError(player.team, f"{when}{player.entrant.name} (team {player.team}{seat}) {why}")


def _how_it_ended(code: int, is_python: bool) -> str:
    explained = {
        runner.FAILED_TO_LOAD: "failed to load: see above",
        runner.RAISED: "raised an exception: see its traceback above",
        runner.STOPPED: "stopped: see its message above",
    }
    if code < 0:
        return f"was killed by signal {-code} ({signal.strsignal(-code)})"
    return (explained.get(code) if is_python else None) or f"exited with code {code} before the match was over"


async def _soon(happened: Callable[[], bool], seconds: float) -> bool:
    give_up = time.monotonic() + seconds
    while not happened() and time.monotonic() < give_up:
        await asyncio.sleep(_POLL_SECONDS)
    return happened()
