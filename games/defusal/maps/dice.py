"""Random draws that are the same on every machine and Python version."""

import random
from collections.abc import Sequence
from typing import TypeVar

Option = TypeVar("Option")


class Dice:
    """Python keeps only `Random.random()` stable across versions, so every draw is built on it."""

    def __init__(self, seed: int) -> None:
        self._draw = random.Random(seed).random

    def chance(self, percent: int) -> bool:
        return self._draw() * 100 < percent

    def between(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        return low + int(self._draw() * (high - low + 1))

    def pick(self, options: Sequence[Option]) -> Option:
        return options[self.between(0, len(options) - 1)]
