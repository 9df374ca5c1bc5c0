"""Noticing an enemy, choosing whom to shoot, and stopping to do it."""

from fusewire.agent_api.defusal import DefusalBot
from fusewire.protocol.defusal import Activity, Body, Command, Me, Snapshot, Weapon
from fusewire.protocol.defusal.tuning import RANGE, TICK_RATE
from fusewire.reference_bot.aiming import Aim
from fusewire.reference_bot.bearings import bearing, distance, turn
from fusewire.reference_bot.senses import LONG_AGO, Senses
from fusewire.reference_bot.skill import Skill
from fusewire.reference_bot.weapons import weapon_to_draw

FIGHTING_RANGE = 70.0  # metres
METRES_A_DEGREE = 0.3  # when choosing a target: the range that is as bad as one more degree of turn
FRUITLESS_TICKS = 3 * TICK_RATE // 2  # of shooting without a hit, before moving for a clearer shot
PEEK_TICKS = TICK_RATE // 2  # the same, when the floor plan shows that only a shoulder is in the open
CLOSING_TICKS = TICK_RATE // 2  # spent moving
LULL_TICKS = TICK_RATE  # without an enemy in sight, after which the next is a new fight
KNIFE_REACH = RANGE[0] / 100


class Fighter:
    def __init__(self, bot: DefusalBot, skill: Skill, senses: Senses) -> None:
        self._bot, self._skill, self._senses = bot, skill, senses
        self._aim: Aim | None = None
        self._contact_tick = LONG_AGO  # when an enemy was last in sight
        self._ready_tick = 0.0  # when this fight will have been noticed

    def fight(self, seen: Snapshot, enemies: list[Body]) -> Command | None:
        """None until it has had time to react to one who is near enough to hit."""
        me, tick, bot = seen.me, seen.tick, self._bot
        if not (enemies := [enemy for enemy in enemies if distance(me, enemy) < FIGHTING_RANGE]):
            return None
        if tick - self._contact_tick > LULL_TICKS:
            self._aim, self._ready_tick = None, tick + self._skill.reaction * bot.random.uniform(0.5, 1.5)
        self._contact_tick = tick
        if tick < self._ready_tick:
            return None
        enemy = next((enemy for enemy in enemies if self._aim and enemy.seat == self._aim.seat), None)
        if enemy is None or self._aim is None:
            enemy = min(enemies, key=lambda enemy: _awkwardness(me, enemy))
            self._aim = Aim(bot, self._skill, seen, enemy)
        command = bot.go_to(seen, enemy) if self._must_close(seen, enemy) else Command()
        command.weapon = weapon_to_draw(me, hurried=True)
        return self._aim.shoot(seen, enemy, command)

    def _must_close(self, seen: Snapshot, enemy: Body) -> bool:
        """Shots spread with speed, so stand still, unless cover would take them all or only the knife is left."""
        if seen.me.weapon == Weapon.KNIFE:
            return distance(seen.me, enemy) > KNIFE_REACH / 2
        fruitless = seen.tick - max(self._ready_tick, self._senses.hit_tick)
        if fruitless % (FRUITLESS_TICKS + CLOSING_TICKS) >= FRUITLESS_TICKS:
            return True
        return fruitless > PEEK_TICKS and self._bot.line_of_sight(seen.me, enemy) is False


def _awkwardness(me: Me, enemy: Body) -> float:
    if enemy.activity in (Activity.PLANTING, Activity.DEFUSING):
        return 0.0
    return distance(me, enemy) + METRES_A_DEGREE * abs(turn(me.yaw, bearing(me, enemy)))
