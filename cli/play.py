"""`fusewire play`"""

import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from fusewire.cli import options
from fusewire.cli.terminal import saying_when_compiling
from fusewire.cli.watch import LOOPBACK, Browser, Host, Port, page_options

if TYPE_CHECKING:
    from fusewire.cli.lineup import Lineup
    from fusewire.viewer.bridge import PageOptions
    from fusewire.viewer.live import LocalViewer

_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # loading Numba makes many objects and no garbage


def play(
    *,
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
    from fusewire.agent_api.server import RoomSettings
    from fusewire.cli.lineup import Lineup, seats_for_those_named
    from fusewire.cli.play_results import show_json, show_result, show_stage
    from fusewire.files.documents import checked
    from fusewire.matches.job import play_match
    from fusewire.protocol.game import find_game

    rules = {name: context.params[name] for name in (*options.ROOM_RULES, "seed")}
    rules |= _browser_rules(context, watch or human, human, seat)
    spec = find_game(game)
    if seats is None:
        rules["seats"] = seats_for_those_named(spec, bots or [], (seat or 0) if human else None)
    settings = checked(RoomSettings, rules)
    lineup = Lineup(spec, settings, bots or [], process_per_seat=process_per_seat)
    viewer = _viewer(page_options(host, port, browser), lineup, human) if watch or human else None
    with saying_when_compiling():
        played = play_match(
            settings,
            lineup.entrants,
            on_stage=lambda stage: None if as_json else show_stage(stage, lineup),
            record=record,
            overwrite=overwrite,
            visit=viewer,
            watchers=viewer.watchers if viewer else (),
        )
    if as_json:
        show_json(played)
    else:
        show_result(played, lineup)
    for note in played.notes:
        print(f"warning: {note}", file=sys.stderr)


def _viewer(where: "PageOptions", lineup: "Lineup", human: bool) -> "LocalViewer":
    from fusewire.viewer.live import LocalViewer

    return LocalViewer(where, lineup.seat_names(), human=human)


def _browser_rules(context: Context, shown: bool, human: bool, seat: int | None) -> dict[str, object]:
    from fusewire.protocol import FusewireError

    if seat is not None and not human:
        raise FusewireError("--seat chooses the seat that you play: add --human")
    if not shown and options.typed(context, ["host", "port", "browser"]):
        raise FusewireError("--host, --port and --open are for the browser page: add --watch or --human")
    if shown and options.typed(context, ["realtime"]) == {"realtime": False}:
        raise FusewireError("--watch and --human play in real time: leave out --lockstep, or watch a --record of it")
    return {"realtime": True, "human_seats": [seat or 0] * human} if shown else {}
