"""`fusewire bot`"""

from typing import Annotated

from typer import Argument, Option

from fusewire.cli import options
from fusewire.cli.terminal import dashed


def bot(
    *,
    bot: Annotated[str, Argument(metavar="[BOT]", help=options.BOT_HELP)] = "reference",
    server: options.Server = None,
    seats: Annotated[
        int | None, Option(min=1, max=255, help="Seats to take; 1 by default.", show_default=False)
    ] = None,
    team: Annotated[int | None, Option(min=0, max=255, help="By default, the emptiest.", show_default=False)] = None,
    room: Annotated[str | None, Option(help="By default FUSEWIRE_ROOM, or main.", show_default=False)] = None,
    game: Annotated[
        str | None, Option(help="A Python bot leaves a room that plays any other.", show_default=False)
    ] = None,
    matches: Annotated[int, Option(min=1, help="Matches to play, one after another.")] = 1,
    token_file: options.TokenFile = None,
    ca: options.Ca = None,
) -> None:
    """Join a running server and play."""
    from fusewire.agent_api import Seating
    from fusewire.matches.entrants import find_entrant
    from fusewire.matches.launch.processes import join_with

    entrant = find_entrant(bot, None)
    token = options.token_in(token_file)
    seating = Seating(server=server, seats=seats, team=team, room=room, name=entrant.name, token=token, ca=ca)
    for _ in range(matches):
        if result := join_with(entrant, seating, game):
            print(f"The match ended {dashed(result.score)} after {result.ticks:,} ticks.", flush=True)
