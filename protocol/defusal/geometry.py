"""Integer geometry that gives the same answer on every machine, compiled or not.

Lengths are centimetres and angles hundredths of a degree. ONE stands for 1.0.
"""

import math

import numpy as np

from fusewire.protocol.integers import anywhere, divide, root, where, wide

ONE = 1 << 16
TURN = 36_000
HALF_TURN = TURN // 2
RIGHT_ANGLE = TURN // 4

# Every tenth of a degree. No entry is near a half, so any platform's sine rounds to this table.
_SINES = np.array([round(math.sin(math.radians(tenth / 10)) * ONE) for tenth in range(902)], np.int64)


def sine(angle: int) -> int:
    angle %= TURN
    within_half = angle % HALF_TURN
    tenth, part = divmod(min(within_half, HALF_TURN - within_half), 10)
    value = (int(_SINES[tenth]) * (10 - part) + int(_SINES[tenth + 1]) * part + 5) // 10
    return value if angle < HALF_TURN else -value


def cosine(angle: int) -> int:
    return sine(angle + RIGHT_ANGLE)


def nearest(amount: int, step: int) -> int:
    """How many steps, by the wire's rounding rule: the nearest, halves upward."""
    return (2 * amount + step) // (2 * step)


def clamp(value: int, low: int, high: int) -> int:
    return max(low, min(high, value))


def limit(x: int, y: int, most: int) -> tuple[int, int]:
    """The vector, shortened if it is longer than `most`."""
    square = x * x + y * y
    too_long = square > most * most
    if not anywhere(too_long):
        return x, y
    length = root(max(wide(square) * 256 - 1, 0)) + 1  # in sixteenths, rounded up so the result is never too long
    return where(too_long, divide(x * most * 16, length), x), where(too_long, divide(y * most * 16, length), y)


def turn_between(start: int, end: int) -> int:
    """The shorter turn from one yaw to another, positive anticlockwise."""
    return (end - start + HALF_TURN) % TURN - HALF_TURN


def sector(x: int, y: int, sectors: int) -> int:
    """Which of an even number of evenly spaced yaws, the first due east, is nearest to a direction."""
    width = TURN // sectors
    first = 0 if y >= 0 else sectors // 2
    low, high = first, first + sectors // 2
    while low < high:
        middle = (low + high) // 2
        border = middle * width + width // 2
        if cosine(border) * y > sine(border) * x:
            low = middle + 1
        else:
            high = middle
    return low % sectors
