"""Who holds which seats of a match. Seats are known by token, never by name."""

import hashlib
import math
import secrets
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from fusewire.protocol import ErrorCode, GameSpec, SessionError


def new_token() -> str:
    return secrets.token_hex(16)


def digest(token: str) -> bytes:
    """Tokens are looked up by hash, so the time that it takes tells nothing of them."""
    return hashlib.sha256(token.encode()).digest()


class Hold(Enum):
    TAKEN = auto()  # from the free seats, by whoever asked first
    RESERVED = auto()  # for the holder of its token, and never given to another
    PRACTICE = auto()  # by a practice bot, which makes way for anyone


@dataclass(eq=False)
class Claim:
    seats: tuple[int, ...]
    hold: Hold
    token: str = field(default_factory=new_token, repr=False)
    owner: bytes | None = field(default=None, repr=False)  # the digest of the player's token that took it
    name: str = ""
    human: bool = False
    has_played: bool = False
    earlier_holders: dict[int, int] = field(default_factory=dict)  # by seat, in this match
    lapses_at: float = math.inf  # while no stream holds it


class Claims:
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
        """With practice bots' seats, the seats that nobody has come first."""
        holds = {seat: claim.hold for claim in self for seat in claim.seats}
        by_team: dict[int, list[int]] = {}
        for seat in sorted(range(self._seats), key=holds.__contains__):
            if seat not in holds or (with_practice and holds[seat] is Hold.PRACTICE):
                by_team.setdefault(self._spec.team_of(seat, self._seats), []).append(seat)
        return by_team

    def add(self, claim: Claim) -> Claim:
        self._by_digest[digest(claim.token)] = claim
        claim.earlier_holders = {seat: self._holders[seat] for seat in claim.seats}
        self._holders.update(claim.seats)
        self.hold_until(claim, claim.lapses_at)
        return claim

    def reserve(self, seats: Sequence[int], token: str, *, human: bool = False) -> Claim:
        return self.add(Claim(tuple(seats), Hold.RESERVED, token, human=human))

    def take(self, count: int, team: int | None, now: float) -> Claim:
        """Free seats, all on one team if any has enough, and by default on the emptiest."""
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
        return self.add(Claim(tuple(sorted(free[:count])), Hold.TAKEN))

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
