"""On each snapshot the reference bot updates its senses, takes an order from its tactics, and fights or obeys."""

from fusewire.agent_api.defusal import Call, DefusalBot
from fusewire.protocol.defusal import Command, Event, Phase, Snapshot
from fusewire.reference_bot.attack import Attack
from fusewire.reference_bot.combat import Fighter
from fusewire.reference_bot.defence import Defence
from fusewire.reference_bot.grenades import Grenadier
from fusewire.reference_bot.perception import Gaze, Senses, distance
from fusewire.reference_bot.positions import Routes
from fusewire.reference_bot.profiles import Skill, Style
from fusewire.reference_bot.teamwork import Order, Shopper, is_beside_worker

AMBUSH_RANGE = 14.0  # metres within which to stand and wait for an enemy who is heard running


class ReferenceBot(DefusalBot):
    """This is defusal's built-in opponent. Set `skill` or `style` in a subclass to change how it plays."""

    skill: float = 1.0  # from 0 to 1
    style: str = "balanced"  # or "rush", or "hold"

    def on_start(self) -> None:
        self.ability, self.habits, self.routes = Skill.at(self.skill), Style.named(self.style), Routes(self)

    def on_round_start(self, seen: Snapshot) -> None:
        self.routes.new_round(seen)
        self.senses, self.shopper = Senses(self), Shopper(self, seen)
        self.fighter, self.gaze = Fighter(self, self.ability, self.senses), Gaze(self, self.senses)
        self.grenadier = Grenadier(self, self.senses)
        self.tactics = (Attack if seen.me.attacking else Defence)(self, seen, self.habits, self.senses, self.routes)
        self.purpose, self._undecided_until = "", 0.0

    def on_event(self, seen: Snapshot, event: Event) -> None:
        if _is_playing(seen):
            self.senses.on_event(seen, event)

    def on_call(self, seen: Snapshot, call: Call) -> None:
        if _is_playing(seen):
            self.senses.on_call(seen, call)
            self.shopper.on_call(call)
            self.grenadier.on_call(seen, call)
            self.tactics.on_call(seen, call)

    def act(self, seen: Snapshot) -> Command:
        if not _is_playing(seen):
            return Command()
        if seen.match.phase == Phase.BUY:
            self.tactics.prepare(seen)
            command = self.shopper.shop(seen)
        else:
            command = self._play(seen)
            self.senses.report(seen)
        self.routes.study(seen)  # last, so that it gets only the time that walking left over
        return command

    def _play(self, seen: Snapshot) -> Command:
        self.senses.update(seen)
        order = self.tactics.order(seen)
        if not order.hold_fire and (shot := self.fighter.fight(seen)):
            self._take_up(seen, "fight")
            return shot
        self._take_up(seen, order.purpose)
        command = self.grenadier.adjust(seen, order, self._carry_out(seen, order))
        return self.fighter.spray(seen, order.spray, command) if order.spray else command

    def _carry_out(self, seen: Snapshot, order: Order) -> Command:
        me, way = seen.me, self.navigator
        waiting = seen.tick < self._undecided_until or is_beside_worker(seen) or self._lies_in_wait(seen, order)
        # Going to where it stands keeps it still, and yet makes way for teammates.
        command = Command(use=True) if order.use else self.go_to(seen, me if waiting else order.goal or me)
        command.move_x *= self.ability.pace
        command.move_y *= self.ability.pace
        command.walk = order.walk and not order.urgent and not command.jump
        heading = None if order.use or way.arrived else way.heading
        command.yaw, command.pitch = heading if way.blocker else self.gaze.yaw(seen, order.watch, heading), 0.0
        command.drop = me.has_bomb and way.blocker in seen.teammates  # pass it on
        self.fighter.tend_weapon(me, command)
        return command

    def _lies_in_wait(self, seen: Snapshot, order: Order) -> bool:
        """Tell whether to wait for a flash, or let a runner come: shots stay wild after running, so standing wins."""
        runner = None if order.urgent else self.senses.runner(seen)
        return bool(runner and distance(seen.me, runner) < AMBUSH_RANGE) or self.grenadier.awaits_flash(seen)

    def _take_up(self, seen: Snapshot, purpose: str) -> None:
        """Note a change of purpose in the replay. A weaker player stands undecided for a moment after one."""
        if purpose != self.purpose:
            self.purpose = purpose
            self.debug.text(f"{self.tactics.role}: {purpose}")
            if purpose != "fight" and seen.tick >= self._undecided_until:
                self._undecided_until = seen.tick + self.ability.hesitation * self.random.uniform(0.5, 1.5)


def _is_playing(seen: Snapshot) -> bool:
    return seen.me.health > 0 and seen.match.phase in (Phase.BUY, Phase.LIVE)
