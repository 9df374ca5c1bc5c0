"""`fusewire keys`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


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
