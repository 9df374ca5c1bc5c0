"""Carries the bomb to site A and plants it. Try it: fusewire play first_bot.py idle"""

from fusewire.agent_api import Bot
from fusewire.agent_api.defusal import Navigator
from fusewire.protocol.defusal import Command, Snapshot


class FirstBot(Bot):
    def on_start(self) -> None:
        self.navigator = Navigator(self.briefing.floor_plan)

    def act(self, seen: Snapshot) -> Command:
        me, way = seen.me, self.navigator
        if me.can_use:  # on a site with the bomb, or beside one to defuse
            return Command(use=True)
        escorting = me.attacking and not me.has_bomb
        east, north = way.steer(seen, seen.bomb if escorting else seen.sites[0])
        command = Command(move_x=east, move_y=north, jump=way.jump, yaw=way.heading)
        if me.has_bomb:
            command.drop = way.blocker in seen.teammates  # pass it to a teammate who is in the way
            command.fire = way.blocker in seen.enemies  # and shoot an enemy who is
        return command
