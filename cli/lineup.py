"""Who plays each team of a match that `fusewire play` stages."""

import dataclasses
from collections.abc import Sequence

from fusewire.agent_api.server import RoomSettings
from fusewire.agent_api.server.settings import bot_seats_by_team
from fusewire.matches.entrants import find_entrant
from fusewire.protocol import FusewireError, GameSpec

_PERSON = "human"


def seats_for_those_named(spec: GameSpec, bots: Sequence[str], human_seat: int | None) -> int | None:
    """A free-for-all of two or more named players seats just them. None leaves it to the game."""
    named = len(bots) + (human_seat is not None)
    return None if spec.teams or named < 2 else max(named, min(spec.seat_range), (human_seat or 0) + 1)


class Lineup:
    """The bots that are named go in order to the teams that have a seat for one. The rest get the reference bot."""

    def __init__(self, spec: GameSpec, settings: RoomSettings, bots: Sequence[str], *, process_per_seat: bool) -> None:
        spec.check_seats(seats := spec.default_seats if settings.seats is None else settings.seats)
        self.spec, self._human_seats = spec, settings.human_seats
        self._bot_seats = bot_seats_by_team(settings, spec, seats)
        self.entrants = [find_entrant(bot, spec) for bot in self._bot_for_each_team(bots)]
        if process_per_seat:
            self.entrants = [dataclasses.replace(entrant, process_per_seat=True) for entrant in self.entrants]

    def team_name(self, team: int, seat: int | None = None) -> str:
        """Name a team by all who play for it or, given one of its seats, by that seat's player."""
        names = self.seat_names()
        seats = self.spec.seats_by_team(len(names))[team] if seat is None else [seat]
        players = " + ".join(dict.fromkeys(names[each] for each in seats))
        return f"{'team' if self.spec.teams else 'seat'} {team} ({players})"

    def seat_names(self) -> dict[int, str]:
        teams = zip(self.entrants, self._bot_seats, strict=True)
        bots = {seat: entrant.name for entrant, seats in teams for seat in seats}
        return bots | dict.fromkeys(self._human_seats, _PERSON)

    def _bot_for_each_team(self, bots: Sequence[str]) -> list[str]:
        teams = range(len(self._bot_seats))
        with_bots = [team for team in teams if self._bot_seats[team]]
        if len(bots) > len(with_bots):
            yours = ", one of them yours" * (len(with_bots) < len(teams))
            raise FusewireError(
                f"{self.spec.key} has {len(teams)} teams{yours}, and {len(bots)} bots were named: leave some out"
            )
        named = dict(zip(with_bots, bots, strict=False))
        return [named.get(team, "reference") for team in teams]
