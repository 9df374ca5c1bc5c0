"""What a side's tactics ask of the legs, eyes and hands."""

import msgspec

from fusewire.agent_api.defusal import Goal
from fusewire.protocol.defusal import Place


class Order(msgspec.Struct):
    goal: Goal | None = None  # None stays put
    watch: Place | None = None  # None looks where it is going, or round about once it is there
    walk: bool = False
    use: bool = False
    drop: bool = False
    hold_fire: bool = False  # unless an enemy bars the way
    press_on: bool = False  # too urgent to break off for a fight
