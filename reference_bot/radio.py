"""Calls between teammates: what, and where, in one 32-bit message."""

from enum import IntEnum
from typing import NamedTuple

from fusewire.protocol.defusal import Place, Snapshot

_TAG = 0x5  # teammates may be other bots, whose messages mean something else
_STEPS_A_METRE = 8
_COORDINATE = 1 << 12


class Topic(IntEnum):
    ATTACK = 0  # the site that the bomb is going to
    ENEMY = 1
    BOMB = 2


class Call(NamedTuple):
    topic: Topic
    x: float
    y: float

    @classmethod
    def about(cls, topic: Topic, place: Place) -> "Call":
        return cls(topic, place.x, place.y)

    def message(self) -> int:
        x, y = (min(max(int(metres * _STEPS_A_METRE), 0), _COORDINATE - 1) for metres in (self.x, self.y))
        return ((_TAG * 16 + self.topic) * _COORDINATE + x) * _COORDINATE + y


def calls_in(seen: Snapshot) -> list[Call]:
    calls = []
    for radio in seen.radio:
        rest, y = divmod(radio.message, _COORDINATE)
        rest, x = divmod(rest, _COORDINATE)
        tag, topic = divmod(rest, 16)
        if tag == _TAG and topic < len(Topic):
            calls.append(Call(Topic(topic), (x + 0.5) / _STEPS_A_METRE, (y + 0.5) / _STEPS_A_METRE))
    return calls
