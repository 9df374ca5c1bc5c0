"""What `fusewire play` prints."""

import json
from typing import TYPE_CHECKING

from fusewire.cli.lineup import Lineup
from fusewire.cli.terminal import dashed
from fusewire.matches.job import JobResult
from fusewire.protocol import Outcome, Stage

if TYPE_CHECKING:
    from rich.table import Table


def show_stage(stage: Stage, lineup: Lineup) -> None:
    print(f"{stage.title:<9}{dashed(stage.score):^7} {lineup.team_name(stage.winner)} wins {stage.how}", flush=True)


def show_json(played: JobResult) -> None:
    outcome = played.outcome
    result = {"score": outcome.score, "ticks": played.ticks, "state_hash": played.state_hash, **outcome.details}
    extras = {"seed": str(played.seed), "seconds": round(played.seconds, 3), "scoreboard": outcome.scoreboard}
    print(json.dumps(result | extras | {"placements": outcome.placements}))


def show_result(played: JobResult, lineup: Lineup) -> None:
    from rich.console import Console

    outcome = played.outcome
    table = _by_team(outcome, lineup) if lineup.spec.teams else _by_place(outcome, lineup)
    Console(markup=False, emoji=False, highlight=False).print(table)
    print(f"{_verdict(outcome, lineup)}, {dashed(outcome.score)}.")
    print(f"{played.ticks:,} ticks in {played.seconds:.1f} s, {played.speed:.1f} times real time.")
    print(f"State hash {played.state_hash[:16]}, from --seed {played.seed}")


def _by_team(outcome: Outcome, lineup: Lineup) -> "Table":
    table = _table("seat", *outcome.scoreboard[0])
    for team, seats in enumerate(lineup.spec.seats_by_team(len(outcome.scoreboard))):
        names = [lineup.team_name(team, seat) for seat in seats]
        for seat, own, above in zip(seats, names, ["", *names], strict=False):
            name = "" if own == above else own
            table.add_row(name, *map(str, (seat, *outcome.scoreboard[seat].values())), end_section=seat == seats[-1])
    return table


def _by_place(outcome: Outcome, lineup: Lineup) -> "Table":
    table = _table("place", "score", *outcome.scoreboard[0])
    for place, seats in enumerate(outcome.placements, 1):
        for seat in seats:
            numbers = place, outcome.score[seat], *outcome.scoreboard[seat].values()
            table.add_row(lineup.team_name(seat), *map(str, numbers))
    return table


def _table(*titles: str) -> "Table":
    from rich import box
    from rich.table import Column, Table

    return Table("", *(Column(title, justify="right") for title in titles), box=box.SIMPLE_HEAD)


def _verdict(outcome: Outcome, lineup: Lineup) -> str:
    best = sorted({lineup.spec.team_of(seat, len(outcome.scoreboard)) for seat in outcome.placements[0]})
    names = " and ".join(map(lineup.team_name, best))
    if len(best) == 1:
        return f"The winner is {names}"
    return "It is a draw" if len(best) == len(lineup.entrants) else f"First place is shared by {names}"
