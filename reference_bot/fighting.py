"""Choosing whom to shoot, with what, and whether to stand still for it."""

from random import Random

from fusewire.agent_api.defusal import Navigator
from fusewire.protocol.defusal import Activity, Body, Command, Me, Snapshot, Weapon
from fusewire.protocol.defusal.tuning import MAGAZINE, RANGE, TICK_RATE
from fusewire.reference_bot.aiming import Aim
from fusewire.reference_bot.bearings import bearing, distance, turn
from fusewire.reference_bot.senses import LONG_AGO, Senses

METRES_A_DEGREE = 0.3  # when choosing a target: the range that is as bad as one more degree of turn
FRUITLESS_TICKS = 2 * TICK_RATE  # of shooting without a hit, before moving for a clearer shot
CLOSING_TICKS = TICK_RATE // 2  # spent moving
LULL_TICKS = TICK_RATE  # without an enemy in sight, before reloading
TAP_TICKS = 32  # between shots that must not go on into whoever stands behind
KNIFE_REACH = RANGE[0] / 100
_HALF_EMPTY = {weapon: rounds // 2 for weapon, rounds in zip(Weapon, MAGAZINE, strict=True)}


class Fighter:
    def __init__(self, senses: Senses, navigator: Navigator, dice: Random) -> None:
        self._senses, self._navigator, self._aim = senses, navigator, Aim(dice)
        self._seat = -1
        self._began = self._tick = self._next_tap = LONG_AGO

    def target(self, seen: Snapshot) -> Body | None:
        me, enemies = seen.me, self._senses.enemies
        if seen.tick - self._tick < LULL_TICKS:
            for enemy in enemies:
                if enemy.seat == self._seat:
                    return enemy
        return min(enemies, key=lambda enemy: _awkwardness(me, enemy), default=None)

    def fight(self, seen: Snapshot, enemy: Body, ticks: int) -> Command:
        me, tick = seen.me, seen.tick
        if tick - self._tick > LULL_TICKS:
            self._began = tick
        self._seat, self._tick = enemy.seat, tick
        yaw, pitch, fire = self._aim.at(seen, enemy, ticks)
        command = Command(yaw=yaw, pitch=pitch, fire=fire, weapon=_weapon_to_draw(me, hurried=True))
        # Shots spread with speed, so stand still, unless cover is taking them all or only the knife is left.
        fruitless = (tick - max(self._began, self._senses.hit_tick)) % (FRUITLESS_TICKS + CLOSING_TICKS)
        if fruitless >= FRUITLESS_TICKS or (me.weapon == Weapon.KNIFE and distance(me, enemy) > KNIFE_REACH / 2):
            command.move_x, command.move_y = self._navigator.steer(seen, enemy)
            command.jump = self._navigator.jump
        return command

    def clear_the_way(self, seen: Snapshot, blocker: Body, ticks: int, command: Command) -> None:
        """Shoot one enemy and no more: a held trigger would still be firing 13 ticks after the kill."""
        command.yaw, command.pitch, on_target = self._aim.at(seen, blocker, ticks, armed=seen.tick >= self._next_tap)
        command.fire, command.weapon = on_target, _weapon_to_draw(seen.me, hurried=True)
        if on_target:
            self._next_tap = seen.tick + TAP_TICKS

    def tend_weapon(self, seen: Snapshot, command: Command) -> None:
        """Between fights, go back to the best weapon and fill it."""
        me = seen.me
        if seen.tick - self._senses.sighting_tick > LULL_TICKS and me.activity == Activity.NOTHING:
            command.weapon = _weapon_to_draw(me, hurried=False)
            command.reload = self._senses.threat is None and me.ammo < _HALF_EMPTY[me.weapon]


def _awkwardness(me: Me, enemy: Body) -> float:
    if enemy.activity in (Activity.PLANTING, Activity.DEFUSING):
        return 0.0
    return distance(me, enemy) + METRES_A_DEGREE * abs(turn(me.yaw, bearing(me, enemy)))


def _weapon_to_draw(me: Me, hurried: bool) -> Weapon | None:
    """In a hurry, drawing the pistol beats reloading the rifle."""
    if me.has_rifle and (me.rifle_ammo or (me.rifle_reserve and not (hurried and me.pistol_ammo))):
        best = Weapon.RIFLE
    else:
        best = Weapon.PISTOL if me.pistol_ammo or me.pistol_reserve else Weapon.KNIFE
    return None if best == me.weapon else best
