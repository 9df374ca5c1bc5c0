"""Carries the bomb to site A and plants it. Try it with `fusewire play first_bot.py idle`."""

from fusewire.agent_api import Bot
from fusewire.agent_api.defusal import Navigator
from fusewire.protocol.defusal import Command, Snapshot


class FirstBot(Bot):
    def on_start(self) -> None:
        self.navigator = Navigator(self.briefing.floor_plan)

    def act(self, seen: Snapshot) -> Command:
        if seen.me.can_use:  # on a site with the bomb, or beside one to defuse
            return Command(use=True)
        site_a = seen.sites[0]
        goal = site_a if seen.me.has_bomb or not seen.me.attacking else seen.bomb
        east, north = self.navigator.steer(seen, goal)
        return Command(move_x=east, move_y=north, jump=self.navigator.jump)
