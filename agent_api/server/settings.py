"""What a room can be asked to be."""

import re
from pkgutil import resolve_name
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from fusewire.codec.budget import check_cap
from fusewire.protocol import FusewireError, GameSpec, MatchSettings
from fusewire.protocol.game import find_game
from fusewire.protocol.session import MAX_STEP

DEFAULT_ROOM = "main"
Seconds = Annotated[float, Field(ge=0, le=86_400, allow_inf_nan=False)]


def _room_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,31}", name):  # it goes into the names of files
        raise ValueError("use 1 to 32 ASCII letters, digits, - and _, starting with a letter or digit")
    return name


class RoomSettings(BaseModel):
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


def match_settings(settings: RoomSettings) -> tuple[GameSpec, MatchSettings]:
    """Check a room's settings against its game, and read its map."""
    spec = find_game(settings.game)
    seats = spec.default_seats if settings.seats is None else settings.seats
    spec.check_seats(seats)
    if settings.realtime:
        check_cap(spec, seats)
    text = settings.map_text
    if not spec.read_map and (settings.map, text) != (None, None):
        raise FusewireError(f"{spec.key} has no maps: leave the map out")
    if spec.read_map and text is None:
        text = resolve_name(spec.read_map)(settings.map)
    return spec, MatchSettings(seats, text, settings.rounds, frozenset(range(seats) if settings.motor else ()))
