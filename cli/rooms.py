"""`fusewire rooms`"""

import json
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option, Typer

from fusewire.cli import options

if TYPE_CHECKING:
    from fusewire.agent_api.rooms import Rooms

app = Typer(help="List, create and close the rooms of a running server.", no_args_is_help=True)
Name = Annotated[str, Argument(help="The room's name.")]


def _rooms(server: str | None, token_file: Path | None, ca: str | None) -> "Rooms":
    from fusewire.agent_api.rooms import Rooms

    return Rooms(server, token=options.token_in(token_file), ca=ca)


@app.command("list")
def list_rooms(
    server: options.Server = None,
    token_file: options.TokenFile = None,
    ca: options.Ca = None,
    as_json: options.AsJson = False,
) -> None:
    """Show each room. The operator's token adds tick lateness, skips and bytes a seat."""
    from google.protobuf.json_format import MessageToDict
    from rich.console import Console
    from rich.table import Table

    from fusewire.protocol.errors import printable

    rooms = _rooms(server, token_file, ca).list()
    if as_json:
        print(json.dumps({"rooms": [MessageToDict(room, True, preserving_proto_field_name=True) for room in rooms]}))
        return
    operator = any(room.HasField("health") for room in rooms)
    more = ("late ms\n99%/max", "skipped", "B/s a\nseat") if operator else ()
    table = Table("room", "game", "clock", "phase", "free", "tick", *more, box=None, pad_edge=False)
    for room in rooms:
        health, clock = room.health, "real time" if room.realtime else "lockstep"
        cells = [room.name, room.game, clock, room.phase, f"{room.free_seats}/{room.seats}", str(room.tick)]
        if operator:
            late = f"{health.lateness_p99_ms:.1f}/{health.lateness_max_ms:.0f}" if room.realtime else "-"
            cells += [late, str(health.skipped), f"{health.seat_bytes_per_second:,.0f}"]
        table.add_row(*map(printable, cells))
    Console(markup=False, emoji=False, highlight=False).print(table)


@app.command()
def create(
    *,
    context: Context,
    name: Name,
    game: options.Game = "defusal",
    map: options.Map = None,
    seats: options.Seats = None,
    rounds: options.Rounds = None,
    step: options.Step = 4,
    layout: options.Layout = True,
    motor: options.Motor = True,
    realtime: options.Realtime = True,
    deadline: options.Deadline = 1,
    wait: options.Wait = 10,
    countdown: options.Countdown = 3,
    fill: options.Fill = False,
    keep: Annotated[bool, Option("--keep", help="Stay open with nobody in it.")] = False,
    reserved: Annotated[bool, Option("--reserved", help="Print a token for each team. Nobody else may play.")] = False,
    server: options.Server = None,
    token_file: options.TokenFile = None,
    ca: options.Ca = None,
) -> None:
    """Open a room, with the operator's token. A map is read on this machine."""
    from fusewire.protocol import FusewireError
    from fusewire.protocol.game import find_game

    settings = options.typed(context, (*options.ROOM_RULES, *options.ROOM_FLOW, "keep", "reserved"))
    if settings.pop("map", None) is not None:
        reader = find_game(game).read_map
        settings["map_text"] = resolve_name(reader)(map) if reader else map
    if outside := [key for key, value in settings.items() if type(value) is int and not 0 <= value < 2**32]:
        raise FusewireError(f"--{outside[0]} is out of range")
    created = _rooms(server, token_file, ca).create(name, **settings)
    print(f"Opened {name}, with {created.room.seats} seats.")
    for team, token in enumerate(created.team_tokens):
        print(f"Team {team}'s token: {token}")


@app.command()
def close(
    name: Name, server: options.Server = None, token_file: options.TokenFile = None, ca: options.Ca = None
) -> None:
    """Close a room, with the operator's token."""
    _rooms(server, token_file, ca).close(name)
    print(f"Closed {name}.")
