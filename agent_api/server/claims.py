"""Who holds which seats. Seats are known by token, never by name."""

import hashlib
import math
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from fusewire.protocol import ErrorCode, GameSpec, SessionError


def new_token() -> str:
    return secrets.token_hex(16)


def digest(token: str) -> bytes:
    """Tokens are looked up by hash, so the time that it takes tells nothing of them."""
    return hashlib.sha256(token.encode()).digest()


@dataclass(eq=False)
class Claim:
    seats: tuple[int, ...]
    token: str = field(repr=False)
    reserved: bool  # made for a client that is yet to come, and never given to another
    name: str = ""
    has_played: bool = False
    lapses_at: float = math.inf  # once its stream has dropped


class Claims:
    """The seats of one match."""

    def __init__(self, spec: GameSpec, seats: int) -> None:
        self._spec, self._seats = spec, seats
        self._by_digest: dict[bytes, Claim] = {}

    def __iter__(self) -> Iterator[Claim]:
        return iter(list(self._by_digest.values()))

    def find(self, token: str) -> Claim | None:
        return self._by_digest.get(digest(token))

    def free_seats(self) -> list[int]:
        taken = {seat for claim in self for seat in claim.seats}
        return [seat for seat in range(self._seats) if seat not in taken]

    def reserve(self, seats: Sequence[int], token: str) -> Claim:
        return self._add(Claim(tuple(seats), token, reserved=True))

    def take(self, count: int, team: int | None, now: float) -> Claim:
        """Free seats, all on one team if any has enough, and by default on the emptiest."""
        by_team: dict[int, list[int]] = {}
        for seat in self.free_seats():
            if team in (None, own := self._spec.team_of(seat, self._seats)):
                by_team.setdefault(own, []).append(seat)
        free = [seat for seats in sorted(by_team.values(), key=len, reverse=True) for seat in seats]
        if len(free) < count:
            raise SessionError(ErrorCode.ROOM_FULL, self._why_full(count, len(free), team, now))
        return self._add(Claim(tuple(sorted(free[:count])), new_token(), reserved=False))

    def release(self, claim: Claim) -> None:
        del self._by_digest[digest(claim.token)]

    def _add(self, claim: Claim) -> Claim:
        self._by_digest[digest(claim.token)] = claim
        return claim

    def _why_full(self, wanted: int, free: int, team: int | None, now: float) -> str:
        why = f"asked for {wanted} seats, and {'the room' if team is None else f'team {team}'} has {free} free"
        soonest = min((claim.lapses_at for claim in self), default=math.inf)
        return (
            why if soonest == math.inf else f"{why}; a dropped client's are held for {math.ceil(soonest - now)} s more"
        )
