"""Several commands share these options."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

ROOM_RULES = ("game", "map", "seats", "rounds", "step", "layout", "motor", "realtime", "deadline")
ROOM_FLOW = ("wait", "countdown", "fill")
BOT_HELP = (
    "reference, reference:easy|normal|hard|expert|0.5, reference:rush|hold, idle, "
    "a Python file with one Bot subclass, or a bot.toml."
)

Game = Annotated[str, Option(help="One that `fusewire games` lists.")]
Map = Annotated[str | None, Option(help="A shipped map, generated:SEED, or a TOML file.", show_default=False)]
Seats = Annotated[int | None, Option(help="Seats in the match. By default, the game's usual.", show_default=False)]
Rounds = Annotated[int | None, Option(help="Stop after this many rounds.", show_default=False)]
Seed = Annotated[int | None, Option(help="The match's seed. By default, a secret one.", show_default=False)]
Step = Annotated[int, Option(help="Ticks for each lockstep decision, 1 to 16.")]
Layout = Annotated[bool, Option("--layout/--no-layout", help="Send the floor plan.")]
Motor = Annotated[bool, Option("--motor/--no-motor", help="Hold AI seats to the motor model.")]
Realtime = Annotated[bool, Option("--realtime/--lockstep", help="Tick by the clock, or wait for every seat.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the file if it exists.")]
Deadline = Annotated[float, Option(help="Seconds that lockstep waits for an answer. 0 waits for ever.")]
Wait = Annotated[float, Option(help="Seconds to wait for more players, once the first is ready.")]
Countdown = Annotated[float, Option(help="Seconds from then to the first tick.")]
Fill = Annotated[bool, Option("--fill", help="Give empty seats to practice bots.")]
Server = Annotated[str | None, Option(help="HOST:PORT. By default FUSEWIRE_SERVER, or 127.0.0.1:7355.")]
TokenFile = Annotated[Path | None, Option(help="A file whose first token to use. By default, FUSEWIRE_TOKEN.")]
Ca = Annotated[str | None, Option(help="The server's certificate, if it made its own. By default, FUSEWIRE_CA.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]


def token_in(path: Path | None) -> str | None:
    from fusewire.files.documents import read_tokens

    return read_tokens(path)[0] if path else None


def typed(context: Context, names: Sequence[str]) -> dict[str, Any]:
    """Return those of a command's options that the user gave."""
    sources = {name: context.get_parameter_source(name) for name in names}
    return {name: context.params[name] for name, source in sources.items() if source and source.name != "DEFAULT"}
