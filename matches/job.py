"""One match between launched bots, over real sockets: the job behind `play`, `compare` and the ladder."""

import asyncio
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import msgspec
import uvloop

from fusewire.agent_api import Seating
from fusewire.agent_api.ranked import Forfeit
from fusewire.agent_api.server import Access, Host, Match, Room, RoomSettings, Server, Watcher
from fusewire.agent_api.server.access import Role
from fusewire.agent_api.server.claims import Claim, new_token
from fusewire.agent_api.server.room import SILENT, Phase
from fusewire.agent_api.server.settings import bot_seats_by_team, match_settings
from fusewire.matches.entrants import Entrant
from fusewire.matches.players import LAST_WORDS_SECONDS, POLL_SECONDS, Player, soon
from fusewire.matches.processes import Launcher, ended_at_once_by_ctrl_c
from fusewire.matches.thinking import Stall, Stopwatch, Thinking
from fusewire.protocol import ErrorCode, FusewireError, Outcome, SessionError, Stage

LOADING_DEADLINES = 3  # a bot gets this many deadlines to load, join and get ready
MIN_LOADING_SECONDS = 10.0
SAVING_SECONDS = 60.0  # for bots to save what they learnt, and exit. A ranked match does not wait for that.
_SEE_ABOVE = {
    "failed to load": ": see above",
    "raised an exception": ": see its traceback above",
    "stopped": ": see its message above",
}

Visit = Callable[[Seating], AbstractAsyncContextManager[object]]


@dataclass(frozen=True)
class Played:
    outcome: Outcome
    seed: int
    ticks: int
    state_hash: str
    seconds: float  # from the first frame to the last
    speed: float  # in multiples of real time
    thinking: Sequence[Thinking]  # by team; it counts lockstep answers only
    forfeits: Sequence[Forfeit] = ()  # in a ranked room, which stops early once at most one team is left


class BotFailedError(FusewireError):
    """A bot raised, failed to load, hung or died, so the match has no result."""

    def __init__(self, team: int, problem: str) -> None:
        super().__init__(team, problem)
        self.team, self.problem = team, problem

    def __str__(self) -> str:
        return self.problem


def play_match(
    settings: RoomSettings,
    entrants: Sequence[Entrant],
    *,
    on_stage: Callable[[Stage], None] = lambda _: None,
    record: Path | None = None,
    overwrite: bool = False,
    watchers: Sequence[Watcher] = (),
    visit: Visit | None = None,
) -> Played:
    """Play to the end with an entrant for each team. No command is ever made up for a seat in lockstep.

    A bot that fails raises BotFailedError, but in a ranked room it forfeits. `visit` is given the way in for each
    human seat or, if there is none, for a spectator. The match is played inside it, and starts once they are ready.
    """
    seed = secrets.randbits(128) if settings.seed is None else settings.seed
    strict = settings.model_copy(update={"seed": seed, "countdown": 0, "keep": True})
    with Launcher() as launcher:
        job = _Job(strict, launcher, on_stage)
        with job.recording(record, overwrite) if record else nullcontext(()) as recorders:
            return uvloop.run(job.run(entrants, [*recorders, *watchers], visit))


