"""A server's limits and a room's settings. The limits that a client must know are in `protocol.session`."""

import re
from pkgutil import resolve_name
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from fusewire.codec.budget import check_cap
from fusewire.protocol import FusewireError, GameSpec, MatchSettings
from fusewire.protocol.game import find_game
from fusewire.protocol.session import MAX_STEP, RANKED_RULES

MAX_ROOMS = 64
MAX_STREAMS = 1024
MAX_UNJOINED_STREAMS = 128  # past this, the oldest makes way, so idle streams cannot lock others out
MAX_SPECTATORS = 16  # in a room
MAX_STREAMS_A_CONNECTION = 128
MAX_SEATS_A_TOKEN = 64  # across all rooms, for one player's token
IDLE_CONNECTION_SECONDS = 60
PRACTICE_LOADING_SECONDS = 20.0
REFILL_SECONDS = 3.0  # between launches of a room's practice bots
EMPTY_ROOM_SECONDS = 60.0
RESULTS_SECONDS = 3.0
CATCH_UP_SECONDS = 0.25  # a real-time clock that falls further behind than this starts afresh
TRANSPORT_REQUEST_BYTES = 4 * 1024 * 1024  # holds any map. Past this, gRPC refuses a message before we see it
FAREWELL_SECONDS = 1.0  # for a last message to reach a client that does not read
DEFAULT_ROOM = "main"
Seconds = Annotated[float, Field(ge=0, le=86_400, allow_inf_nan=False)]


def _room_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,31}", name):  # it goes into the names of files
        raise ValueError("use 1 to 32 ASCII letters, digits, - and _, starting with a letter or digit")
    return name


class RoomSettings(BaseModel):
    """These are the settings of one room, as flags, files and requests give them."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    name: Annotated[str, AfterValidator(_room_name)] = DEFAULT_ROOM
    game: str = "defusal"
    map: str | None = None  # a name or a path; by default, the game's own
    map_text: Annotated[str | None, Field(repr=False)] = None  # a map's own text, in place of `map`
    seats: int | None = None  # by default, the game's usual number
    rounds: Annotated[int | None, Field(ge=1)] = None  # stop early
    seed: Annotated[int | None, Field(ge=0, lt=2**128, repr=False)] = None  # by default, a secret one for each match
    realtime: bool = True
    step: Annotated[int, Field(ge=1, le=MAX_STEP)] = 4  # ticks for each lockstep decision
    deadline: Seconds = 1.0  # for each lockstep decision; 0 waits for ever
    layout: bool = True  # send the floor plan
    motor: bool = True
    wait: Seconds = 10.0  # for more players, once the first is ready
    countdown: Seconds = 3.0
    fill: bool = False  # give empty seats to practice bots
    reserved: bool = False  # only the room's own tokens, one for each team, may play
    keep: bool = False  # stay open with nobody in it
    human_seats: tuple[int, ...] = ()  # each has a token of its own, and no motor model
    ranked: bool = False

    @model_validator(mode="before")
    @classmethod
    def _default_to_ranked_rules(cls, given: Any) -> Any:
        return RANKED_RULES | given if isinstance(given, dict) and given.get("ranked") else given


def match_settings(settings: RoomSettings) -> tuple[GameSpec, MatchSettings]:
    """Check a room's settings against its game, and read its map."""
    spec = find_game(settings.game)
    seats = spec.default_seats if settings.seats is None else settings.seats
    spec.check_seats(seats)
    for name, fixed in RANKED_RULES.items() if settings.ranked else ():
        if getattr(settings, name) != fixed:
            raise FusewireError(f"a ranked room fixes `{name}` at {fixed}: leave it out")
    if settings.realtime:
        check_cap(spec, seats)
    if not set(settings.human_seats) <= set(range(seats)):
        raise FusewireError(f"a person's seat is one of 0 to {seats - 1}")
    if settings.human_seats and not settings.realtime:
        raise FusewireError("a person plays in real time only")
    text = settings.map_text
    if not spec.read_map and (settings.map, text) != (None, None):
        raise FusewireError(f"{spec.key} has no maps: leave the map out")
    if spec.read_map and text is None:
        text = resolve_name(spec.read_map)(settings.map)
    motor_seats = frozenset(range(seats) if settings.motor else ()).difference(settings.human_seats)
    return spec, MatchSettings(seats, text, settings.rounds, motor_seats)


def bot_seats_by_team(settings: RoomSettings, spec: GameSpec, seats: int) -> list[list[int]]:
    return [[seat for seat in team if seat not in settings.human_seats] for team in spec.seats_by_team(seats)]
