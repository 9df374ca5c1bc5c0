"""The whole state of a match, as one record of integers. The classes give its dtype and its type hints.

Units are those of `tuning`, which are also the wire's: a position is the very number that is sent.
No field may share a name with a NumPy method, such as `round`: uncompiled, the method would be read instead.
"""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from fusewire.games.defusal.codes import SOUND_KINDS
from fusewire.protocol.defusal import Weapon
from fusewire.protocol.defusal.tuning import EVENT_BACKLOG, MAX_ROUNDS, MAX_SEATS, MOTOR_DELAY, RADIO_BACKLOG
from fusewire.protocol.floor_plan import Heights

NOBODY = -1
LONG_AGO = -(1 << 20)
# For values that are only copied. Arithmetic on them would wrap when interpreted, and not when compiled.
Stored = Annotated[int, "<i4"]
Small = Annotated[int, "<i2"]


class Intent:
    """What a command asks of the hands."""

    yaw: int
    pitch: int
    fire: int


class Trace:
    """A shot."""

    tick: int
    weapon: int
    victim: int
    percent: int  # of the weapon's damage, for the part that it hit
    from_x: int
    from_y: int
    from_z: int
    to_x: int
    to_y: int
    to_z: int


class Player:
    seat: int
    team: int
    health: int
    x: int
    y: int
    z: int
    vx: int
    vy: int
    vz: int
    spare_x: int  # movement that is not yet a whole centimetre, in cm/s for one tick
    spare_y: int
    spare_z: int
    stride: int  # run since the last footstep
    eye: int
    crouched: int
    airborne: int

    yaw: int
    pitch: int
    yaw_speed: int
    pitch_speed: int
    shake: int
    under_motor: int
    newest: Intent
    active: Intent
    delayed: Annotated[Sequence[Intent], MOTOR_DELAY]

    weapon: int
    activity: int
    busy_ticks: int  # left of the activity
    cooldown: int  # in hundredths of a tick
    heat: int
    ammo: Annotated[list[int], len(Weapon)]
    reserve: Annotated[list[int], len(Weapon)]
    shot: Trace

    armour: int
    has_rifle: int
    has_kit: int
    money: int
    kills: int
    deaths: int
    damage: int
    plants: int
    defuses: int

    radio_waiting: int
    radio_tick: int
    noises: int  # a bit for each kind of sound made on this tick


class BombState:
    phase: int
    phase_tick: int
    site: int
    fuse: int
    carrier: int
    dropper: int  # who may not pick it up until they have stepped away
    defuser: int
    x: int
    y: int
    z: int


class Happening:
    kind: Stored
    actor: Stored
    target: Stored
    weapon: Stored
    headshot: Stored
    bearing: Stored
    amount: Stored


class EventLog:
    total: int
    ring: Annotated[Sequence[Happening], EVENT_BACKLOG]


class Message:
    seat: Stored
    message: Stored


class RadioLog:
    total: int
    ring: Annotated[Sequence[Message], RADIO_BACKLOG]


class Heard:
    """A sound, as coarse as the wire has it."""

    tick: Stored
    bearing: Small
    distance: Small


class Source:
    tick: int  # the latest of `sounds`
    sounds: Annotated[Sequence[Heard], SOUND_KINDS]  # the latest of each kind, so nothing can overflow


class Ears:
    sources: Annotated[Sequence[Source], MAX_SEATS]  # by seat; the listener's own holds the bomb


class RoundResult:
    attackers: int
    winner: int
    reason: int
    planted: int


class MatchState:
    key: Annotated[list[int], 4]  # the seed, 32 bits a word
    seats: int
    last_round: int
    tick: int
    phase: int
    clock: int
    round_number: int
    rounds_done: int
    attackers: int
    score: Annotated[list[int], 2]
    losses: Annotated[list[int], 2]  # in a row
    order: Annotated[list[int], MAX_SEATS]  # the seats, shuffled for this tick
    bomb: BombState
    players: Annotated[Sequence[Player], MAX_SEATS]
    rounds: Annotated[Sequence[RoundResult], MAX_ROUNDS]
    events: Annotated[Sequence[EventLog], MAX_SEATS + 1]  # the last is for spectators
    radio: Annotated[Sequence[RadioLog], 2]
    ears: Annotated[Sequence[Ears], MAX_SEATS]


class Mark:
    """How far a viewer has read."""

    tick: int
    events: int
    radio: int


class Box:
    min_x: int
    min_y: int
    min_z: int
    max_x: int
    max_y: int
    max_z: int


class Start:
    x: int
    y: int
    yaw: int


class Landmarks:
    cell: int
    sites: Annotated[Sequence[Box], 2]
    attack_starts: Annotated[Sequence[Start], MAX_SEATS // 2]
    defend_starts: Annotated[Sequence[Start], MAX_SEATS // 2]


class Ground(NamedTuple):
    """What the rules need of a map."""

    heights: Heights
    cell: int
    landmarks: Landmarks


Ranges = NDArray[np.uint8]  # the surroundings block of each cell: row, column, bearing


def dtype_of(hint: Any) -> np.dtype[Any]:
    if hint is int:
        return np.dtype("<i8")
    if get_origin(hint) is Annotated:
        inner, detail = get_args(hint)
        return np.dtype(detail) if inner is int else np.dtype((dtype_of(get_args(inner)[0]), (detail,)))
    fields = get_type_hints(hint, include_extras=True)
    return np.dtype((np.record, [(name, dtype_of(field)) for name, field in fields.items()]), align=True)


MATCH = dtype_of(MatchState)
MARK = dtype_of(Mark)
LANDMARKS = dtype_of(Landmarks)
