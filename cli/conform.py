"""`fusewire conform`"""

from collections.abc import Iterable
from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

if TYPE_CHECKING:
    from fusewire.conformance.report import Verdict

app = Typer(help="Prove a codec, an agent or a server right, in any language.", no_args_is_help=True)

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
    only: Only = None,
    timeout: Timeout = 10,
    junit: Junit = None,
) -> None:
    """Run the golden vectors against a snapshot decoder and command encoder, over a pipe."""
    from fusewire.conformance.codec import files
    from fusewire.conformance.codec.runner import OWN_TESTEE, check_codec
    from fusewire.conformance.report import chosen
    from fusewire.protocol import FusewireError
    from fusewire.protocol.game import find_game

    schema = find_game(game).schema
    if export:
        if command or part or only or junit:
            raise FusewireError("--export copies every vector and runs nothing: give it alone")
        files.export(schema, export)
        print(f"The vectors are in {str(export)!r}.")
        return
    vectors = chosen([each for each in files.vectors_of(schema) if part in (None, each.part)], only or ())
    _finish("codec", check_codec(command or OWN_TESTEE, schema.game, vectors, timeout), junit)


def _finish(suite: str, verdicts: Iterable["Verdict"], junit: Path | None) -> None:
    from fusewire.conformance.report import report

    if not report(suite, verdicts, junit, lambda text: print(text, flush=True)):
        raise Exit(1)
