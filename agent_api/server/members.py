"""Who is in a room for one match: its streams, their seats, and the practice bots that fill the rest."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from fusewire.agent_api.server.claims import Claim, Claims, Hold
from fusewire.agent_api.server.feed import Feed, Link
from fusewire.agent_api.server.limits import MAX_SPECTATORS, PRACTICE_LOADING_SECONDS, REFILL_SECONDS
from fusewire.agent_api.server.match import Match
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.protocol import ErrorCode, SessionError
from fusewire.protocol.session import HOLD_SECONDS


class PracticeBots(Protocol):
    """Starts and stops the bots of one room. They join through the public API, like anyone."""

    def summon(self, claim: Claim) -> None: ...

    def dismiss(self, claim: Claim) -> None: ...


@dataclass(eq=False)
class Member:
    link: Link
    claim: Claim | None  # None for a spectator
    as_json: bool
    feed: Feed | None = None  # once it is ready

    @property
    def seats(self) -> tuple[int, ...]:
        return self.claim.seats if self.claim else ()

    @property
    def is_practice(self) -> bool:
        return self.claim is not None and self.claim.hold is Hold.PRACTICE


class Members:
    def __init__(self, match: Match, practice: PracticeBots | None) -> None:
        self._match, self._practice = match, practice
        self._members: list[Member] = []
        self.claims = Claims(match.spec, match.settings.seats, self._released)
        self.filling = False
        self._refill_at, self._filled_at = math.inf, -math.inf

    def __iter__(self) -> Iterator[Member]:
        return iter(self._members)

    @property
    def wake_at(self) -> float:
        return min(self.claims.next_lapse, self._refill_at)

    @property
    def spectators(self) -> int:
        return sum(member.claim is None for member in self)

    def admit(self, link: Link, claim: Claim | None, as_json: bool) -> Member:
        if claim:
            self.expel(claim, SessionError(ErrorCode.REPLACED, "another stream resumed these seats"))
            self.claims.hold_until(claim, math.inf)
        elif self.spectators >= MAX_SPECTATORS:
            raise SessionError(ErrorCode.ROOM_FULL, f"the room has its {MAX_SPECTATORS} spectators")
        self._members.append(member := Member(link, claim, as_json))
        return member

    def ready(self, member: Member, now: float) -> Feed:
        claim = member.claim
        resuming = bool(claim and claim.has_played)
        member.feed = self._match.attach(member.link, member.seats, resuming=resuming, as_json=member.as_json, now=now)
        if claim:
            claim.has_played, member.feed.human = True, claim.human
            self._match.names.update(dict.fromkeys(claim.seats, claim.name))
        return member.feed

    def leave(self, member: Member, now: float, *, hold_seats: bool) -> None:
        self._remove(member)
        claim = member.claim
        if claim and claim.hold is Hold.TAKEN and hold_seats:
            self.claims.hold_until(claim, now + HOLD_SECONDS)
        elif claim and claim.hold is not Hold.RESERVED:
            self.claims.release(claim)

    def fill(self, now: float) -> None:
        """Give the free seats to practice bots, now and whenever seats come free."""
        assert self._practice
        # Not too often, or joining and leaving in a loop would start a process each time.
        self.filling, self._refill_at = True, self._filled_at + REFILL_SECONDS
        if now < self._refill_at:
            return
        self._refill_at, self._filled_at = math.inf, now
        for seats in self.claims.free_by_team(with_practice=False).values():
            claim = Claim(tuple(seats), Hold.PRACTICE, lapses_at=now + PRACTICE_LOADING_SECONDS)
            self._practice.summon(self.claims.add(claim))

    def stop_filling(self) -> None:
        self.filling, self._refill_at = False, math.inf
        for claim in self.claims:
            if claim.hold is Hold.PRACTICE:
                self.claims.release(claim)

    def advance(self, now: float) -> None:
        self.claims.release_lapsed(now)
        if now >= self._refill_at:
            self.fill(now)

    def dismiss(self, last: pb.PlayResponse | None, error: SessionError | None) -> None:
        """For good. It leaves no cycle of references, so the match's memory is freed at once."""
        for member in list(self):
            self._remove(member)
            if last:
                member.link.send(last)
            member.link.close(error)
        self.stop_filling()
        self.claims.on_release = lambda _: None

    def _released(self, claim: Claim) -> None:
        if claim.hold is Hold.PRACTICE and self._practice:
            self.expel(claim, SessionError(ErrorCode.REPLACED, "a practice bot is no longer needed here"))
            self._practice.dismiss(claim)
        if self.filling:
            self._refill_at = self._filled_at + REFILL_SECONDS

    def expel(self, claim: Claim, error: SessionError) -> None:
        for member in [member for member in self if member.claim is claim]:
            self._remove(member)
            member.link.close(error)

    def _remove(self, member: Member) -> None:
        self._members.remove(member)
        if member.feed:
            self._match.detach(member.feed)
