"""The `fusewire` command. Each subcommand imports what it needs when it runs, so that all start quickly."""

import gc
import io
import os
import sys

import typer

from fusewire.cli import (
    bot,
    budget,
    compare,
    conform,
    games,
    inspect,
    ladder,
    map,
    new,
    play,
    replay,
    rooms,
    schema,
    serve,
    watch,
)

app = typer.Typer(
    help="Bots play 5v5 bomb defusal over gRPC.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(new.new)
app.command()(play.play)
app.command()(watch.watch)
app.command()(compare.compare)
app.command()(serve.serve)
app.command()(bot.bot)
app.command()(serve.keys)
app.add_typer(rooms.app, name="rooms")
app.add_typer(replay.app, name="replay")
app.add_typer(map.app, name="map")
app.command()(games.games)
app.command()(budget.budget)
app.command()(inspect.inspect)
app.command()(schema.schema)
app.add_typer(conform.app, name="conform")
app.add_typer(ladder.app, name="ladder")


def main() -> None:
    # Before gRPC loads, or it would log what we report ourselves.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # A bot's name must not end a match on a terminal that lacks its letters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except Exception as error:
        # Only now, since these load NumPy, which --help does not need.
        from fusewire.agent_api.server.diagnostics import format_error, game_frames
        from fusewire.protocol import FusewireError

        if game_frames(error):
            sys.exit(f"{format_error(error)}\nerror: the game's code raised an exception: see its traceback above")
        if not isinstance(error, FusewireError):
            raise
        sys.exit(f"error: {error}")
    finally:
        gc.freeze()  # or the interpreter would walk all of Numba on its way out
