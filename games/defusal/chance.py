"""Seeded chance with no state: each draw is a keyed hash of when it is made, for whom and why.

So no draw depends on how many came before, which would tell a seat what others did unseen.
"""

from fusewire.games.defusal.state import MatchState
from fusewire.jit import rule

ORDER, TREMOR, SPREAD, SPAWN, CARRIER, TRAINING = range(6)
_WORD = 0xFFFF_FFFF
_PLACES_A_DRAW = 5  # they use at most 19 of its 32 bits


@rule
def _rotate(word: int, bits: int) -> int:
    return (word << bits | word >> 32 - bits) & _WORD


@rule
def draw(match: MatchState, purpose: int, seat: int) -> int:
    """32 random bits. This is Chaskey's permutation between two uses of the key, since seats see its results."""
    a, b, c, d = match.key[0] ^ match.tick, match.key[1] ^ purpose, match.key[2] ^ seat, match.key[3]
    for _ in range(8):
        a = a + b & _WORD
        b, a = _rotate(b, 5) ^ a, _rotate(a, 16)
        c = c + d & _WORD
        d = _rotate(d, 8) ^ c
        a = a + d & _WORD
        d = _rotate(d, 13) ^ a
        c = c + b & _WORD
        b, c = _rotate(b, 7) ^ c, _rotate(c, 16)
    return a ^ match.key[0]


@rule
def shuffle_seats(match: MatchState) -> None:
    """Draw this tick's order. Only a full shuffle is fair to three or more who contest one thing."""
    bits = match.order[0] = 0
    for seat in range(1, match.seats):
        if seat % _PLACES_A_DRAW == 1:
            bits = draw(match, ORDER, seat)
        bits = (bits & _WORD) * (seat + 1)
        place = bits >> 32
        match.order[seat] = match.order[place]
        match.order[place] = seat
