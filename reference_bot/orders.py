"""What tactics ask of the legs, eyes and hands."""

from typing import Self

import msgspec

from fusewire.agent_api.defusal import Goal
from fusewire.protocol.defusal import Place, Snapshot
from fusewire.reference_bot.bearings import distance

PRE_AIM_RANGE = (7.0, 20.0)  # metres from a place that enemies may hold


class Order(msgspec.Struct):
    purpose: str  # in a word, for the replay's debug text
    goal: Goal | None = None  # None stays put
    watch: Place | None = None  # None looks where it is going, or round about once it is there
    use: bool = False
    hold_fire: bool = False  # there is something better to do than fight

    @classmethod
    def going_in(cls, purpose: str, seen: Snapshot, place: Place) -> Self:
        """To a place, facing it through the last few corners, so that whoever holds it is in view at once."""
        return cls(purpose, place, place if PRE_AIM_RANGE[0] < distance(seen.me, place) < PRE_AIM_RANGE[1] else None)
