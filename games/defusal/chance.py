"""Seeded chance with no state: each draw is a keyed hash of when it is made, for whom and why.

So no draw depends on how many came before, which would tell a seat what others did unseen.
"""

from fusewire.games.defusal.state import MatchState, Player
from fusewire.jit import inlined_rule, rule
from fusewire.jit.lanes import members

ORDER, TREMOR, SPREAD, SPAWN, CARRIER, TRAINING = range(6)
_WORD = 0xFFFF_FFFF
_PLACES_A_DRAW = 5  # they use at most 19 of its 32 bits


@inlined_rule
def _rotate(word: int, bits: int) -> int:
    return (word << bits | word >> 32 - bits & (1 << bits) - 1) & _WORD


@inlined_rule
def draw(match: MatchState, purpose: int, seat: int) -> int:
    """Return 32 random bits for this tick."""
    return draw_for(match, match.tick, purpose, seat)


@rule
def draw_for(match: MatchState, moment: int, purpose: int, seat: int) -> int:
    """Return 32 random bits. This is Chaskey's permutation between two uses of the key, since seats see its results."""
    key, zero = match.key, seat ^ seat  # the zero gives each word the seat's type, which may be lanes
    a, b, c, d = zero ^ key[0] ^ moment, zero ^ key[1] ^ purpose, key[2] ^ seat, zero ^ key[3]
    for _ in range(8):
        a = a + b & _WORD
        b, a = _rotate(b, 5) ^ a, _rotate(a, 16)
        c = c + d & _WORD
        d = _rotate(d, 8) ^ c
        a = a + d & _WORD
        d = _rotate(d, 13) ^ a
        c = c + b & _WORD
        b, c = _rotate(b, 7) ^ c, _rotate(c, 16)
    return a ^ key[0]


@rule
def _shuffle_seats(match: MatchState) -> None:
    """Draw this tick's order. Only a full shuffle is fair to three or more who contest one thing."""
    match.order_tick = match.tick
    bits = match.order[0] = 0
    for seat in range(1, match.seats):
        if seat % _PLACES_A_DRAW == 1:
            bits = draw(match, ORDER, seat)
        bits = (bits & _WORD) * (seat + 1)
        place = bits >> 32
        match.order[seat] = match.order[place]
        match.order[place] = seat
    for place in range(match.seats):
        match.players[match.order[place]].turn = place


@rule
def turns_of(match: MatchState, seats: int) -> int:
    """Turn a mask of seats into a mask of their turns on this tick. The order is drawn only if it can matter."""
    if seats & seats - 1 and match.order_tick != match.tick:
        _shuffle_seats(match)
    turns = 0
    for seat in members(seats):
        turns |= 1 << match.players[seat].turn
    return turns


@inlined_rule
def player_at(match: MatchState, turn: int) -> Player:
    return match.players[match.order[turn]]


@rule
def first_of(match: MatchState, seats: int) -> Player:
    """Return the player whose turn comes first, of one or more."""
    for turn in members(turns_of(match, seats)):
        return player_at(match, turn)
    return match.players[0]
