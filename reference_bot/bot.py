"""The reference bot: one decision for each snapshot."""

import math

from fusewire.agent_api import Bot
from fusewire.agent_api.defusal import Goal, Navigator
from fusewire.protocol.defusal import Command, Phase, Snapshot


class ReferenceBot(Bot):
    def on_start(self) -> None:
        self.navigator = Navigator(self.briefing.floor_plan)

    def act(self, seen: Snapshot) -> Command:
        me, bomb = seen.me, seen.bomb
        if seen.match.phase == Phase.BUY:
            return Command(buy_rifle=True, buy_armour=True, buy_kit=True)
        if me.can_use:
            return Command(use=True)
        if seen.enemies and not me.has_bomb:
            enemy = seen.enemies[0]
            east, north = enemy.x - me.x, enemy.y - me.y
            pitch = math.degrees(math.atan2(enemy.z + 1.2 - me.z - me.eye, math.hypot(east, north)))
            return Command(
                yaw=math.degrees(math.atan2(north, east)), pitch=max(pitch - me.recoil_pitch, -90), fire=True
            )
        goal: Goal = seen.sites[(seen.match.round if me.attacking else seen.seat) % 2]
        if bomb.x is not None and not me.has_bomb:
            goal = bomb
        elif bomb.site:
            goal = seen.sites[bomb.site == "B"]
        east, north = self.navigator.steer(seen, goal)
        yaw = math.degrees(math.atan2(north, east)) if east or north else me.yaw + 30
        return Command(move_x=east, move_y=north, jump=self.navigator.jump, yaw=yaw, pitch=0)
