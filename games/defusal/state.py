"""What the kernels work on: a match's state, and the world that it is played in. Each class declares a struct.

Units are those of `tuning`, which are also the wire's: a position is the very number that is sent.
"""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import fusewire.games.defusal.public_rules  # noqa: F401
from fusewire.games.defusal.codes import PLAYER_SOUNDS, SOUND_KINDS
from fusewire.jit import inlined_rule
from fusewire.jit.structs import IN_LANES, Int8, Int16, Int64, MemoryLayout, UInt8, UInt16, UInt32, layout_of, view
from fusewire.protocol.defusal import SCHEMA, GrenadeKind, Weapon
from fusewire.protocol.defusal.behaviours import BEHAVIOURS, NEWEST, Rules, rules_of
from fusewire.protocol.defusal.blocks import BEARINGS
from fusewire.protocol.defusal.tuning import EVENT_BACKLOG, MAX_SEATS, RADIO_BACKLOG
from fusewire.protocol.floor_plan import MAX_SIDE, Heights
from fusewire.protocol.rows import record_dtype, snapshot_dtype

NOBODY = -1
LONG_AGO = -(1 << 20)
HORIZON_SECTORS = 32  # for each of the four points of the compass
Bytes = NDArray[np.uint8]  # a struct in each row

_EVERY_RULES = [rules_of(behaviour) for behaviour in BEHAVIOURS]
_LONGEST_DELAY = max(rules.MOTOR_DELAY for rules in _EVERY_RULES)
_MOST_ROUNDS = max(2 * rules.HALF_ROUNDS for rules in _EVERY_RULES)


class Intent:
    """What a command asks of the hands."""

    yaw: UInt16
    pitch: Int16
    fire: Int8


class Shot:
    """A player's latest shot."""

    tick: int
    weapon: Int8
    victim: Int8
    landed: Int8  # whether it is a bullet that met something
    percent: Int16  # of the weapon's damage, for the part that it hit
    from_x: UInt16
    from_y: UInt16
    from_z: Int16
    to_x: UInt16
    to_y: UInt16
    to_z: Int16


class Grenade:
    """A player's grenade of one kind. Once a smoke has gone off, its place is the centre of the ball."""

    held: Int8
    timer: Int16  # until it goes off, and then until it clears
    x: int  # in `grenades.FINE` parts of a centimetre
    y: int
    z: int
    vx: Int16
    vy: Int16
    vz: Int16


class Player:
    seat: Int8
    team: Int8
    health: Int16
    turn: Int8  # its place in `MatchState.order`

    x: int
    y: int
    z: int
    vx: int
    vy: int
    vz: int
    spare_x: Int16  # movement that is not yet a whole centimetre, in cm/s for one tick
    spare_y: Int16
    spare_z: Int16
    stride: Int16  # run since the last footstep
    eye: Int16
    floor: Int16  # under the feet, while it is airborne
    reach: Int16  # more than it can move on this tick
    crouched: Int8
    airborne: Int8
    fatigue: Int16  # ticks left of it
    slowed: Int16  # likewise
    unsteadiness: Int16
    blind_until: int

    # What the latest command holds.
    wish_x: Int16  # the velocity that it asks for
    wish_y: Int16
    wish_crouch: Int8
    wish_use: Int8
    wish_jump: Int8  # for one tick
    newest: Intent

    yaw: int
    pitch: int
    yaw_speed: Int16
    pitch_speed: Int16
    shake: Int16
    strain: Int16
    tremor: UInt32  # the random bits that set its error
    under_motor: Int8
    active: Intent
    delayed: Annotated[Sequence[Intent], _LONGEST_DELAY]

    weapon: Int8
    activity: Int8
    busy_ticks: Int16  # left of the activity
    cooldown: Int16  # in hundredths of a tick
    heat: Int16
    ammo: Annotated[list[UInt8], len(Weapon)]
    reserve: Annotated[list[UInt8], len(Weapon)]
    shot: Shot
    grenades: Annotated[Sequence[Grenade], len(GrenadeKind)]

    armour: UInt8
    has_rifle: Int8
    has_kit: Int8
    money: UInt16
    kills: UInt8
    deaths: UInt8
    damage: UInt16
    plants: UInt8
    defuses: UInt8

    radio_waiting: int
    radio_tick: int
    noises: Int16  # a bit for each kind of sound made on this tick
    noise_tick: int  # the latest on which it made any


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


class RoundResult:
    attackers: Int8
    winner: Int8
    reason: Int8
    planted: Int8


class EventLog:
    total: int
    ring: Annotated[list[UInt32], EVENT_BACKLOG]  # packed as `signals` has it


