"""What the author of a game subclasses. `adapter` turns it into the `Game` that a room runs."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Annotated, Any, Self, TypeVar

import msgspec

from fusewire.protocol.declare import Record, Wire
from fusewire.protocol.game import MatchSettings

EVENTS = "events"  # the block that `emit` fills
EVENT_NUMBERS = 65536
EVENT_BACKLOG = 256  # unacknowledged events kept for each seat

Item = TypeVar("Item")


class Dice(msgspec.Struct):
    """A source of random numbers that gives the same ones on every machine and Python version, and can be saved.

    Each draw is a keyed hash of its number, so a player who sees some cannot work out the next.
    """

    key: bytes
    draws: int = 0

    @classmethod
    def seeded(cls, seed: int) -> Self:
        return cls(hashlib.sha256(str(seed).encode()).digest())

    def random(self) -> float:
        """Draw a number from 0 up to, but never, 1."""
        self.draws += 1
        digest = hashlib.blake2b(self.draws.to_bytes(8, "little"), key=self.key, digest_size=8).digest()
        return (int.from_bytes(digest, "little") >> 11) / 2**53

    def uniform(self, low: float, high: float) -> float:
        """Draw a number between `low` and `high`."""
        return low + (high - low) * self.random()

    def randint(self, low: int, high: int) -> int:
        """Draw a whole number from `low` to `high`, both included."""
        if low > high:
            raise ValueError(f"no whole number lies from {low} to {high}")
        return low + int(self.random() * (high - low + 1))

    def choice(self, items: Sequence[Item]) -> Item:
        """Draw one of the items."""
        return items[self.randint(0, len(items) - 1)]

    def shuffled(self, items: Iterable[Item]) -> list[Item]:
        """Return the items in a random order, as a new list."""
        return sorted(items, key=lambda _: self.random())


class NumberedEvent(Record, kw_only=True):
    """The base of the record in a game's `events` block."""

    number: Annotated[int, Wire("u16", "Counts this seat's events from 0, modulo 65536. A gap is events lost.")] = 0


class Simulation(msgspec.Struct, kw_only=True):
    """One match. Its state is the fields that a subclass declares, each with a type and a default.

    No other attribute can be set, so saving and restoring need no code, and miss nothing.
    """

    seats: int
    dice: Dice  # the only source of chance
    tick: int = 0  # during `step`, the tick being made, from 1
    emitted: list[tuple[Any, Collection[int] | None]] = msgspec.field(default_factory=list)  # emptied after each tick

    def start(self, settings: MatchSettings) -> None:
        """Lay out the arena."""

    def setup(self) -> Mapping[str, Any]:
        """Return the facts that never change, as JSON values. Bots get them once, as `briefing.facts`."""
        return {}

    def step(self, commands: Sequence[Any]) -> None:
        """Advance one tick. There is a command for each seat, and each field of it is in its declared range."""
        raise NotImplementedError(f"{type(self).__name__} must define step(self, commands)")

    def view(self, seat: int | None) -> Mapping[str, Any]:
        """Return the blocks, by name, that a seat may know, or with None a spectator. It must change nothing."""
        raise NotImplementedError(f"{type(self).__name__} must define view(self, seat)")

    def placements(self) -> Sequence[Sequence[int]] | None:
        """Return None until the match is over, and then groups of seats, best first. A group is a tie."""
        raise NotImplementedError(f"{type(self).__name__} must define placements(self)")

    def score(self) -> Sequence[int] | None:
        """Return each team's score. With None, a team scores the number of teams that it finished above."""
        return None

    def tallies(self, seat: int) -> Mapping[str, int]:
        """Return a seat's line of the scoreboard."""
        return {}

    def emit(self, event: NumberedEvent, to: Collection[int] | None = None) -> None:
        """Tell these seats, by default all, and the spectators. It repeats until each has acknowledged it."""
        self.emitted.append((event, to))


def ranked(merits: Sequence[Any]) -> list[list[int]]:
    """Make placements from a merit for each seat. Higher is better, and equals tie."""
    return [[seat for seat, own in enumerate(merits) if own == merit] for merit in sorted(set(merits), reverse=True)]
