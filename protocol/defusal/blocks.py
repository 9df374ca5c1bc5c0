"""Defusal's records, each declared once. Metres, seconds and degrees; x east, y north, z up."""

from typing import Annotated, Protocol

from fusewire.protocol.declare import Record, Wire
from fusewire.protocol.defusal.choices import (
    Activity,
    BombPhase,
    EventKind,
    GrenadeKind,
    Letter,
    Phase,
    Reason,
    SoundKind,
    Weapon,
)

BEARINGS = 60


def metres(storage: str, meaning: str, step: str = "0.01") -> Wire:
    return Wire(storage, meaning, unit="m", step=step)


def seconds(storage: str, meaning: str) -> Wire:
    return Wire(storage, meaning, unit="s", step="1/64")


def speed(storage: str, meaning: str, step: str) -> Wire:
    return Wire(storage, meaning, unit="m/s", step=step)


def compass(storage: str, meaning: str, step: str = "0.01", press: bool = False) -> Wire:
    return Wire(storage, f"{meaning}, anticlockwise from east.", unit="deg", step=step, wraps=True, press=press)


def elevation(storage: str, meaning: str, step: str = "0.01", press: bool = False) -> Wire:
    return Wire(storage, f"{meaning}, positive upward.", unit="deg", step=step, low=-90, high=90, press=press)


X = Annotated[float, metres("u16", "The feet, east of the map's west edge.")]
Y = Annotated[float, metres("u16", "The feet, north of the map's south edge.")]
Z = Annotated[float, metres("i16", "The height of the feet.")]
Who = Annotated[int, Wire("u4", "The player's seat.")]
Team = Annotated[int, Wire("u1", "The player's team. Team 0 has the lower half of the seats.")]
Crouched = Annotated[bool, Wire("u1", "Crouching.")]
Airborne = Annotated[bool, Wire("u1", "Jumping or falling.")]
InHand = Annotated[Weapon, Wire("u3", "The weapon in hand.")]
Doing = Annotated[Activity, Wire("u3", "What the hands are busy with.")]
CoarseYaw = Annotated[float, compass("u8", "The view", "1.5")]
CoarsePitch = Annotated[float, elevation("i8", "The view", "1")]
Health = Annotated[int, Wire("u8", "Health. 0 is dead.", high=100)]
Armour = Annotated[int, Wire("u8", "Armour left.", high=100)]
Money = Annotated[int, Wire("u16", "Money.", high=16_000)]
HasRifle = Annotated[bool, Wire("u1", "Owns a rifle. Everyone has a pistol and a knife.")]
HasKit = Annotated[bool, Wire("u1", "Owns a defuse kit.")]
Progress = Annotated[float, Wire("u8", "The share of a plant or defuse that is done.", step="0.005", high=1)]


class Place(Protocol):
    """Anything with a position on the map."""

    @property
    def x(self) -> float: ...

    @property
    def y(self) -> float: ...


class Match(Record):
    """The state of play that everyone knows."""

    phase: Annotated[Phase, Wire("u3", "Buying, playing, pausing after a round, or finished.")]
    attackers: Annotated[int, Wire("u1", "The team that attacks this round.")]
    team_size: Annotated[int, Wire("u4", "Seats on each team.", low=1, high=8)]
    winner: Annotated[int | None, Wire("u4", "The team that won the latest round. None before any.", high=1)]
    reason: Annotated[Reason | None, Wire("u4", "How that round ended.")]
    round: Annotated[int, Wire("u8", "The round, from 1.", low=1)]
    score: Annotated[tuple[int, int], Wire("u8", "Rounds won, by team.", count=2)]
    clock: Annotated[float, seconds("u16", "Time left in this phase. It stops when the bomb is planted.")]
    alive: Annotated[int, Wire("u16", "Bit n is set while seat n lives.")]

    def living(self, team: int) -> list[int]:
        """A team's living seats."""
        return [seat for seat in range(team * self.team_size, (team + 1) * self.team_size) if self.alive >> seat & 1]


