"""A room: its members, and the cycle of lobby, countdown, play and results. It does no I/O."""

import logging
import math
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from pkgutil import resolve_name

from fusewire.agent_api.server import messages
from fusewire.agent_api.server.claims import Claim, Claims
from fusewire.agent_api.server.feed import Feed, Link
from fusewire.agent_api.server.limits import EMPTY_ROOM_SECONDS, MAX_SPECTATORS, RESULTS_SECONDS
from fusewire.agent_api.server.match import Match, Watcher
from fusewire.agent_api.server.pacing import Lockstep, RealTime
from fusewire.agent_api.server.settings import RoomSettings
from fusewire.agent_api.server.stats import Stats
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.protocol import ErrorCode, FusewireError, GameSpec, MatchSettings, SessionError
from fusewire.protocol.game import find_game
from fusewire.protocol.session import HOLD_SECONDS

log = logging.getLogger("fusewire.server")


class Phase(StrEnum):
    LOBBY = auto()
    COUNTDOWN = auto()
    PLAYING = auto()
    RESULTS = auto()  # of the last match; the next already takes joins
    CLOSED = auto()


@dataclass(eq=False)
class Member:
    link: Link
    claim: Claim | None  # None for a spectator
    as_json: bool
    feed: Feed | None = None  # once it is ready


# A strict room never plays a tick without a seat's command. It stops, and tells this who failed and how.
Halt = Callable[[Sequence[Claim], str], None]
SILENT, REFUSED = "gave no answer for", "was refused:"  # how two of its reasons begin


def match_settings(settings: RoomSettings) -> tuple[GameSpec, MatchSettings]:
    """Check a room's settings against its game, and read its map."""
    spec = find_game(settings.game)
    seats = spec.default_seats if settings.seats is None else settings.seats
    spec.check_seats(seats)
    if settings.map is not None and not spec.read_map:
        raise FusewireError(f"{spec.key} has no maps: leave the map out")
    text = resolve_name(spec.read_map)(settings.map) if settings.map is not None and spec.read_map else None
    return spec, MatchSettings(seats, text, settings.rounds, frozenset(range(seats) if settings.motor else ()))


