"""The options that several commands share."""

import sys
from contextlib import AbstractContextManager
from typing import Annotated

from typer import Option

BOT_HELP = "reference, idle, a Python file with one Bot subclass, or a bot.toml."

Game = Annotated[str, Option(help="The game to play.")]
Map = Annotated[str | None, Option("--map", help="A shipped map, generated:SEED, or a TOML file.", show_default=False)]
Seats = Annotated[
    int | None, Option(help="Seats in the match. Defusal has 2 to 16, and 10 by default.", show_default=False)
]
Rounds = Annotated[int | None, Option(help="Stop after this many rounds.", show_default=False)]
Seed = Annotated[int | None, Option(help="The match's seed. By default, a secret one.", show_default=False)]
Step = Annotated[int, Option(help="Ticks for each lockstep decision, 1 to 16.")]
Layout = Annotated[bool, Option("--layout/--no-layout", help="Send the floor plan.")]
Motor = Annotated[bool, Option("--motor/--no-motor", help="Hold AI seats to the motor model.")]
Realtime = Annotated[bool, Option("--realtime/--lockstep", help="Tick by the clock, or wait for every seat.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]


def saying_when_compiling() -> AbstractContextManager[None]:
    from fusewire.codec.compiled import announcing_compilation

    notice = "Compiling the simulation. This takes about 20 s, and happens once."
    return announcing_compilation(lambda: print(notice, file=sys.stderr, flush=True))
