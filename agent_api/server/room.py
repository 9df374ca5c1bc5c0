"""A room: the cycle of lobby, countdown, play and results. It does no I/O."""

import logging
import math
import secrets
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from fusewire.agent_api.server import messages
from fusewire.agent_api.server.auth import new_token
from fusewire.agent_api.server.diagnostics import Stats
from fusewire.agent_api.server.feeds import Feed, Link
from fusewire.agent_api.server.match import HostedMatch, Watcher
from fusewire.agent_api.server.members import Claim, Claims, Member, Members, PracticeBots
from fusewire.agent_api.server.pacing import Lockstep, Ranked, RealTime, Referee, Strict, TimeCredit
from fusewire.agent_api.server.settings import (
    EMPTY_ROOM_SECONDS,
    PRACTICE_LOADING_SECONDS,
    RESULTS_SECONDS,
    RoomSettings,
    bot_seats_by_team,
    match_settings,
)
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.protocol import ErrorCode, SessionError
from fusewire.protocol.session import Forfeit

log = logging.getLogger("fusewire.server")


class RoomPhase(StrEnum):
    """A phase is where a room stands in its cycle."""

    LOBBY = auto()
    COUNTDOWN = auto()
    PLAYING = auto()
    RESULTS = auto()  # of the last match; the next already takes joins
    CLOSED = auto()


class FaultKind(Enum):
    """These are the ways in which a bot can fail a strict room."""

    GONE = auto()  # it left, or its stream or process ended
    REFUSED = auto()  # it broke the protocol
    SILENT = auto()  # it passed a deadline
    NOT_READY = auto()  # it joined, and never sent Ready
    OVERDRAWN = auto()  # it spent its thinking time in a ranked room


@dataclass(frozen=True)
class Fault:
    """A fault is one bot's failure, with the words for it."""

    kind: FaultKind
    text: str  # it follows the bot's name, as in "lost its connection"


# A strict room never plays a tick without a seat's command. It stops, and tells this who failed and how.
# If it is ranked, their teams forfeit, and it stops only once at most one team is left.
FaultHandler = Callable[[Sequence[Claim], Fault], None]
OVERDRAWN = "overdrew its thinking time"


