"""What a ranked room fixes, and what it does to a team that fails."""

import msgspec

# A stream's thinking time starts here. Each answer spends from it, then earns one step's game time, up to this.
ALLOWANCE_SECONDS = 10.0

RULES = {
    "realtime": False,
    "step": 4,
    "deadline": ALLOWANCE_SECONDS,
    "layout": True,
    "motor": True,
    "fill": False,
    "human_seats": (),
}


class Forfeit(msgspec.Struct, frozen=True):
    """From this tick on, the team's seats stood still."""

    team: int
    tick: int
    cause: str
