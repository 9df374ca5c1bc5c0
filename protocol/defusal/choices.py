"""Defusal's named values. A member's place is its number on the wire, so add only at the end."""

from enum import StrEnum, auto


class Phase(StrEnum):
    """The part of a round that the match is in."""

    BUY = auto()
    LIVE = auto()
    OVER = auto()  # the pause after a round
    FINISHED = auto()


class Reason(StrEnum):
    """The way in which a round ended."""

    EXPLODED = auto()
    DEFUSED = auto()
    ELIMINATED = auto()
    TIME = auto()


class Weapon(StrEnum):
    """A weapon that a player can hold."""

    KNIFE = auto()
    PISTOL = auto()
    RIFLE = auto()


class GrenadeKind(StrEnum):
    SMOKE = auto()
    FLASH = auto()


class Activity(StrEnum):
    """The task that a player's hands are busy with."""

    NOTHING = auto()
    RELOADING = auto()
    DRAWING = auto()
    PLANTING = auto()
    DEFUSING = auto()


class BombPhase(StrEnum):
    """The state of the bomb."""

    CARRIED = auto()
    DROPPED = auto()
    PLANTED = auto()
    DEFUSED = auto()
    EXPLODED = auto()


class Letter(StrEnum):
    """The name of a bomb site."""

    A = "A"
    B = "B"


class SoundKind(StrEnum):
    """The thing that made a sound. Later releases may add kinds, which an older client reads as integers."""

    FOOTSTEP = auto()
    LANDING = auto()
    KNIFE = auto()
    PISTOL = auto()
    RIFLE = auto()
    RELOAD = auto()
    PLANTING = auto()
    DEFUSING = auto()
    BEEP = auto()
    BOUNCE = auto()  # of a grenade
    SMOKE = auto()
    FLASH = auto()


class EventKind(StrEnum):
    """The thing that an event reports. Later releases may add kinds, which an older client reads as integers."""

    LOST = auto()
    ROUND_START = auto()
    ROUND_END = auto()
    KILL = auto()
    HIT_GIVEN = auto()
    HIT_TAKEN = auto()
    BOMB_DROPPED = auto()
    BOMB_PICKED_UP = auto()
    PLANTED = auto()
    DEFUSED = auto()
