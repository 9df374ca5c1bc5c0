"""The reference bot: notice, decide, then fight or move."""

from fusewire.agent_api.defusal import Call, DefusalBot
from fusewire.protocol.defusal import Command, Event, Phase, Snapshot
from fusewire.reference_bot.attacking import Attack
from fusewire.reference_bot.covering import is_beside_worker
from fusewire.reference_bot.defending import Defence
from fusewire.reference_bot.fighting import Fighter
from fusewire.reference_bot.hesitating import Hesitation
from fusewire.reference_bot.looking import Gaze
from fusewire.reference_bot.orders import Order
from fusewire.reference_bot.routes import Routes
from fusewire.reference_bot.senses import Senses
from fusewire.reference_bot.shopping import Shopper
from fusewire.reference_bot.skill import Skill
from fusewire.reference_bot.sparing import worth_shooting
from fusewire.reference_bot.weapons import tend_weapon


class ReferenceBot(DefusalBot):
    skill: float = 1.0  # from 0 to 1; set it in a subclass

    def on_start(self) -> None:
        self.ability, self.routes = Skill.at(self.skill), Routes(self)

    def on_round_start(self, seen: Snapshot) -> None:
        self.routes.new_round(seen)
        self.senses, self.shopper = Senses(self), Shopper(self, seen)
        self.fighter, self.gaze = Fighter(self, self.ability, self.senses), Gaze(self, self.senses)
        self.hesitation = Hesitation(self, self.ability)
        self.tactics = (Attack if seen.me.attacking else Defence)(self, seen, self.senses, self.routes)
        self.purpose = ""

    def on_event(self, seen: Snapshot, event: Event) -> None:
        if _is_playing(seen):
            self.senses.on_event(seen, event)

    def on_call(self, seen: Snapshot, call: Call) -> None:
        if _is_playing(seen):
            self.senses.on_call(seen, call)
            self.shopper.on_call(call)
            self.tactics.on_call(seen, call)

    def act(self, seen: Snapshot) -> Command:
        if not _is_playing(seen):
            return Command()
        command = self._prepare(seen) if seen.match.phase == Phase.BUY else self._play(seen)
        self.routes.study(seen)  # last, so that it gets only the time that walking left over
        return command

    def _prepare(self, seen: Snapshot) -> Command:
        if isinstance(self.tactics, Attack):
            self.tactics.prepare(seen)
        return self.shopper.shop(seen)

    def _play(self, seen: Snapshot) -> Command:
        self.senses.update(seen)
        order, enemies = self.tactics.order(seen), self.senses.enemies
        if enemies and not order.hold_fire:
            blocker = self.navigator.blocker
            if shot := self.fighter.fight(seen, worth_shooting(seen, enemies, blocker.seat if blocker else None)):
                self._announce("fight")
                return shot
        self._announce(order.purpose)
        return self._carry_out(seen, order)

    def _carry_out(self, seen: Snapshot, order: Order) -> Command:
        me, way = seen.me, self.navigator
        waiting = self.hesitation.holds_back(seen, self.purpose) or is_beside_worker(seen)
        # Going to where it stands keeps it still, and yet makes way for teammates.
        command = Command(use=True) if order.use else self.go_to(seen, me if waiting else order.goal or me)
        command.move_x *= self.ability.pace
        command.move_y *= self.ability.pace
        heading = None if order.use or way.arrived else way.heading
        command.yaw, command.pitch = heading if way.blocker else self.gaze.yaw(seen, order.watch, heading), 0.0
        command.drop = me.has_bomb and way.blocker in seen.teammates  # pass it on
        if self.senses.threat is None:
            tend_weapon(me, command)
        return command

    def _announce(self, purpose: str) -> None:
        if purpose != self.purpose:
            self.purpose = purpose
            self.debug.text(f"{self.tactics.role}: {purpose}")


def _is_playing(seen: Snapshot) -> bool:
    return seen.me.health > 0 and seen.match.phase in (Phase.BUY, Phase.LIVE)
