"""`fusewire conform`"""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from fusewire.cli import options
from fusewire.cli.terminal import saying_when_compiling

if TYPE_CHECKING:
    from fusewire.conformance.report import Verdict

app = Typer(help="Prove a codec, an agent, a server or a game right.", no_args_is_help=True)

Junit = Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML here.", show_default=False)]
Only = Annotated[
    list[str] | None, Option(metavar="TEXT", help="Run the cases with this in their name.", show_default=False)
]
Timeout = Annotated[float, Option(min=0.01, max=3600, help="Seconds to wait for each answer.")]


class Part(StrEnum):
    DECODE = auto()
    ENCODE = auto()


@app.command()
def codec(
    command: Annotated[
        list[str] | None, Argument(metavar="[-- COMMAND...]", help="The testee. By default, our own codec.")
    ] = None,
    part: Annotated[Part | None, Option(case_sensitive=False, help="For a testee that does only one.")] = None,
    export: Annotated[Path | None, Option(metavar="DIR", help="Copy the vectors here, and run nothing.")] = None,
    game: Annotated[str, Option(help="Whose snapshots and commands.")] = "defusal",
    strict: Annotated[bool, Option("--strict", help="Also require the blocks and names added later.")] = False,
    only: Only = None,
    timeout: Timeout = 10,
    junit: Junit = None,
) -> None:
    """Run the golden vectors against a snapshot decoder and command encoder, over a pipe."""
    from fusewire.conformance.codec import vectors
    from fusewire.conformance.codec.runner import OWN_TESTEE, check_codec
    from fusewire.conformance.report import chosen
    from fusewire.protocol import FusewireError
    from fusewire.protocol.game import find_game

    schema = find_game(game).schema
    if export:
        if command or part or only or junit or strict:
            raise FusewireError("--export copies every vector and runs nothing: give it alone")
        vectors.export(schema, export)
        print(f"The vectors are in {str(export)!r}.")
        return
    cases = chosen([each for each in vectors.vectors_of(schema) if part in (None, each.part)], only or ())
    _finish("codec", check_codec(command or OWN_TESTEE, schema, cases, timeout, strict=strict), junit)


@app.command()
def agent(
    bot: Annotated[str, Argument(metavar="BOT", help=options.BOT_HELP, show_default=False)],
    game: options.Game = "defusal",
    only: Only = None,
    timeout: Timeout = 20,
    junit: Junit = None,
) -> None:
    """Put an agent through scripted situations, with no floor plan."""
    from fusewire.conformance.agent.runner import check_agent
    from fusewire.matches.entrants import find_entrant
    from fusewire.protocol.game import find_game

    spec = find_game(game)
    entrant = find_entrant(bot, spec)
    with saying_when_compiling():
        _finish("agent", check_agent(entrant, spec, only or (), timeout), junit)


@app.command()
def server(
    server: Annotated[
        str | None, Option(metavar="HOST:PORT", help="By default, start and check our own.", show_default=False)
    ] = None,
    room: Annotated[
        list[str] | None, Option(metavar="NAME", help="One of each kind; main by default.", show_default=False)
    ] = None,
    game: Annotated[str | None, Option(help="For our own server's rooms.", show_default=False)] = None,
    slow: Annotated[bool, Option("--slow", help="Also wait out the long timers: about four minutes.")] = False,
    only: Only = None,
    timeout: Timeout = 20,
    junit: Junit = None,
) -> None:
    """Check a server against the session rules. A token, if one is needed, comes from FUSEWIRE_TOKEN."""
    from fusewire.agent_api.server.settings import DEFAULT_ROOM
    from fusewire.conformance.server.client import Target
    from fusewire.conformance.server.runner import check_server, own_server
    from fusewire.protocol import FusewireError
    from fusewire.protocol.game import DEFAULT_GAME

    if game and server:
        raise FusewireError("another server's rooms choose their own game: leave --game out")
    if room and server is None:
        raise FusewireError("--room names a room of another server: give --server too")
    with ExitStack() as stack:
        if server is None:
            stack.enter_context(saying_when_compiling())
            target = stack.enter_context(own_server(game or DEFAULT_GAME))
        else:
            tokens = (os.environ.get(name, "") for name in ("FUSEWIRE_TOKEN", "FUSEWIRE_SPECTATOR_TOKEN"))
            target = Target(server, tuple(room or [DEFAULT_ROOM]), *tokens)
        _finish("server", check_server(target, only or (), timeout, slow=slow), junit)


@app.command()
def game(
    key: Annotated[str, Argument(metavar="KEY", help="An installed game, as `fusewire games` lists it.")],
    seed: Annotated[int, Option(min=0, max=2**64, help="For the matches and the wild commands.")] = 0,
    rounds: Annotated[int | None, Option(min=1, help="Shorten a game that has rounds.", show_default=False)] = None,
    minutes: Annotated[float, Option(min=0.01, max=1440, help="Game time in which a match must end.")] = 120,
    only: Only = None,
    timeout: Annotated[float, Option(min=0.01, max=3600, help="Seconds that one step may take.")] = 60,
    junit: Junit = None,
) -> None:
    """Check that a game ends, survives any input, replays from its seed, ranks every seat and fits the cap."""
    from fusewire.conformance.game.checks import CHECKS
    from fusewire.conformance.game.runner import check_game
    from fusewire.conformance.game.trial import TrialSettings
    from fusewire.conformance.report import chosen
    from fusewire.protocol.game import check_key

    check_key(key)
    _finish("game", check_game(TrialSettings(key, seed, rounds, minutes, timeout), chosen(CHECKS, only or ())), junit)


def _finish(suite: str, verdicts: Iterable["Verdict"], junit: Path | None) -> None:
    from fusewire.conformance.report import report

    if not report(suite, verdicts, junit, lambda text: print(text, flush=True)):
        raise Exit(1)