class Me(Record):
    """The seat's own player."""

    x: X
    y: Y
    z: Z
    vx: Annotated[float, speed("i16", "Velocity east.", "0.01")]
    vy: Annotated[float, speed("i16", "Velocity north.", "0.01")]
    vz: Annotated[float, speed("i16", "Velocity up.", "0.01")]
    yaw: Annotated[float, compass("u16", "The view")]
    pitch: Annotated[float, elevation("i16", "The view")]
    eye: Annotated[float, metres("u8", "The eye above the feet. Sight and shots start there.")]
    team: Team
    attacking: Annotated[bool, Wire("u1", "On the attacking side this round.")]
    crouched: Crouched
    airborne: Airborne
    has_rifle: HasRifle
    has_kit: HasKit
    has_bomb: Annotated[bool, Wire("u1", "Carries the bomb.")]
    radio_ready: Annotated[bool, Wire("u1", "A radio message sent now would go out at once.")]
    weapon: InHand
    activity: Doing
    can_use: Annotated[bool, Wire("u2", "Holding `use` here would plant or defuse.")]
    health: Health
    armour: Armour
    money: Money
    pistol_ammo: Annotated[int, Wire("u8", "Rounds in the pistol.")]
    pistol_reserve: Annotated[int, Wire("u8", "Spare pistol rounds.")]
    rifle_ammo: Annotated[int, Wire("u8", "Rounds in the rifle.")]
    rifle_reserve: Annotated[int, Wire("u8", "Spare rifle rounds.")]
    recoil_yaw: Annotated[float, Wire("i8", "Added to the yaw of the next shot.", unit="deg", step="0.05")]
    recoil_pitch: Annotated[float, Wire("u8", "Added to the pitch of the next shot.", unit="deg", step="0.05")]
    ready_in: Annotated[float, seconds("u8", "Time until the weapon can fire.")]
    progress: Progress

    @property
    def alive(self) -> bool:
        return self.health > 0

    @property
    def ammo(self) -> int:
        """Rounds in the weapon in hand."""
        return self.rifle_ammo if self.weapon == "rifle" else self.pistol_ammo if self.weapon == "pistol" else 0


class Motor(Record):
    """Where the hands are going. An aim becomes active 13 ticks after it enters the game."""

    active_yaw: Annotated[float, compass("u16", "What the view is turning to now")]
    active_pitch: Annotated[float, elevation("i16", "What the view is turning to now")]
    newest_yaw: Annotated[float, compass("u16", "The newest aim")]
    newest_pitch: Annotated[float, elevation("i16", "The newest aim")]


class Body(Record):
    """A living player in plain sight, in rising seat order."""

    seat: Who
    team: Team
    crouched: Crouched
    airborne: Airborne
    firing: Annotated[bool, Wire("u1", "Fired in the last 8 ticks.")]
    weapon: InHand
    activity: Annotated[Activity, Wire("u5", "What the hands are busy with.")]
    x: X
    y: Y
    z: Z
    vx: Annotated[float, speed("i8", "Velocity east.", "0.05")]
    vy: Annotated[float, speed("i8", "Velocity north.", "0.05")]
    vz: Annotated[float, speed("i8", "Velocity up.", "0.1")]
    yaw: CoarseYaw
    pitch: CoarsePitch
    health: Annotated[int | None, Wire("u8", "Health. None for an enemy.", high=100)]


class Blip(Record):
    """A living teammate who is out of sight, in rising seat order."""

    seat: Who
    activity: Doing
    crouched: Crouched
    x: X
    y: Y
    z: Z
    yaw: CoarseYaw
    health: Health
    weapon: Annotated[Weapon, Wire("u8", "The weapon in hand.")]


class Spectating(Record):
    """Whose eyes and ears a dead seat borrows: `bodies`, `bomb`, `surroundings` and `sounds` are that teammate's."""

    seat: Annotated[int | None, Wire("u8", "The teammate followed. None once no teammate lives.", high=15)]


