"""The reference bot: notice, decide, then fight or move."""

from random import Random

from fusewire.agent_api import Bot
from fusewire.agent_api.defusal import LONGEST_HOLD_TICKS, Navigator
from fusewire.protocol.defusal import Body, Command, Phase, Snapshot
from fusewire.reference_bot.attacking import Attack
from fusewire.reference_bot.defending import Defence
from fusewire.reference_bot.fighting import Fighter
from fusewire.reference_bot.looking import Gaze
from fusewire.reference_bot.orders import Order
from fusewire.reference_bot.senses import Senses
from fusewire.reference_bot.shopping import shop


class ReferenceBot(Bot):
    def on_start(self) -> None:
        self.dice = Random(self.briefing.seed)
        self.navigator = Navigator(self.briefing.floor_plan)
        self.senses = Senses()
        self.fighter = Fighter(self.senses, self.navigator, self.dice)
        self.gaze = Gaze(self.dice)
        self.tactics: Attack | Defence | None = None
        self._round = self._tick = 0

    def act(self, seen: Snapshot) -> Command:
        # Snapshots may be skipped, so expect this command to hold for as long as the last one did.
        ticks = min(max(seen.tick - self._tick, self.briefing.step), LONGEST_HOLD_TICKS)
        self._tick = seen.tick
        self.navigator.observe(seen)
        if self.tactics is None or seen.match.round != self._round:
            self._round = seen.match.round
            self.senses.new_round()
            side = Attack if seen.me.attacking else Defence
            self.tactics = side(seen, self.senses, self.navigator, self.dice)
        if seen.match.phase == Phase.BUY:
            return shop(seen)
        if seen.match.phase != Phase.LIVE or not seen.me.alive:
            return Command()

        self.senses.update(seen)
        order = self.tactics.order(seen)
        enemy = self.fighter.target(seen) if self.senses.enemies and not order.hold_fire else None
        command = self.fighter.fight(seen, enemy, ticks) if enemy else self._carry_out(seen, order, ticks)
        if seen.me.radio_ready and (call := self.tactics.take_call(seen) or self.senses.report(seen)):
            command.radio = call.message()
        return command

    def _carry_out(self, seen: Snapshot, order: Order, ticks: int) -> Command:
        if order.use:
            command = Command(use=True)
        else:
            east, north = self.navigator.steer(seen, order.goal or seen.me)
            command = Command(move_x=east, move_y=north, jump=self.navigator.jump)
        watch = order.watch if order.hold_fire else self.senses.threat or order.watch
        heading = None if order.use or self.navigator.arrived else self.navigator.heading
        command.yaw, command.pitch = self.gaze.yaw(seen, watch, heading), 0.0
        self.fighter.tend_weapon(seen, command)
        # The bomb must get through: hand it to a teammate who is in the way, and shoot an enemy.
        if seen.me.has_bomb and not order.use and (blocker := self.navigator.blocker):
            if isinstance(blocker, Body) and blocker.team != seen.me.team:
                self.fighter.clear_the_way(seen, blocker, ticks, command)
            else:
                command.drop = True
        return command
