"""Asking the processor for the next match's state while it works on this one."""

from fusewire.games.defusal.state import MATCH, MatchState
from fusewire.jit import rule
from fusewire.jit.prefetching import prefetch, prefetch_span


def _part(name: str) -> tuple[int, int]:
    """Where an array of a match's record starts, and the size of each entry."""
    assert MATCH.fields
    return MATCH.fields[name][1], MATCH[name].base.itemsize


(_PLAYERS, _PLAYER), (_EVENTS, _LOG), (_EARS, _EAR) = map(_part, ("players", "events", "ears"))
_SOURCE = MATCH["ears"].base["sources"].base.itemsize


@rule
def fetch_seat(match: MatchState, seat: int) -> None:
    prefetch_span(match, _PLAYERS + seat * _PLAYER, _PLAYER)
    for source in range(match.seats):
        prefetch(match, _EARS + seat * _EAR + source * _SOURCE)
    prefetch(match, _EVENTS + seat * _LOG)
