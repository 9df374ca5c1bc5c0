"""Random draws that are the same on every machine and Python version, and can be saved."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Self, TypeVar

import msgspec

Item = TypeVar("Item")


class Dice(msgspec.Struct):
    """Each draw is a keyed hash of its number, so a player who sees some cannot work out the next."""

    key: bytes
    draws: int = 0

    @classmethod
    def seeded(cls, seed: int) -> Self:
        return cls(hashlib.sha256(str(seed).encode()).digest())

    def random(self) -> float:
        """From 0 up to, but never, 1."""
        self.draws += 1
        digest = hashlib.blake2b(self.draws.to_bytes(8, "little"), key=self.key, digest_size=8).digest()
        return (int.from_bytes(digest, "little") >> 11) / 2**53

    def uniform(self, low: float, high: float) -> float:
        return low + (high - low) * self.random()

    def randint(self, low: int, high: int) -> int:
        """Both ends included."""
        if low > high:
            raise ValueError(f"no whole number lies from {low} to {high}")
        return low + int(self.random() * (high - low + 1))

    def choice(self, items: Sequence[Item]) -> Item:
        return items[self.randint(0, len(items) - 1)]

    def shuffled(self, items: Iterable[Item]) -> list[Item]:
        return sorted(items, key=lambda _: self.random())
