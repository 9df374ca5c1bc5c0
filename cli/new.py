"""`fusewire new`"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def new(
    name: Annotated[
        Path | None, Argument(metavar="[NAME]", help="The folder to write, which names the bot.", show_default=False)
    ] = None,
    game: Annotated[
        str | None,
        Option(help="With NAME, the bot's game. Alone, the folder of a new game to write.", show_default=False),
    ] = None,
) -> None:
    """Start a bot, with its bot.toml and a test. With only --game, start a game."""
    from fusewire.matches.scaffold import game_key, write_game, write_starter
    from fusewire.protocol import FusewireError
    from fusewire.protocol.errors import printable
    from fusewire.protocol.game import DEFAULT_GAME

    if name is not None:
        files, folder = write_starter(name, game or DEFAULT_GAME), _typed(name)
        rules = "--rounds 3" if game in (None, DEFAULT_GAME) else f"--game {game}"
        steps = [f"fusewire play {folder} {rules}", f"pytest {folder}"]
    elif game:
        files, key = write_game(Path(game)), game_key(Path(game))
        steps = [f"pip install -e {_typed(Path(game))}", f"fusewire play --game {key}", f"fusewire conform game {key}"]
    else:
        raise FusewireError("name what to write: `fusewire new NAME` for a bot, or `fusewire new --game NAME`")
    lines = [f"Wrote {', '.join(map(str, files))}. Next:", *(f"  {step}" for step in steps)]
    print("\n".join(map(printable, lines)))


def _typed(folder: Path) -> str:
    # A bare `idle` would mean the built-in bot, a bare name to pip an index's package, and a leading dash an option.
    return shlex.quote(str(folder) if folder.is_absolute() else f"./{folder}")