class Bomb(Record):
    """The bomb. Attackers always know where it is; defenders only while it lies in their sight."""

    phase: Annotated[BombPhase | None, Wire("u8", "None for defenders until it is planted.")]
    site: Annotated[Letter | None, Wire("u8", "Where it was planted. None until then.")]
    fuse: Annotated[float | None, seconds("u16", "Time until it explodes. None until it is planted.")]
    carrier: Annotated[int | None, Wire("u8", "Who carries it. None if nobody does, and for defenders.", high=15)]
    x: Annotated[float | None, metres("u16", "East of the map's west edge.")]
    y: Annotated[float | None, metres("u16", "North of the map's south edge.")]
    z: Annotated[float | None, metres("i16", "The height it rests at, or of its carrier's feet.")]
    since: Annotated[float | None, seconds("u16", "Time in its present phase. None when the phase is.")]
    plant_left: Annotated[float | None, seconds("u16", "Time until a plant under way is done. Attackers only.")]
    defuser: Annotated[int | None, Wire("u8", "Who is defusing. Defenders only.", high=15)]
    defuse_left: Annotated[float | None, seconds("u16", "Time until that defuse is done. Defenders only.")]

    @property
    def planted(self) -> bool:
        return self.phase == "planted"


class Site(Record):
    """A box to plant in, A then B. Feet on its faces are inside."""

    letter: Annotated[Letter, Wire("u8", "The site's letter.")]
    min_x: Annotated[float, metres("i16", "West face.", "0.1")]
    min_y: Annotated[float, metres("i16", "South face.", "0.1")]
    min_z: Annotated[float, metres("i16", "Bottom: the site's lowest floor.", "0.1")]
    max_x: Annotated[float, metres("i16", "East face.", "0.1")]
    max_y: Annotated[float, metres("i16", "North face.", "0.1")]
    max_z: Annotated[float, metres("i16", "Top: 2 m above the site's highest floor.", "0.1")]

    @property
    def x(self) -> float:
        return (self.min_x + self.max_x) / 2

    @property
    def y(self) -> float:
        return (self.min_y + self.max_y) / 2

    def contains(self, feet: Me | Body | Blip) -> bool:
        return (
            self.min_x <= feet.x <= self.max_x
            and self.min_y <= feet.y <= self.max_y
            and self.min_z <= feet.z <= self.max_z
        )


class Surroundings(Record):
    """The walls nearby, measured from the centre of the map cell that the feet are in."""

    cell: Annotated[float, Wire("u8", "The side of a map cell.", unit="m", step="0.5", low=0.5, high=1)]
    ranges: Annotated[
        tuple[float, ...],
        Wire(
            "u8",
            "Entry n is how far a point can walk on yaw 6n before a wall or a step too high. 25.5 means that or more.",
            unit="m",
            step="0.1",
            count=BEARINGS,
        ),
    ]


class Sound(Record):
    """Something heard since the previous snapshot, loudest first. A source's repeats count once."""

    kind: Annotated[SoundKind | int, Wire("u5", "What made it.")]
    teammate: Annotated[bool, Wire("u1", "A teammate made it.")]
    bearing: Annotated[float, compass("u5", "Where it came from", "15")]
    distance: Annotated[float, metres("u5", "How far away on the map, through walls and ignoring height.", "2")]


class Event(Record):
    """Something that happened, oldest first. It repeats until a snapshot that holds it is acknowledged."""

    number: Annotated[int, Wire("u16", "Counts this seat's events from 0, modulo 65536.")]
    kind: Annotated[EventKind | int, Wire("u6", "What happened.")]
    actor: Annotated[int | None, Wire("u5", "Who did it, if the seat would know.", high=15)]
    target: Annotated[int | None, Wire("u5", "Who was hit or killed.", high=15)]
    weapon: Annotated[Weapon | None, Wire("u2", "The weapon of a hit or kill.")]
    headshot: Annotated[bool, Wire("u1", "The hit or kill was to the head.")]
    bearing: Annotated[float | None, compass("u5", "Where a hit taken came from", "15")]
    amount: Annotated[
        int | None,
        Wire(
            "u8",
            "hit_taken: health lost. hit_given: damage before armour. round_start: the round. "
            "round_end: the winning team. lost: how many events, up to this number, fell out of the backlog.",
        ),
    ]


