"""`fusewire serve` hosts rooms, from its flags and an optional file of settings. `fusewire keys` makes its secrets."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from fusewire.cli import options
from fusewire.cli.terminal import saying_when_compiling

_SERVER = ("host", "port", "keys", "tls", "record", "record_limit_mb")


def serve(
    *,
    context: Context,
    config: Annotated[Path | None, Option(help="A TOML file of settings and rooms. Flags override it.")] = None,
    host: Annotated[str, Option(help="Any but loopback needs --keys, and always uses TLS and tokens.")] = "127.0.0.1",
    port: Annotated[int, Option(help="0 picks a free one.")] = 7355,
    keys: Annotated[Path | None, Option(help="A folder that `fusewire keys` made.")] = None,
    tls: Annotated[bool, Option("--tls", help="Use TLS and require tokens, on loopback too.")] = False,
    record: Annotated[Path | None, Option(help="A folder for every match's replay.")] = None,
    record_limit_mb: Annotated[int, Option(help="Record no new match once the folder holds this much.")] = 10_000,
    game: options.Game = "defusal",
    map: options.Map = None,
    seats: options.Seats = None,
    seed: options.Seed = None,
    rounds: options.Rounds = None,
    step: options.Step = 4,
    layout: options.Layout = True,
    motor: options.Motor = True,
    realtime: options.Realtime = True,
    deadline: options.Deadline = 1,
    wait: options.Wait = 10,
    countdown: options.Countdown = 3,
    fill: options.Fill = False,
) -> None:
    """Host rooms for bots that connect, until Ctrl-C. The game's flags set up the room called main."""
    from fusewire.agent_api.server import RoomSettings
    from fusewire.files.documents import checked
    from fusewire.matches.daemon import ServerSettings, read_server_settings, run_server

    stored = read_server_settings(config) if config else ServerSettings()
    rules = options.typed(context, (*options.ROOM_RULES, *options.ROOM_FLOW, "seed"))
    rooms = [room.model_dump() for room in stored.rooms]
    main = next((room for room in rooms if room["name"].lower() == "main"), None)
    if main:
        main |= rules
    elif rules or not rooms:
        rooms.insert(0, {"keep": True, **rules})
    rooms = [checked(RoomSettings, room).model_dump() for room in rooms]
    settings = checked(ServerSettings, {**stored.model_dump(), **options.typed(context, _SERVER), "rooms": rooms})
    with saying_when_compiling():
        run_server(settings, lambda address: print(f"listening on {address}", flush=True))


def keys(
    folder: Annotated[Path, Argument(help="Where to put them.")],
    host: Annotated[
        list[str] | None, Option(help="A name or address that clients will dial. Repeat it for more.")
    ] = None,
) -> None:
    """Make a token for each role, and a TLS certificate, for `fusewire serve --keys`."""
    from fusewire.agent_api.server.auth import create_keys

    create_keys(folder, host or [])
    print(f"Wrote to {str(folder)!r}:")
    print("  server.crt       give this to every client")
    print("  player.token     give this to those who may play")
    print("  spectator.token  sees everything in every room: keep it from players")
    print("  operator.token   opens and closes rooms")
    print("  server.key       never leaves the server")
