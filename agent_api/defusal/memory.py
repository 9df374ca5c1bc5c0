"""What a seat remembers from one snapshot to the next."""

from typing import NamedTuple

from fusewire.protocol.defusal import Event, Snapshot

_NUMBERS = 1 << 16


class Sighting(NamedTuple):
    """Where an enemy's feet were, and when."""

    seat: int
    x: float
    y: float
    z: float
    tick: int


class Memory:
    def __init__(self) -> None:
        self.sightings: dict[int, Sighting] = {}
        self._next_number: int | None = None

    def note_enemies(self, seen: Snapshot) -> None:
        for enemy in seen.enemies:
            self.sightings[enemy.seat] = Sighting(enemy.seat, enemy.x, enemy.y, enemy.z, seen.tick)
        for seat in [seat for seat in self.sightings if not seen.match.alive >> seat & 1]:
            del self.sightings[seat]

    def new_events(self, seen: Snapshot) -> list[Event]:
        """Those that no earlier snapshot held. The server repeats each until it is acknowledged."""
        events, expected = seen.events, self._next_number
        if expected is not None:
            events = [event for event in events if (event.number - expected) % _NUMBERS < _NUMBERS // 2]
        if events:
            self._next_number = events[-1].number + 1
        return events