class RadioLog:
    total: int
    senders: Annotated[list[Int8], RADIO_BACKLOG]
    messages: Annotated[list[int], RADIO_BACKLOG]


class Inbox:
    """What one seat has noticed. Each seat has its own, or what others noticed could crowd its news out."""

    events: EventLog
    sound_tick: int  # the latest on which it heard anything
    # The latest sound of each kind from each source, so nothing can overflow.
    from_things: Annotated[list[int], SOUND_KINDS - PLAYER_SOUNDS]  # the bomb and grenades
    from_seats: Annotated[Sequence[Annotated[list[int], PLAYER_SOUNDS]], MAX_SEATS]


INBOX = layout_of(Inbox)


class MatchState:
    key: Annotated[list[UInt32], 4]  # the seed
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
    order: Annotated[list[Int8], MAX_SEATS]  # the seats, as they were shuffled on `order_tick`
    order_tick: int
    tremor_moment: int  # counts from 1 the stretch of ticks for which the tremors were drawn
    bomb: BombState
    flying: UInt32  # a bit for each grenade, numbered by its kind and then its thrower
    smoking: int
    players: Annotated[Sequence[Player], IN_LANES]
    rounds: Annotated[Sequence[RoundResult], _MOST_ROUNDS]
    radio: Annotated[Sequence[RadioLog], 2]
    spectators: EventLog
    inboxes: Annotated[list[UInt8], MAX_SEATS * INBOX.size]  # cut to the seats that play: see `inbox_of`


MATCH = layout_of(MatchState)
_BEFORE_SOUNDS, _SOUNDS_A_SEAT = INBOX.offset("from_seats"), 4 * PLAYER_SOUNDS


@inlined_rule
def _inbox_size(seats: int) -> int:
    return _BEFORE_SOUNDS + seats * _SOUNDS_A_SEAT


@inlined_rule
def inbox_of(match: MatchState, seat: int) -> Inbox:
    return view(INBOX, match.inboxes, seat * _inbox_size(match.seats))


def blank_states(matches: int, seats: int) -> Bytes:
    """Return a row of zeros for each match. `view(MATCH, states, row)` reads one."""
    return np.zeros((matches, -(-(MATCH.offset("inboxes") + seats * _inbox_size(seats)) // 64) * 64), np.uint8)


class Cursor:
    """How far a viewer has read."""

    tick: Int64
    events: Int64
    radio: Int64


class Box:
    min_x: int
    min_y: int
    min_z: int
    max_x: int
    max_y: int
    max_z: int


class Spawn:
    x: int
    y: int
    yaw: int


class Landmarks:
    cell: int
    sites: Annotated[Sequence[Box], 2]
    sites_block: Annotated[list[int], 14]  # the same as a snapshot has them
    spawns: Annotated[Sequence[Annotated[Sequence[Spawn], MAX_SEATS // 2]], 2]  # the attackers', then the defenders'


class Cell:
    """What is known of the view from one cell of a map."""

    ranges: Annotated[list[UInt8], BEARINGS]  # its surroundings block
    horizons: Annotated[list[UInt8], 4 * HORIZON_SECTORS]  # filled in as they are needed: see `sight`


class Level(NamedTuple):
    """A map and a set of rules, in the arrays that kernels take."""

    heights: Heights
    landmarks: Bytes
    cells: Bytes
    rules: Bytes


class World(NamedTuple):
    """A `Level`, as the rules read it."""

    heights: Heights
    cell: int
    landmarks: Landmarks
    cells: Sequence[Cell]  # row by row
    rules: Rules


def _hint_for(value: Any) -> Any:
    if isinstance(value, int) or hasattr(value, "_fields"):
        return type(value)
    return Annotated[Sequence[_hint_for(value[0])], len(value)]  # type: ignore[misc]


CURSOR, LANDMARKS, CELL = layout_of(Cursor), layout_of(Landmarks), layout_of(Cell)
_CELLS = layout_of(Annotated[Sequence[Cell], MAX_SIDE**2])
_RULE_HINTS = {name: _hint_for(value) for name, value in vars(rules_of(NEWEST)).items()}
RULES: MemoryLayout[Rules] = layout_of(type("Rules", (), {"__annotations__": _RULE_HINTS}))
COMMAND, SNAPSHOT = layout_of(record_dtype(SCHEMA.whole_command)), layout_of(snapshot_dtype(SCHEMA))


@inlined_rule
def world_of(level: Level) -> World:
    landmarks = view(LANDMARKS, level.landmarks, 0)
    return World(level.heights, landmarks.cell, landmarks, view(_CELLS, level.cells, 0), view(RULES, level.rules, 0))
