"""What a side's tactics ask of the legs, eyes and hands."""

import msgspec

from fusewire.agent_api.defusal import Goal
from fusewire.protocol.defusal import Place


class Order(msgspec.Struct):
    goal: Goal | None = None  # None stays put
    watch: Place | None = None  # None looks where it is going, or round about once it is there
    use: bool = False
    hold_fire: bool = False  # there is something better to do than fight
