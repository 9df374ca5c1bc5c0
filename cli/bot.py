"""`fusewire bot`"""

from typing import Annotated

from typer import Argument, Option

from fusewire.cli import options


def bot(
    bot: Annotated[str, Argument(metavar="[BOT]", help=options.BOT_HELP)] = "reference",
    server: Annotated[str | None, Option(help="HOST:PORT. By default FUSEWIRE_SERVER, or this machine.")] = None,
    seats: Annotated[
        int | None, Option(min=1, max=255, help="Seats to take; 1 by default.", show_default=False)
    ] = None,
    team: Annotated[int | None, Option(min=0, max=255, help="By default, the emptiest.", show_default=False)] = None,
    room: Annotated[str | None, Option(help="By default FUSEWIRE_ROOM, or main.", show_default=False)] = None,
    game: Annotated[str, Option(help="Whose reference bot to run.")] = "defusal",
) -> None:
    """Join a running server and play one match. A token, if one is needed, comes from FUSEWIRE_TOKEN."""
    from fusewire.agent_api import Seating
    from fusewire.matches.entrants import find_entrant
    from fusewire.matches.joining import join_with
    from fusewire.protocol.game import find_game

    entrant = find_entrant(bot, find_game(game))
    result = join_with(entrant, Seating(server=server, seats=seats, team=team, room=room, name=entrant.name))
    if result:
        print(f"The match ended {'-'.join(map(str, result.score))} after {result.ticks:,} ticks.")
