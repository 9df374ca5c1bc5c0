"""Giving a lost round up, to keep a rifle for the next."""

from fusewire.agent_api.defusal import Point
from fusewire.protocol.defusal import Place, Snapshot
from fusewire.protocol.defusal.tuning import HALF_ROUNDS, ROUNDS_TO_WIN
from fusewire.reference_bot.bearings import distance
from fusewire.reference_bot.orders import Order

HOPELESS_ODDS = 3  # enemies for each of the team, at which a rifle is worth more than the try
COMMITTED = 15.0  # metres from the objective within which it is too late to leave


class Saver:
    def __init__(self, seen: Snapshot) -> None:
        self.retreat = Order("save", Point(seen.me.x, seen.me.y))
        self._leaving = False

    def order(self, seen: Snapshot, objective: Place) -> Order | None:
        me, match = seen.me, seen.match
        hopeless = me.has_rifle and len(match.living(1 - me.team)) >= HOPELESS_ODDS * len(match.living(me.team))
        # The way home may pass the objective, so one who has left does not weigh the distance again.
        self._leaving = hopeless and not is_last_chance(seen) and (self._leaving or distance(me, objective) > COMMITTED)
        return self.retreat if self._leaving else None


def is_last_chance(seen: Snapshot) -> bool:
    """Whether losing this round ends the half or the match, so that nothing is worth keeping."""
    match = seen.match
    return match.round % HALF_ROUNDS == 0 or match.score[1 - seen.me.team] == ROUNDS_TO_WIN - 1