class Room:
    """A room plays one match after another. It is strict if it has `on_fault`, and then waits for every seat."""

    phase: RoomPhase
    wake_at: float  # when `advance` is next due
    offset = 0.0  # how far through each tick's period this room ticks, from 0 to 1
    awaits_spectator = False  # a strict room may hold its start for one
    _pace: RealTime | Lockstep | None  # while a match is being played
    _phase_ends: float
    _empty_until: float

    def __init__(
        self,
        settings: RoomSettings,
        now: float,
        *,
        watchers: Sequence[Watcher] = (),
        practice: PracticeBots | None = None,
        on_fault: FaultHandler | None = None,
        credit: TimeCredit = lambda _: 0.0,
    ) -> None:
        self.settings, self._watchers, self._on_fault, self._time_credit = settings, watchers, on_fault, credit
        self._practice = practice if settings.fill else None
        self.spec, self._match_settings = match_settings(settings)
        assert on_fault or not settings.ranked, "only a strict room can be ranked"
        self.strict, self.closed_because = on_fault is not None, ""
        self.stats, self.matches_played = Stats(), 0
        teams = bot_seats_by_team(settings, self.spec, self._match_settings.seats) if settings.reserved else []
        self.reservations = {new_token(): seats for seats in teams if seats}
        self.human_tokens = {seat: new_token() for seat in settings.human_seats}
        self._new_match(RoomPhase.LOBBY, math.inf, now)
        self._settle(now)

    @property
    def claims(self) -> Claims:
        return self.members.claims

    def join(self, link: Link, claim: Claim | None, now: float, *, as_json: bool) -> Member:
        """Admit the holder of a claim or, with None, a spectator."""
        member = self.members.admit(link, claim, as_json)
        link.send(messages.welcome(self._welcome, self.match, claim))
        self._log("joined", client=claim.name if claim else "a spectator", seats=member.seats)
        self._members_changed(None, now)
        return member

    def ready(self, member: Member, now: float) -> None:
        self._members_changed(self.members.ready(member, now), now)

    def receive(self, feed: Feed, commands: pb.Commands, now: float) -> None:
        self.match.receive(feed, commands, may_repeat=self.settings.realtime)
        feed.heard_at = now
        if isinstance(self._pace, Lockstep):
            self._pace.changed(feed, now)
            self._settle(now)

    def leave(self, member: Member, fault: Fault, now: float, *, hold_seats: bool) -> None:
        self.members.leave(member, now, hold_seats=hold_seats and self.phase is RoomPhase.PLAYING)
        self._log("left", why=fault.text, seats=member.seats)
        if member.claim and self._on_fault and not member.claim.human:
            self._stop([member.claim], fault, now)
        self._members_changed(None, now)

    def forfeit(self, teams: Collection[int], cause: str, now: float) -> None:
        match = self.match
        for team in teams:
            match.forfeits.setdefault(team, Forfeit(team, match.game.tick, cause))
        for claim in self.claims:
            if match.team_of(claim.seats[0]) in teams:
                self.members.expel(claim, SessionError(ErrorCode.NOT_ALLOWED, f"this team forfeits: it {cause}"))
                self.claims.release(claim)
        if match.decided_by_forfeit:
            self._pace = None
        self._members_changed(None, now)

    def advance(self, now: float) -> None:
        if self._pace:
            self._pace.advance(now)
        if now >= self.members.wake_at:
            self.members.advance(now)
        if now >= self._empty_until:
            self._give_up(now)
        self._settle(now)

    def close(self, error: SessionError) -> None:
        if self.phase is not RoomPhase.CLOSED:
            was_playing, self.phase = self.phase is RoomPhase.PLAYING, RoomPhase.CLOSED
            self._pace, self.wake_at, self.closed_because = None, math.inf, error.detail
            self._log("closed", why=error.detail)
            self.members.dismiss(None, error)
            if was_playing:
                self._tell_ended()

    def _members_changed(self, arrived: Feed | None, now: float) -> None:
        if not all(member.is_practice for member in self.members):
            self._empty_until = math.inf
        elif self.phase is RoomPhase.PLAYING or not self.settings.keep:
            self._empty_until = min(self._empty_until, now + EMPTY_ROOM_SECONDS)
        if isinstance(self._pace, Lockstep):
            self._pace.changed(arrived, now)
        self._settle(now)

    def _settle(self, now: float) -> None:
        """Move on, and work out when to wake. Every change ends here."""
        self._move_on(now)
        if self.phase is not RoomPhase.CLOSED:
            due = self._pace.wake_at if self._pace else self._phase_ends
            self.wake_at = min(due, self._empty_until, self.members.wake_at)

    def _move_on(self, now: float) -> None:
        """Go through whichever phases are due."""
        if self.phase is RoomPhase.PLAYING:
            if self.match.game.finished:
                self._finish(now)
            return
        if self.phase is RoomPhase.RESULTS and now >= self._phase_ends:
            self.phase, self._phase_ends = RoomPhase.LOBBY, math.inf
        if self.phase in (RoomPhase.LOBBY, RoomPhase.COUNTDOWN):
            self._gather(now)
        if self.phase is RoomPhase.COUNTDOWN and now >= self._phase_ends:
            self._start(now)

    def _gather(self, now: float) -> None:
        ready = [member for member in self.members if member.feed]
        # A spectator is reason enough to play only where practice bots would take the seats.
        wanted = any(not member.is_practice and (member.claim or self._practice) for member in ready)
        if not (wanted or self.match.forfeits):
            self.phase, self._phase_ends = RoomPhase.LOBBY, math.inf
            self.members.stop_filling()
        elif self.phase is RoomPhase.LOBBY:
            if self._phase_ends == math.inf and not self.strict:
                self._phase_ends = now + self.settings.wait
            if now >= self._phase_ends and self._practice and not self.members.filling:
                self.members.fill(now)
                self._phase_ends = now + PRACTICE_LOADING_SECONDS
            if now >= self._phase_ends or self._all_are_there(ready):
                self.phase, self._phase_ends = RoomPhase.COUNTDOWN, now + self.settings.countdown

    def _all_are_there(self, ready: Sequence[Member]) -> bool:
        match, taken = self.match, {seat for member in ready for seat in member.seats}
        seated = all(seat in taken or match.team_of(seat) in match.forfeits for seat in range(match.settings.seats))
        return seated and not (self.awaits_spectator and all(member.claim for member in ready))

    def _start(self, now: float) -> None:
        self.phase, self._phase_ends = RoomPhase.PLAYING, math.inf
        self._log("match started")
        if self._practice:
            self.members.fill(now)
        for watcher in self._watchers:
            watcher.started(self.match)
        match, deadline = self.match, self.settings.deadline or math.inf
        referee = Referee(self._overdue, self._time_credit) if self._on_fault else None
        if self.settings.realtime:
            self._pace = RealTime(match, deadline, referee, now, self.offset)
        elif not referee:
            self._pace = Lockstep(match, deadline, now)
        elif not match.decided_by_forfeit:
            self._pace = (Ranked if self.settings.ranked else Strict)(match, deadline, referee, now)

    def _finish(self, now: float) -> None:
        self._log("match finished", score=self.match.game.outcome().score)
        self.members.dismiss(messages.result(self.match), None)
        self.phase, self._pace = RoomPhase.RESULTS, None
        self.matches_played += 1
        self._tell_ended()
        self._new_match(RoomPhase.RESULTS, now + RESULTS_SECONDS, now)

    def _give_up(self, now: float) -> None:
        error = SessionError(ErrorCode.ROOM_CLOSED, f"the room was empty for {EMPTY_ROOM_SECONDS:.0f} s")
        if not self.settings.keep:
            self.close(error)
            return
        self._log("match abandoned")
        self.members.dismiss(None, error)
        self.phase, self._pace = RoomPhase.LOBBY, None
        self._tell_ended()
        self._new_match(RoomPhase.LOBBY, math.inf, now)

    def _new_match(self, phase: RoomPhase, until: float, now: float) -> None:
        settings, spec = self.settings, self.spec
        seed = secrets.randbits(128) if settings.seed is None else settings.seed + self.matches_played
        step = spec.tick_rate // spec.snapshot_rate if settings.realtime else settings.step
        self.match = HostedMatch(spec, self._match_settings, seed, step, self.stats, self._watchers)
        self._welcome = messages.welcome_for_anyone(settings, self.match)  # a game's setup may depend on the seed
        self.members = Members(self.match, self._practice)
        for token, seats in self.reservations.items():
            self.claims.reserve(seats, token)
        for seat, token in self.human_tokens.items():
            self.claims.reserve([seat], token, human=True)
        self.phase, self._phase_ends, self._pace = phase, until, None
        self._empty_until = math.inf if settings.keep else now + EMPTY_ROOM_SECONDS

    def _tell_ended(self) -> None:
        for watcher in self._watchers:
            watcher.ended(self.match)

    def _overdue(self, feeds: list[Feed], now: float) -> None:
        claims = [member.claim for member in self.members if member.claim and member.feed in feeds]
        silent = Fault(FaultKind.SILENT, f"gave no answer for {self.settings.deadline:g} s")
        self._stop(claims, Fault(FaultKind.OVERDRAWN, OVERDRAWN) if self.settings.ranked else silent, now)

    def _stop(self, claims: Sequence[Claim], fault: Fault, now: float) -> None:
        assert self._on_fault
        self._on_fault(claims, fault)
        if self.settings.ranked:
            self.forfeit({self.match.team_of(claim.seats[0]) for claim in claims}, fault.text, now)
        else:
            self._pace = None

    def _log(self, event: str, **facts: object) -> None:
        log.info(event, extra={"facts": {"room": self.settings.name, **facts}})
