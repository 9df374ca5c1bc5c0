"""The quickest way to an event in defusal, whose practice bots would take most of a round."""

import math

from fusewire.agent_api import Bot
from fusewire.protocol.defusal import Command, Snapshot

_AWAY_TICKS, _CYCLE_TICKS = 32, 96


class Fumbler(Bot):
    def act(self, seen: Snapshot) -> Command:
        """Drop the bomb or, if it is down, fetch it: its dropper must first step away."""
        me, bomb = seen.me, seen.bomb
        if not me.attacking or bomb.phase != "dropped" or bomb.x is None or bomb.y is None:
            return Command(drop=True)
        cycle, within = divmod(seen.tick, _CYCLE_TICKS)
        heading = cycle if within < _AWAY_TICKS else math.atan2(bomb.y - me.y, bomb.x - me.x)
        return Command(move_x=math.cos(heading), move_y=math.sin(heading))