class Room:
    phase: Phase
    _pace: RealTime | Lockstep | None  # while a match is being played
    _phase_ends: float
    _next_lapse: float  # of a dropped stream's seats
    _empty_until: float

    def __init__(
        self, settings: RoomSettings, now: float, *, watchers: Sequence[Watcher] = (), halt: Halt | None = None
    ) -> None:
        self.settings, self._watchers, self._halt = settings, watchers, halt
        self.spec, self._match_settings = match_settings(settings)
        self.strict, self.closed_because = halt is not None, ""
        self.stats, self.matches_played = Stats(), 0
        self.members: list[Member] = []
        self._new_match(Phase.LOBBY, math.inf, now)
        self._welcome = messages.welcome_for_anyone(settings, self.match)

    @property
    def wake_at(self) -> float:
        return min(self._pace.wake_at if self._pace else self._phase_ends, self._empty_until, self._next_lapse)

    def join(self, link: Link, claim: Claim | None, *, as_json: bool) -> Member:
        """Admit the holder of a claim or, with None, a spectator."""
        if claim is None and sum(member.claim is None for member in self.members) >= MAX_SPECTATORS:
            raise SessionError(ErrorCode.ROOM_FULL, f"the room has its {MAX_SPECTATORS} spectators")
        if claim:
            for earlier in [member for member in self.members if member.claim is claim]:
                self._remove(earlier)
                earlier.link.close(SessionError(ErrorCode.REPLACED, "another stream resumed these seats"))
            claim.lapses_at = math.inf
        member = Member(link, claim, as_json)
        self.members.append(member)
        self._empty_until = math.inf
        link.send(messages.welcome(self._welcome, self.match, claim))
        self._log("joined", client=claim.name if claim else "a spectator", seats=claim.seats if claim else ())
        return member

    def ready(self, member: Member, now: float) -> None:
        claim = member.claim
        resuming = bool(claim and claim.has_played)
        seats = claim.seats if claim else ()
        member.feed = self.match.attach(member.link, seats, resuming=resuming, as_json=member.as_json, now=now)
        if claim:
            claim.has_played = True
        if self._pace:
            self._pace.attached(member.feed, now)
        self._settle(now)

    def receive(self, feed: Feed, commands: pb.Commands, now: float) -> None:
        self.match.receive(feed, commands, may_repeat=self.settings.realtime)
        feed.heard_at = now
        if self._pace:
            self._pace.changed(feed, now)
            if self.match.game.finished:
                self._settle(now)

    def leave(self, member: Member, why: str, now: float, *, hold_seats: bool) -> None:
        self._remove(member)
        claim = member.claim
        self._log("left", why=why, seats=claim.seats if claim else ())
        if claim and self._halt:
            self._stop([claim], why)
        elif claim and not claim.reserved:
            if hold_seats and self.phase is Phase.PLAYING:
                claim.lapses_at = now + HOLD_SECONDS
                self._next_lapse = min(self._next_lapse, claim.lapses_at)
            else:
                self.claims.release(claim)
        if not self.members:
            self._empty_until = now + EMPTY_ROOM_SECONDS
        if self._pace:
            self._pace.changed(None, now)
        self._settle(now)

    def advance(self, now: float) -> None:
        if self._pace:
            self._pace.advance(now)
        if now >= self._next_lapse:
            for claim in self.claims:
                if now >= claim.lapses_at:
                    self.claims.release(claim)
            self._next_lapse = min((claim.lapses_at for claim in self.claims), default=math.inf)
        if now >= self._empty_until:
            self._give_up(now)
        self._settle(now)

    def close(self, error: SessionError) -> None:
        if self.phase is not Phase.CLOSED:
            self._log("closed", why=error.detail)
            self.closed_because = error.detail
            was_playing, self.phase = self.phase is Phase.PLAYING, Phase.CLOSED
            self._pace, self._phase_ends, self._empty_until, self._next_lapse = None, math.inf, math.inf, math.inf
            self._dismiss(None, error)
            if was_playing:
                self._tell_ended()

    def _settle(self, now: float) -> None:
        """Move through whichever phases are due."""
        if self.phase is Phase.PLAYING:
            if self.match.game.finished:
                self._finish(now)
            return
        if self.phase is Phase.RESULTS and now >= self._phase_ends:
            self.phase, self._phase_ends = Phase.LOBBY, math.inf
        seated = sum(len(member.claim.seats) for member in self.members if member.claim and member.feed)
        if self.phase in (Phase.LOBBY, Phase.COUNTDOWN) and not seated:
            self.phase, self._phase_ends = Phase.LOBBY, math.inf
        elif self.phase is Phase.LOBBY:
            if not self._halt:
                self._phase_ends = min(self._phase_ends, now + self.settings.wait)
            if seated == self._match_settings.seats or now >= self._phase_ends:
                self.phase, self._phase_ends = Phase.COUNTDOWN, now + self.settings.countdown
        if self.phase is Phase.COUNTDOWN and now >= self._phase_ends:
            self._start(now)

    def _start(self, now: float) -> None:
        self.phase, self._phase_ends = Phase.PLAYING, math.inf
        self._log("match started")
        for watcher in self._watchers:
            watcher.started(self.match)
        pace = RealTime if self.settings.realtime else Lockstep
        self._pace = pace(self.match, self.settings.deadline or math.inf, self._overdue if self._halt else None, now)

    def _finish(self, now: float) -> None:
        self._log("match finished", score=self.match.game.outcome().score)
        self._dismiss(messages.result(self.match), None)
        self._tell_ended()
        self.matches_played += 1
        self._new_match(Phase.RESULTS, now + RESULTS_SECONDS, now)

    def _give_up(self, now: float) -> None:
        error = SessionError(ErrorCode.ROOM_CLOSED, f"the room was empty for {EMPTY_ROOM_SECONDS:.0f} s")
        if not self.settings.keep:
            self.close(error)
        elif self.phase is Phase.PLAYING:
            self._log("match abandoned")
            self._dismiss(None, error)
            self._tell_ended()
            self._new_match(Phase.LOBBY, math.inf, now)
        self._empty_until = math.inf

    def _new_match(self, phase: Phase, until: float, now: float) -> None:
        settings, spec = self.settings, self.spec
        seed = secrets.randbits(128) if settings.seed is None else settings.seed + self.matches_played
        step = spec.tick_rate // spec.snapshot_rate if settings.realtime else settings.step
        self.match = Match(spec, self._match_settings, seed, step, self.stats, self._watchers)
        self.claims = Claims(spec, self._match_settings.seats)
        self.phase, self._phase_ends, self._next_lapse = phase, until, math.inf
        self._empty_until = math.inf if settings.keep else now + EMPTY_ROOM_SECONDS
        self._pace = None

    def _remove(self, member: Member) -> None:
        self.members.remove(member)
        if member.feed:
            self.match.detach(member.feed)

    def _dismiss(self, last: pb.PlayResponse | None, error: SessionError | None) -> None:
        members, self.members = self.members, []
        for member in members:
            if last:
                member.link.send(last)
            member.link.close(error)

    def _tell_ended(self) -> None:
        for watcher in self._watchers:
            watcher.ended(self.match)

    def _overdue(self, feeds: list[Feed]) -> None:
        if claims := [member.claim for member in self.members if member.claim and member.feed in feeds]:
            self._stop(claims, f"{SILENT} {self.settings.deadline:g} s")

    def _stop(self, claims: Sequence[Claim], why: str) -> None:
        assert self._halt
        self._pace = None
        self._halt(claims, why)

    def _log(self, event: str, **facts: object) -> None:
        log.info(event, extra={"facts": {"room": self.settings.name, **facts}})