class Radio(Record):
    """A teammate's message since the previous snapshot, oldest first."""

    seat: Annotated[int, Wire("u8", "The sender.", high=15)]
    message: Annotated[int, Wire("u32", "Whatever the sender chose.")]


class Status(Record):
    """More of the seat's own player. For a dead seat, `blind` is that of the teammate whom it follows."""

    has_smoke: Annotated[bool, Wire("u1", "Carries a smoke grenade.")]
    has_flash: Annotated[bool, Wire("u1", "Carries a flash grenade.")]
    slowed: Annotated[bool, Wire("u1", "Slowed by a hit.")]
    fatigue: Annotated[int, Wire("u5", "From crouching often. Each takes 1 cm a tick off the pace of a crouch.")]
    blind: Annotated[float, Wire("u8", "Time until sight returns, rounded up.", unit="s", step="1/32")]
    spread: Annotated[
        float, Wire("u8", "The radius of the cone that a shot now would fall in.", unit="deg", step="0.05")
    ]


RoughX = Annotated[float, metres("u13", "East of the map's west edge.", "0.1")]
RoughY = Annotated[float, metres("u13", "North of the map's south edge.", "0.1")]
RoughZ = Annotated[float, metres("i16", "Its height.", "0.1")]


class Grenade(Record):
    """A grenade in sight that has not gone off, nearest first."""

    x: RoughX
    y: RoughY
    kind: Annotated[GrenadeKind | int, Wire("u6", "What it is.")]
    z: RoughZ


class Smoke(Record):
    """A ball of smoke, by its centre, nearest first. It blocks sight and not bullets."""

    x: RoughX
    y: RoughY
    left: Annotated[float, Wire("u6", "Time until it clears, rounded up.", unit="s", step="0.25")]
    z: RoughZ


class Impact(Record):
    """Where a bullet landed in sight since the previous snapshot: the seat's own, and then the nearest."""

    x: Annotated[float, metres("u16", "East of the map's west edge.")]
    y: Annotated[float, metres("u16", "North of the map's south edge.")]
    z: Annotated[float, metres("i16", "Its height.")]
    shooter: Annotated[int | None, Wire("u7", "Who fired it. None for an enemy who is out of sight.", high=15)]
    hit: Annotated[bool, Wire("u1", "It ended in a body.")]


class Score(Record):
    """A line of the scoreboard, one for every seat."""

    seat: Who
    team: Team
    has_rifle: HasRifle
    has_kit: Annotated[bool, Wire("u2", "Owns a defuse kit.")]
    health: Health
    armour: Armour
    money: Money
    ammo: Annotated[int, Wire("u8", "Rounds in the weapon in hand.")]
    progress: Progress
    kills: Annotated[int, Wire("u8", "Kills in this match.")]
    deaths: Annotated[int, Wire("u8", "Deaths in this match.")]
    damage: Annotated[int, Wire("u16", "Health taken from enemies in this match.")]
    plants: Annotated[int, Wire("u8", "Plants in this match.")]
    defuses: Annotated[int, Wire("u8", "Defuses in this match.")]


class Shot(Record):
    """A seat's latest shot since the previous snapshot."""

    seat: Who
    weapon: Annotated[Weapon, Wire("u3", "What fired it.")]
    hit: Annotated[bool, Wire("u1", "It ended in a body.")]
    from_x: Annotated[float, metres("u16", "Where it started, east.")]
    from_y: Annotated[float, metres("u16", "Where it started, north.")]
    from_z: Annotated[float, metres("i16", "Where it started, up.")]
    to_x: Annotated[float, metres("u16", "Where it ended, east.")]
    to_y: Annotated[float, metres("u16", "Where it ended, north.")]
    to_z: Annotated[float, metres("i16", "Where it ended, up.")]
