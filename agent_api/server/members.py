"""Who is in a room for one match: its streams, the seats that they hold, and the practice bots that fill the rest."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol

from fusewire.agent_api.server.auth import digest, new_token
from fusewire.agent_api.server.feeds import Feed, Link
from fusewire.agent_api.server.match import HostedMatch
from fusewire.agent_api.server.settings import MAX_SPECTATORS, PRACTICE_LOADING_SECONDS, REFILL_SECONDS
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.protocol import ErrorCode, GameSpec, SessionError
from fusewire.protocol.session import HOLD_SECONDS


class ClaimKind(Enum):
    """This says how a claim came by its seats."""

    TAKEN = auto()  # from the free seats, by whoever asked first
    RESERVED = auto()  # for the holder of its token, and never given to another
    PRACTICE = auto()  # by a practice bot, which makes way for anyone


@dataclass(eq=False)
class Claim:
    """A claim is the right to some seats. It is known by its token, and never by a name."""

    seats: tuple[int, ...]
    hold: ClaimKind
    token: str = field(default_factory=new_token, repr=False)
    owner: bytes | None = field(default=None, repr=False)  # the digest of the player's token that took it
    name: str = ""
    human: bool = False
    has_played: bool = False
    earlier_holders: dict[int, int] = field(default_factory=dict)  # by seat, in this match
    lapses_at: float = math.inf  # while no stream holds it


class Claims:
    """This records who holds which seats of one match."""

    def __init__(self, spec: GameSpec, seats: int, on_release: Callable[[Claim], None]) -> None:
        self._spec, self._seats, self.on_release = spec, seats, on_release
        self._by_digest: dict[bytes, Claim] = {}
        self._holders = Counter[int]()
        self.next_lapse = math.inf

    def __iter__(self) -> Iterator[Claim]:
        return iter(list(self._by_digest.values()))

    def find(self, token: str) -> Claim | None:
        return self._by_digest.get(digest(token))

    def free_by_team(self, *, with_practice: bool) -> dict[int, list[int]]:
        """List each team's free seats. If practice bots' seats count as free, they come last."""
        holds = {seat: claim.hold for claim in self for seat in claim.seats}
        by_team: dict[int, list[int]] = {}
        for seat in sorted(range(self._seats), key=holds.__contains__):
            if seat not in holds or (with_practice and holds[seat] is ClaimKind.PRACTICE):
                by_team.setdefault(self._spec.team_of(seat, self._seats), []).append(seat)
        return by_team

    def add(self, claim: Claim) -> Claim:
        self._by_digest[digest(claim.token)] = claim
        claim.earlier_holders = {seat: self._holders[seat] for seat in claim.seats}
        self._holders.update(claim.seats)
        self.hold_until(claim, claim.lapses_at)
        return claim

    def reserve(self, seats: Sequence[int], token: str, *, human: bool = False) -> Claim:
        return self.add(Claim(tuple(seats), ClaimKind.RESERVED, token, human=human))

    def take(self, count: int, team: int | None, now: float) -> Claim:
        """Claim free seats, all on one team if any has enough, and by default on the emptiest."""
        teams = [seats for own, seats in self.free_by_team(with_practice=True).items() if team in (None, own)]
        free = [seat for seats in sorted(teams, key=len, reverse=True) for seat in seats]
        if len(free) < count:
            why = f"asked for {count} seats, and {'the room' if team is None else f'team {team}'} has {len(free)} free"
            if self.next_lapse < math.inf:
                why += f"; a dropped client's are held for up to {math.ceil(self.next_lapse - now)} s more"
            raise SessionError(ErrorCode.ROOM_FULL, why)
        for claim in self:
            if not set(claim.seats).isdisjoint(free[:count]):
                self.release(claim)
        return self.add(Claim(tuple(sorted(free[:count])), ClaimKind.TAKEN))

    def hold_until(self, claim: Claim, when: float) -> None:
        claim.lapses_at = when
        self.next_lapse = min((each.lapses_at for each in self), default=math.inf)

    def release(self, claim: Claim) -> None:
        del self._by_digest[digest(claim.token)]
        self.hold_until(claim, math.inf)
        self.on_release(claim)

    def release_lapsed(self, now: float) -> None:
        for claim in self:
            if now >= claim.lapses_at:
                self.release(claim)


class PracticeBots(Protocol):
    """Starts and stops the bots of one room. They join through the public API, like anyone."""

    def launch(self, claim: Claim) -> None: ...

    def dismiss(self, claim: Claim) -> None: ...


@dataclass(eq=False)
class Member:
    """A member is a stream that has joined a room."""

    link: Link
    claim: Claim | None  # None for a spectator
    as_json: bool
    feed: Feed | None = None  # once it is ready

    @property
    def seats(self) -> tuple[int, ...]:
        return self.claim.seats if self.claim else ()

    @property
    def is_practice(self) -> bool:
        return self.claim is not None and self.claim.hold is ClaimKind.PRACTICE


class Members:
    """This keeps a room's members and claims in step, and fills free seats with practice bots."""

    def __init__(self, match: HostedMatch, practice: PracticeBots | None) -> None:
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
        if claim and claim.hold is ClaimKind.TAKEN and hold_seats:
            self.claims.hold_until(claim, now + HOLD_SECONDS)
        elif claim and claim.hold is not ClaimKind.RESERVED:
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
            claim = Claim(tuple(seats), ClaimKind.PRACTICE, lapses_at=now + PRACTICE_LOADING_SECONDS)
            self._practice.launch(self.claims.add(claim))

    def stop_filling(self) -> None:
        self.filling, self._refill_at = False, math.inf
        for claim in self.claims:
            if claim.hold is ClaimKind.PRACTICE:
                self.claims.release(claim)

    def advance(self, now: float) -> None:
        self.claims.release_lapsed(now)
        if now >= self._refill_at:
            self.fill(now)

    def dismiss(self, last: pb.PlayResponse | None, error: SessionError | None) -> None:
        """End every stream. It leaves no cycle of references, so the match's memory is freed at once."""
        for member in list(self):
            self._remove(member)
            if last:
                member.link.send(last)
            member.link.close(error)
        self.stop_filling()
        self.claims.on_release = lambda _: None

    def _released(self, claim: Claim) -> None:
        if claim.hold is ClaimKind.PRACTICE and self._practice:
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
