"""The order of messages on a Play stream, and its limits. One table serves the server and the docs."""

from enum import StrEnum

import msgspec

API_VERSION = 1  # of the messages of the Play stream, and their order


class State(StrEnum):
    """The point that a stream has reached, which decides what its client may send next."""

    CONNECTED = "connected"
    WELCOMED = "welcomed"
    READY = "ready"
    CLOSED = "closed"


# What a client may send in each state, and where that leads. Anything else is OUT_OF_ORDER.
TRANSITIONS = {
    (State.CONNECTED, "join"): State.WELCOMED,
    (State.CONNECTED, "leave"): State.CLOSED,
    (State.WELCOMED, "ready"): State.READY,
    (State.WELCOMED, "leave"): State.CLOSED,
    (State.READY, "commands"): State.READY,
    (State.READY, "leave"): State.CLOSED,
}

BANDWIDTH_CAP = 64_000  # bytes a second to a real-time seat, headers included
MAX_STEP = 16  # ticks for each lockstep decision
IN_FLIGHT_SECONDS = 0.25  # of unacknowledged frames; after that the server skips
STALE_TICKS = 16  # a seat that owes a command for this long stands still
MISSED_DEADLINES = 3  # in a row, after which a lockstep room stops waiting for a stream
JOIN_SECONDS = 10.0  # from opening a stream to its Join
READY_SECONDS = 60.0  # from the Welcome to Ready
MAX_REQUEST_BYTES = 64 * 1024
MAX_NAME_LENGTH = 64
MAX_DEBUG_BYTES = 2048  # for each seat in one message
HOLD_SECONDS = 30.0  # for which a dropped stream keeps its seats
MAX_REPEATS = 128  # messages a second that answer a real-time frame again

# Both ends must agree on these, or an idle lobby ends in too_many_pings.
KEEPALIVE_MS = 20_000
KEEPALIVE_TIMEOUT_MS = 20_000


# In a ranked room, a stream's thinking time starts here. Each answer spends from it, and each step earns back its game
# time, up to this.
ALLOWANCE_SECONDS = 10.0
RANKED_RULES = {
    "realtime": False,
    "step": 4,
    "deadline": ALLOWANCE_SECONDS,
    "layout": True,
    "motor": True,
    "fill": False,
    "human_seats": (),
}


class Forfeit(msgspec.Struct, frozen=True):
    """A team's failure in a ranked room. From this tick on, its seats stood still."""

    team: int
    tick: int
    cause: str
