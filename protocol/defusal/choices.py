"""Defusal's named values. A member's place is its number on the wire, so add only at the end."""

from enum import StrEnum, auto


class Phase(StrEnum):
    BUY = auto()
    LIVE = auto()
    OVER = auto()  # the pause after a round
    FINISHED = auto()


class Reason(StrEnum):
    EXPLODED = auto()
    DEFUSED = auto()
    ELIMINATED = auto()
    TIME = auto()


class Weapon(StrEnum):
    KNIFE = auto()
    PISTOL = auto()
    RIFLE = auto()


class Activity(StrEnum):
    NOTHING = auto()
    RELOADING = auto()
    DRAWING = auto()
    PLANTING = auto()
    DEFUSING = auto()


class BombPhase(StrEnum):
    CARRIED = auto()
    DROPPED = auto()
    PLANTED = auto()
    DEFUSED = auto()
    EXPLODED = auto()


class Letter(StrEnum):
    A = "A"
    B = "B"


class SoundKind(StrEnum):
    FOOTSTEP = auto()
    LANDING = auto()
    KNIFE = auto()
    PISTOL = auto()
    RIFLE = auto()
    RELOAD = auto()
    PLANTING = auto()
    DEFUSING = auto()
    BEEP = auto()


class EventKind(StrEnum):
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
