"""From a policy's action to a command. These are plain functions, which kernels compile and `PolicyBot` calls."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fusewire.protocol.defusal.geometry import RIGHT_ANGLE, TURN, clamp
from fusewire.protocol.rows import NONE

Floats = NDArray[np.float32]
Stick: TypeAlias = Any  # an array or a struct's sequence, with a value from -1 to 1 for each of CHOICES

MOST_YAW, MOST_PITCH = 9_000, 3_000  # of one decision's turn, in hundredths of a degree
RADIO_WORDS = 15
_RADIO_SHIFT = 27  # into the top bits, where an observation shows it best
_WEAPONS = 3  # knife, pistol and rifle. A later weapon needs a control of its own, or trained actions would shift.
_GRENADES = 2  # smoke and flash, likewise
_FULL_STICK = 100


def push_for(turn: float, most: int) -> float:
    """The value that asks for a turn. Turns grow with its square, so that small ones are fine."""
    return math.copysign(min(math.sqrt(abs(turn) / most), 1.0), turn)


def _turns(most: int, *degrees: float) -> tuple[float, ...]:
    return (0, *(push_for(sign * each * 100, most) for each in degrees for sign in (1, -1)))


def _one_of(count: int) -> tuple[float, ...]:
    return (0, *((choice + 0.5) / count for choice in range(count)))


_BUTTONS = ("fire", "use", "walk", "crouch", "jump", "reload", "drop", "buy_rifle", "buy_armour", "buy_kit")
# What each choice of a discrete action stands for. The first always does nothing. Add only at the end.
CHOICES = {
    "move_x": (0, 1, -1),
    "move_y": (0, 1, -1),
    "yaw": _turns(MOST_YAW, 0.3, 1, 3, 10, 30, 90),
    "pitch": _turns(MOST_PITCH, 0.3, 1, 3, 10),
    **dict.fromkeys(_BUTTONS, (0, 1)),
    "weapon": _one_of(_WEAPONS),
    "radio": _one_of(RADIO_WORDS),
    "buy_smoke": (0, 1),
    "buy_flash": (0, 1),
    "throw": _one_of(_GRENADES),
}
# The default, which trained policies depend on. A later control is chosen by name.
CONTROLS = ("move_x", "move_y", "yaw", "pitch", *_BUTTONS, "weapon", "radio")
GRENADE_CONTROLS = ("buy_smoke", "buy_flash", "throw")
KNOWN_CONTROLS = tuple(CHOICES)
MOVE_X, MOVE_Y, YAW, PITCH, FIRE, USE, WALK, CROUCH, JUMP, RELOAD, DROP = range(11)
BUY_RIFLE, BUY_ARMOUR, BUY_KIT, WEAPON, RADIO, BUY_SMOKE, BUY_FLASH, THROW = range(11, 19)
COUNTS = np.array([len(values) for values in CHOICES.values()])
VALUES = np.array([[*values, *[np.inf] * (COUNTS.max() - len(values))] for values in CHOICES.values()])


def read_action(action: Any, controls: Any, count: int, discrete: bool, stick: Stick) -> None:
    """Set the first `count` of `controls` from any numbers. What is out of range is clipped, and NaN does nothing."""
    for column in range(count):
        control, value = controls[column], 0.0 if math.isnan(action[column]) else float(action[column])
        if discrete:
            stick[control] = VALUES[control, int(max(0.0, min(COUNTS[control] - 1.0, value)))]
        else:
            stick[control] = max(-1.0, min(1.0, value))


def write_command(stick: Stick, yaw: int, pitch: int, command: Any) -> None:
    """Fill a command row. The aim moves on from `yaw` and `pitch`, the seat's newest."""
    command.move_x, command.move_y = whole(stick[MOVE_X] * _FULL_STICK), whole(stick[MOVE_Y] * _FULL_STICK)
    command.yaw = (yaw + whole(stick[YAW] * abs(stick[YAW]) * MOST_YAW)) % TURN
    command.pitch = clamp(pitch + whole(stick[PITCH] * abs(stick[PITCH]) * MOST_PITCH), -RIGHT_ANGLE, RIGHT_ANGLE)
    command.fire, command.use, command.walk = stick[FIRE] > 0, stick[USE] > 0, stick[WALK] > 0
    command.crouch, command.jump, command.reload = stick[CROUCH] > 0, stick[JUMP] > 0, stick[RELOAD] > 0
    command.drop, command.buy_rifle = stick[DROP] > 0, stick[BUY_RIFLE] > 0
    command.buy_armour, command.buy_kit = stick[BUY_ARMOUR] > 0, stick[BUY_KIT] > 0
    command.weapon = math.ceil(stick[WEAPON] * _WEAPONS) - 1 if stick[WEAPON] > 0 else NONE
    command.radio = math.ceil(stick[RADIO] * RADIO_WORDS) << _RADIO_SHIFT if stick[RADIO] > 0 else NONE
    command.buy_smoke, command.buy_flash = stick[BUY_SMOKE] > 0, stick[BUY_FLASH] > 0
    command.throw = math.ceil(stick[THROW] * _GRENADES) - 1 if stick[THROW] > 0 else NONE


def whole(value: float) -> int:
    return math.floor(value + 0.5)
