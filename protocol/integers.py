"""Whole-number arithmetic for rules that run as plain Python, compiled for one player, or for all at once.

`fusewire.jit.lanes` has the compiled forms. A rule that is to run for all players at once cannot branch on one
player's values, so it chooses with `where`.
"""

import math


def divide(amount: int, divisor: int) -> int:
    """Divide by a positive number and round toward zero, so that east and west behave alike."""
    return amount // divisor if amount >= 0 else -(-amount // divisor)


def root(square: int) -> int:
    """Return the whole part of a square root. IEEE 754 fixes sqrt to the last bit, unlike sin."""
    return int(math.sqrt(square))


def wide(number: int) -> int:
    """Return a number that is about to make a product too large for 32 bits."""
    return number


def where(condition: int, chosen: int, other: int) -> int:
    return chosen if condition else other


def anywhere(condition: int) -> bool:
    """Return whether a condition holds for any player. It lets a rule skip work that would change nothing."""
    return bool(condition)
