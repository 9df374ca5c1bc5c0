"""`fusewire new`"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument


def new(name: Annotated[Path, Argument(metavar="NAME", help="The folder to write, which names the bot.")]) -> None:
    """Start a bot: write a working one, its bot.toml and a test."""
    from fusewire.agent_api.conversation import printable
    from fusewire.matches.starter import write_starter

    files = write_starter(name)
    # A bare `idle` or `reference` would mean the built-in bot, and a leading dash an option.
    folder = shlex.quote(str(name) if name.is_absolute() else f"./{name}")
    lines = [f"Wrote {', '.join(map(str, files))}. Next:", f"  fusewire play {folder} --rounds 3", f"  pytest {folder}"]
    print("\n".join(map(printable, lines)))
