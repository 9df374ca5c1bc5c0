"""Playing one entrant on a server that is already running."""

import os
from pathlib import Path

from fusewire.agent_api import Result, Seating
from fusewire.matches import runner
from fusewire.matches.entrants import Entrant
from fusewire.matches.processes import Launcher, how_it_ended
from fusewire.protocol import FusewireError


def join_with(entrant: Entrant, seating: Seating, game: str | None = None) -> Result | None:
    """A Python bot plays in this process. Any other is launched, and keeps the result to itself."""
    if entrant.source:
        bot = runner.load_bot(entrant.source)
        return runner.play_as(type(bot.__name__, (bot,), {"plays": game}) if game else bot, seating)
    if seating.team is not None:
        raise FusewireError("--team works for Python bots only: any other chooses its team in its own Join")
    join, ca = seating.request(), seating.ca or os.environ.get("FUSEWIRE_CA")
    ca = str(Path(ca).absolute()) if ca else ""  # the bot runs in a folder of its own
    told = {"server": seating.address, "room": join.room, "token": join.token, "ca": ca}
    with Launcher() as launcher:
        shares = [1] * join.seats if entrant.process_per_seat else [join.seats]
        for process in [launcher.launch(entrant, {**told, "seats": str(seats)}) for seats in shares]:
            if code := process.wait():
                raise FusewireError(". ".join([f"{entrant.name} {how_it_ended(code)}", *entrant.hints]))
    return None
