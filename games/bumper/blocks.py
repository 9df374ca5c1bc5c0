"""What a Bumper seat receives and sends. Metres and seconds; x east and y north of the platform's centre, z up."""

from enum import StrEnum, auto
from typing import Annotated

from fusewire.games.bumper.tuning import MAX_SEATS
from fusewire.protocol import Carried, NumberedEvent, Record, View, Wire, declare

X = Annotated[float, Wire("i16", "East of the centre.", unit="m", step="0.001")]
Y = Annotated[float, Wire("i16", "North of the centre.", unit="m", step="0.001")]


class BallState(StrEnum):
    ROLLING = auto()
    FALLING = auto()
    OUT = auto()


class EventKind(StrEnum):
    BUMP = auto()
    FALL = auto()
    SPLASH = auto()


class Arena(Record):
    """The platform and the clock."""

    radius: Annotated[float, Wire("u16", "A ball whose centre is further out falls.", unit="m", step="0.001")]
    clock: Annotated[float, Wire("u16", "Time left.", unit="s", step="1/60")]


class Ball(Record):
    """One for each seat, in seat order."""

    seat: Annotated[int, Wire("u4", "Whose it is.", high=MAX_SEATS - 1)]
    state: Annotated[BallState, Wire("u4", "On the platform, on its way down, or in the water.")]
    x: X
    y: Y
    z: Annotated[float, Wire("i16", "0 on the platform, and below 0 once it falls.", unit="m", step="0.001")]
    vx: Annotated[float, Wire("i16", "Velocity east.", unit="m/s", step="0.001")]
    vy: Annotated[float, Wire("i16", "Velocity north.", unit="m/s", step="0.001")]


class Event(NumberedEvent):
    """Something that happened, oldest first. It repeats until a snapshot that holds it is acknowledged."""

    kind: Annotated[EventKind | int, Wire("u3", "What happened.")]
    seat: Annotated[int, Wire("u2", "The ball. Of two that bump, the one that came in faster.")]
    other: Annotated[int | None, Wire("u3", "The ball it bumped, or that pushed it off.", high=MAX_SEATS - 1)]
    x: X
    y: Y
    kick: Annotated[float, Wire("u8", "The speed that a bump gave each ball.", unit="m/s", step="0.1")] = 0.0


class Snapshot(View):
    """The whole game. Seats and spectators see the same."""

    arena: Annotated[Arena, Carried(1, "Everyone.")]
    balls: Annotated[list[Ball], Carried(2, "Everyone.", least=2, most=MAX_SEATS)]
    events: Annotated[list[Event], Carried(3, "Everyone.", most=4)]


class Command(Record, kw_only=True):
    """The stick, which is held until the next command. The pair is clamped to length 1."""

    move_x: Annotated[float, Wire("i8", "Roll east.", step="0.01", low=-1, high=1)] = 0.0
    move_y: Annotated[float, Wire("i8", "Roll north.", step="0.01", low=-1, high=1)] = 0.0


SCHEMA = declare("bumper", game_id=2, layout_version=1, snapshot=Snapshot, command=Command, overview=Snapshot)
