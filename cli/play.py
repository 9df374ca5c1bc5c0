"""`fusewire play`"""

import dataclasses
import gc
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from fusewire.cli import options
from fusewire.cli.watch import LOOPBACK, Browser, Host, Port, window

if TYPE_CHECKING:
    from fusewire.matches.job import Played
    from fusewire.protocol import GameSpec, Stage

_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # loading Numba makes many objects and no garbage


def play(
    context: Context,
    bots: Annotated[
        list[str] | None,
        Argument(metavar="[BOT [BOT]]", help=f"Team 0, which attacks first, then team 1: {options.BOT_HELP}"),
    ] = None,
    game: options.Game = "defusal",
    map: options.Map = None,
    seats: options.Seats = None,
    seed: options.Seed = None,
    rounds: options.Rounds = None,
    step: options.Step = 4,
    layout: options.Layout = True,
    motor: options.Motor = True,
    realtime: options.Realtime = False,
    deadline: Annotated[float, Option(help="Seconds that a bot may take to answer. 0 lifts it, for a debugger.")] = 10,
    process_per_seat: Annotated[bool, Option("--process-per-seat", help="Not one for each team.")] = False,
    record: Annotated[Path | None, Option(help="Write a replay to this file.", show_default=False)] = None,
    overwrite: options.Overwrite = False,
    watch: Annotated[bool, Option("--watch", help="Show the match in the browser, in real time.")] = False,
    human: Annotated[bool, Option("--human", help="Play a seat yourself, in the browser.")] = False,
    seat: Annotated[int | None, Option(help="The seat for --human. By default 0.", show_default=False)] = None,
    host: Host = LOOPBACK,
    port: Port = 0,
    browser: Browser = True,
    as_json: options.AsJson = False,
) -> None:
    """Play a match on this machine, with a process for each team. A missing BOT is the reference bot."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from fusewire.agent_api.documents import checked
    from fusewire.agent_api.server import RoomSettings
    from fusewire.agent_api.server.settings import bot_seats_by_team
    from fusewire.matches.entrants import find_entrant
    from fusewire.matches.job import play_match
    from fusewire.protocol.game import find_game

    rules = {name: context.params[name] for name in (*options.ROOM_RULES, "seed")}
    rules |= _browser_rules(context, watch or human, human, seat)
    spec, given = find_game(game), bots or []
    if seats is None and not spec.teams and len(given) + human > 1:  # a free-for-all of those who are named
        rules["seats"] = seats = max(len(given) + human, min(spec.seat_range), (seat or 0) + 1)
    settings = checked(RoomSettings, rules)
    spec.check_seats(seats := spec.default_seats if seats is None else seats)
    teams = bot_seats_by_team(settings, spec, seats)
    entrants = [find_entrant(bot, spec) for bot in _bot_for_each_team(given, teams, spec)]
    if process_per_seat:
        entrants = [dataclasses.replace(entrant, process_per_seat=True) for entrant in entrants]
    side = "team" if spec.teams else "seat"
    names = [f"{side} {team} ({entrant.name if teams[team] else 'human'})" for team, entrant in enumerate(entrants)]
    visit = None
    if watch or human:
        where = window(host, port, browser)
        from fusewire.viewer.visit import Visit

        by_seat = {held: entrant.name for entrant, team in zip(entrants, teams, strict=True) for held in team}
        visit = Visit(where, by_seat | dict.fromkeys(settings.human_seats, "human"), human=human)
    with options.saying_when_compiling():
        played = play_match(
            settings,
            entrants,
            on_stage=lambda stage: None if as_json else _show_stage(stage, names),
            record=record,
            overwrite=overwrite,
            visit=visit,
            watchers=visit.watchers if visit else (),
        )
    if as_json:
        outcome = played.outcome
        result = {"score": outcome.score, "ticks": played.ticks, "state_hash": played.state_hash, **outcome.details}
        extras = {"seed": str(played.seed), "seconds": round(played.seconds, 3), "scoreboard": outcome.scoreboard}
        print(json.dumps(result | extras | {"placements": outcome.placements}))
    else:
        _show_result(played, spec, names)


def _browser_rules(context: Context, shown: bool, human: bool, seat: int | None) -> dict[str, object]:
    from fusewire.protocol import FusewireError

    if seat is not None and not human:
        raise FusewireError("--seat chooses the seat that you play: add --human")
    if not shown and options.typed(context, ["host", "port", "browser"]):
        raise FusewireError("--host, --port and --open are for the browser page: add --watch or --human")
    if shown and options.typed(context, ["realtime"]) == {"realtime": False}:
        raise FusewireError("--watch and --human play in real time: leave out --lockstep, or watch a --record of it")
    return {"realtime": True, "human_seats": [seat or 0] * human} if shown else {}


def _bot_for_each_team(given: Sequence[str], teams: Sequence[Sequence[int]], spec: "GameSpec") -> list[str]:
    """Those named go in order to the teams that have a seat for a bot."""
    from fusewire.protocol import FusewireError

    with_bots = [team for team, seats in enumerate(teams) if seats]
    if len(given) > len(with_bots):
        yours = ", one of them yours" * (len(with_bots) < len(teams))
        raise FusewireError(
            f"{spec.key} has {len(teams)} teams{yours}, and {len(given)} bots were named: leave some out"
        )
    named = dict(zip(with_bots, given, strict=False))
    return [named.get(team, "reference") for team in range(len(teams))]


def _show_stage(stage: "Stage", names: Sequence[str]) -> None:
    print(f"{stage.title:<9}{options.dashed(stage.score):^7} {names[stage.winner]} wins {stage.how}", flush=True)


def _show_result(played: "Played", spec: "GameSpec", names: Sequence[str]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    outcome, seats = played.outcome, len(played.outcome.scoreboard)
    tallies = [Column(name, justify="right") for name in ("seat", *outcome.scoreboard[0])]
    table = Table("", *tallies, box=box.SIMPLE_HEAD)
    for seat, line in enumerate(outcome.scoreboard):
        team = spec.team_of(seat, seats)
        first = seat == 0 or spec.team_of(seat - 1, seats) != team
        if first and spec.teams:
            table.add_section()
        table.add_row(names[team] if first else "", *map(str, (seat, *line.values())))
    Console(markup=False, emoji=False, highlight=False).print(table)
    best = {spec.team_of(seat, seats) for seat in outcome.placements[0]}
    first_place = " and ".join(names[team] for team in sorted(best))
    shared = "It is a draw" if len(best) == len(names) else f"First place is shared by {first_place}"
    verdict = f"The winner is {first_place}" if len(best) == 1 else shared
    print(f"{verdict}, {options.dashed(outcome.score)}.")
    print(f"{played.ticks:,} ticks in {played.seconds:.1f} s, {played.speed:.1f} times real time.")
    print(f"State hash {played.state_hash[:16]}, from --seed {played.seed}")
