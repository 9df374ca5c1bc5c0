"""A radio call packs a topic, and perhaps a place, into the game's one 31-bit message."""

from typing import NamedTuple

from fusewire.agent_api.defusal.places import Point
from fusewire.protocol.defusal import Radio, Snapshot
from fusewire.protocol.defusal.geometry import clamp
from fusewire.protocol.defusal.tuning import RADIO_TICKS

TOPICS = 32
_TAG = 0x6  # teammates may be other bots, whose messages mean something else
_STEP = 0.25  # metres
_MOST_STEPS = 0x7FF


class Call(NamedTuple):
    """A call is what a teammate passed to `say`."""

    seat: int  # the sender
    topic: int
    place: Point | None


def read_call(radio: Radio) -> Call | None:
    bits = radio.message
    if bits >> 28 != _TAG:
        return None
    place = Point((bits >> 11 & _MOST_STEPS) * _STEP, (bits & _MOST_STEPS) * _STEP) if bits >> 22 & 1 else None
    return Call(radio.seat, (bits >> 23) % TOPICS, place)


class CallQueue:
    """Calls wait here for the rate limit. Only the newest of each topic is kept, so none grows stale in a queue."""

    def __init__(self) -> None:
        self.waiting: dict[int, int] = {}
        self._free_at = 0

    def add(self, topic: int, place: Point | None) -> None:
        if not isinstance(topic, int) or not 0 <= topic < TOPICS:
            raise ValueError(f"a topic is a whole number from 0 to {TOPICS - 1}, not {topic!r}")
        self.waiting[topic] = _TAG << 28 | topic << 23
        if place:
            x, y = (clamp(round(metres / _STEP), 0, _MOST_STEPS) for metres in place)
            self.waiting[topic] |= 1 << 22 | x << 11 | y

    def take(self, seen: Snapshot) -> int | None:
        # In real time a snapshot may still say ready while the last call is on its way.
        if not self.waiting or not seen.me.radio_ready or seen.tick < self._free_at:
            return None
        self._free_at = seen.tick + RADIO_TICKS
        return self.waiting.pop(next(iter(self.waiting)))