class _Job(Watcher):
    def __init__(self, settings: RoomSettings, launcher: Launcher, on_stage: Callable[[Stage], None]) -> None:
        self._settings, self._launcher, self._on_stage = settings, launcher, on_stage
        self._players: list[Player] = []
        self._stages, self._began = 0, 0.0
        self._stopwatch = Stopwatch()
        self._stall = Stall()
        self._over = asyncio.Event()
        self._played: Played | None = None
        self._failure: Exception | None = None
        self._halted: dict[Player, str] = {}  # why, in the order that they failed

    @contextmanager
    def recording(self, path: Path, overwrite: bool) -> Iterator[Sequence[Watcher]]:
        """A replay that cannot be written stops the match, and fails the job even if the match is over."""
        from fusewire.agent_api.replay.archive import create_recording
        from fusewire.agent_api.replay.files import check_destination, check_suffix
        from fusewire.agent_api.replay.recorder import Recorder
        from fusewire.agent_api.replay.writer import wait_for_writers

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

    async def run(self, entrants: Sequence[Entrant], watchers: Sequence[Watcher], visit: Visit | None) -> Played:
        settings = self._settings
        # A person who plays must have no way to see more than their seat.
        spectators = [new_token()] if visit and not settings.human_seats else []
        host = Host(Access(dict.fromkeys(spectators, Role.SPECTATOR), guests=False))
        # A debugger may stop a bot's every thread, and then it answers no pings.
        server = Server(host, keepalive=bool(settings.deadline))
        address = server.listen("127.0.0.1", 0)
        await server.start()
        try:
            self._launch(entrants, address)  # the bots load while this process loads the game
            timing = [] if settings.realtime else [self._stopwatch]
            with ended_at_once_by_ctrl_c():
                room = Room(settings, time.monotonic(), watchers=[*watchers, *timing, self], halt=self._halt)
            room.awaits_spectator = bool(spectators)
            for player in self._players:
                room.claims.reserve(player.seats, player.token)
            host.add(room)
            async with AsyncExitStack() as visits:
                for token in spectators or room.human_tokens.values():
                    if visit:
                        await visits.enter_async_context(
                            visit(Seating(server=address, room=settings.name, token=token))
                        )
                if settings.ranked:
                    self._stall.watch()
                return await self._see_through(room)
        finally:
            self._launcher.kill_all()
            await server.stop()

    def _launch(self, entrants: Sequence[Entrant], address: str) -> None:
        settings = self._settings
        spec, match = match_settings(settings)
        teams = bot_seats_by_team(settings, spec, match.seats)
        for team, (entrant, seats) in enumerate(zip(entrants, teams, strict=True)):
            for held in filter(None, [[seat] for seat in seats] if entrant.process_per_seat else [seats]):
                token = new_token()
                told = {"server": address, "room": settings.name, "token": token, "seats": str(len(held))}
                self._players.append(Player(entrant, team, held, token, self._launcher.launch(entrant, told)))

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
        if match.game.finished or (match.decided_by_forfeit and not self._halted):
            seconds, ticks = time.monotonic() - self._began, match.game.tick
            speed = ticks / match.spec.tick_rate / seconds
            outcome = match.game.outcome()
            thinking = [self._stopwatch.by_team[team] for team in range(len(outcome.score))]
            forfeits = list(match.forfeits.values())
            self._played = Played(outcome, match.seed, ticks, match.state_hash(), seconds, speed, thinking, forfeits)
        self._over.set()

    def _halt(self, claims: Sequence[Claim], why: str) -> None:
        tokens = {claim.token for claim in claims}
        for player in self._players:
            if player.token in tokens:
                self._halted.setdefault(player, why)

    async def _see_through(self, room: Room) -> Played:
        allowed = self._settings.deadline and max(LOADING_DEADLINES * self._settings.deadline, MIN_LOADING_SECONDS)
        loaded_by = time.monotonic() + allowed
        while not await soon(self._over.is_set, POLL_SECONDS):
            if self._failure:
                raise self._failure
            ready = {member.claim.token for member in room.members if member.claim and member.feed}
            for player in self._players:
                if player.ended:
                    self._halted.setdefault(player, "ended")
                elif player.token not in ready and allowed and time.monotonic() > loaded_by:
                    self._halted.setdefault(player, f"{SILENT} {allowed:g} s while it loaded")
            if self._settings.ranked:
                await self._take_forfeits(room)
            elif self._halted:
                raise await self._blame(*next(iter(self._halted.items())), room.match.game.tick)
        if self._stall.happened:
            raise FusewireError(f"this machine stood still for over {Stall.SECONDS:g} s, so the match does not count")
        if self._played:
            saving = LAST_WORDS_SECONDS if self._settings.ranked else SAVING_SECONDS
            await soon(lambda: all(each.ended for each in self._players), saving)
            return self._played
        raise FusewireError(f"the match stopped at tick {room.match.game.tick}: {room.closed_because}")

    async def _take_forfeits(self, room: Room) -> None:
        match = room.match
        while self._halted and not self._over.is_set():
            player, why = next(iter(self._halted.items()))
            room.forfeit([player.team], why, time.monotonic())
            cause = await player.fate(why)
            match.forfeits[player.team] = msgspec.structs.replace(match.forfeits[player.team], cause=cause)
            for each in [each for each in self._players if each.team == player.team]:
                self._launcher.kill(each.process)
                self._players.remove(each)
                self._halted.pop(each, None)
        if match.decided_by_forfeit and room.phase is Phase.PLAYING and not self._over.is_set():
            room.close(SessionError(ErrorCode.ROOM_CLOSED, "every other team has forfeited"))

    async def _blame(self, player: Player, why: str, tick: int) -> BotFailedError:
        if why.startswith(SILENT):
            why += ": if it is slow, or in a debugger, lift the limit with --deadline 0"
            await player.show_stack()
        why = await player.fate(why)
        seat = f", seat {player.seats[0]}" if player.entrant.process_per_seat else ""
        when = f"at tick {tick}, " if self._began else ""
        problem = f"{when}{player.entrant.name} (team {player.team}{seat}) {why}{_SEE_ABOVE.get(why, '')}"
        return BotFailedError(player.team, problem)
