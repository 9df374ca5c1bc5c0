"""Combat is choosing an enemy and a weapon, stopping to shoot, and judging where the enemy will be."""

import math
from collections import deque
from statistics import fmean

from msgspec.structs import replace

from fusewire.agent_api.defusal import DefusalBot, Point
from fusewire.protocol.defusal import Activity, Body, Command, Me, Place, Snapshot, Weapon, tuning
from fusewire.protocol.defusal.tuning import TICK_RATE
from fusewire.reference_bot.perception import LONG_AGO, Senses, Spot, bearing, distance, point_at, reach, turn
from fusewire.reference_bot.profiles import Skill

FIGHTING_RANGE = 70.0  # metres
METRES_A_DEGREE = 0.3  # of range that are as bad, in a target, as one more degree of turn
FRUITLESS_TICKS = 2 * TICK_RATE  # of shooting without a hit, before moving for a clearer shot
PEEK_TICKS = TICK_RATE // 2  # the same, when the floor plan shows that only a shoulder is in the open
CLOSING_TICKS = TICK_RATE // 2  # spent moving
LULL_TICKS = TICK_RATE  # without an enemy in sight, after which the next is a new fight
SPRAY_RANGE = 12.0  # metres within which to shoot into smoke
KNIFE_REACH = tuning.RANGE[0] / 100
WINNING_LEAD = 3  # more attackers than defenders, from which the round is all but won
LAST_CALL = 15.0  # seconds on the clock at which the plant is no longer worth waiting for

STEADY_SHARE = 0.35  # of a skill's error, that is left once the aim has settled
SETTLING_TICKS = 24  # in which half of the rest goes
ERROR_TICKS = 12  # that one draw of the error lasts
TRACK_TICKS = 40  # of an enemy's past, from which its next move is judged
BRAKING = tuning.FRICTION / 100 * TICK_RATE  # m/s²
SLOWING = 0.4  # m/s lost between two snapshots, from which an enemy is taken to be stopping
HALF_VIEW = math.degrees(math.atan2(*tuning.VIEW_WIDTH))
HEAD_RANGE = 9.0  # metres within which the hands are steady enough for a head
HEAD, CHEST = 0.1, -0.25  # metres above the neck

_HALF_EMPTY = {weapon: rounds // 2 for weapon, rounds in zip(Weapon, tuning.MAGAZINE, strict=False)}


class Fighter:
    """The fighter handles one round's gunfights."""

    def __init__(self, bot: DefusalBot, skill: Skill, senses: Senses) -> None:
        self._bot, self._skill, self._senses = bot, skill, senses
        self._aim: Aim | None = None
        self._contact_tick = LONG_AGO  # when an enemy was last in sight
        self._ready_tick = 0.0  # when this fight will have been noticed
        self._cover: deque[Point] = deque(maxlen=TICK_RATE // 2 // bot.briefing.step + 1)  # recent quiet places

    def fight(self, seen: Snapshot) -> Command | None:
        """Return a command that fights, or None if there is nobody to shoot or it has not yet reacted."""
        me, tick, bot = seen.me, seen.tick, self._bot
        if not (enemies := self._senses.enemies and self._targets(seen)):
            if seen.status and seen.status.blind:
                return self._fight_blind(seen)
            if tick - self._contact_tick > LULL_TICKS and (me.vx or me.vy):
                self._cover.append(Point(me.x, me.y))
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
        command = self._footwork(seen, enemy)
        command.weapon = _weapon_to_draw(me, hurried=True)
        return self._aim.shoot(seen, enemy, command)

    def spray(self, seen: Snapshot, place: Place, command: Command) -> Command:
        """Shoot round about a place that lies in smoke, if there is open ground all the way to it."""
        me, dice = seen.me, self._bot.random
        smoked = any(distance(smoke, place) < tuning.SMOKE_RADIUS / 100 for smoke in seen.smokes)
        if not smoked or distance(me, place) > min(reach(seen, bearing(me, place)), SPRAY_RANGE):
            return command
        guess = point_at(place, dice.uniform(0, 360), dice.uniform(0, tuning.DEFUSE_REACH / 100))
        return replace(self._bot.aim_at(seen, guess, command, height=1.1), fire=True)

    def tend_weapon(self, me: Me, command: Command) -> None:
        """In a lull, go back to the best weapon and fill it."""
        if self._senses.threat is None and me.activity == Activity.NOTHING:
            command.weapon = _weapon_to_draw(me, hurried=False)
            command.reload = me.ammo < _HALF_EMPTY[me.weapon]

    def _fight_blind(self, seen: Snapshot) -> Command | None:
        """Shoot on at where an enemy just was, and then back away by the way that it came."""
        if self._aim and self._aim.enemy and seen.tick - self._contact_tick < LULL_TICKS:
            return self._aim.shoot(seen, replace(self._aim.enemy, vx=0.0, vy=0.0), Command())
        return self._bot.move_toward(seen, self._cover[0]) if self._cover else None

    def _targets(self, seen: Snapshot) -> list[Body]:
        """List the enemies worth shooting. The plant pays, so an attack that is far ahead spares one who sits still."""
        me, match = seen.me, seen.match
        enemies = [enemy for enemy in self._senses.enemies if distance(me, enemy) < FIGHTING_RANGE]
        lead = len(match.living(me.team)) - len(match.living(1 - me.team))
        if not me.attacking or seen.bomb.planted or match.clock < LAST_CALL or lead < WINNING_LEAD:
            return enemies
        blocker = self._bot.navigator.blocker
        return [
            each for each in enemies if each.firing or each.vx or each.vy or (blocker and each.seat == blocker.seat)
        ]

    def _footwork(self, seen: Snapshot, enemy: Body) -> Command:
        """Stand still, since moving spreads shots, unless there is nothing to shoot with or cover takes every shot."""
        me, bot = seen.me, self._bot
        if me.weapon == Weapon.KNIFE:
            return bot.go_to(seen, enemy) if distance(me, enemy) > KNIFE_REACH / 2 else Command()
        if me.activity == Activity.RELOADING and self._cover:
            return bot.move_toward(seen, self._cover[0])
        fruitless = seen.tick - max(self._ready_tick, self._senses.hit_tick)
        stale = fruitless % (FRUITLESS_TICKS + CLOSING_TICKS) >= FRUITLESS_TICKS
        if stale or (fruitless > PEEK_TICKS and bot.line_of_sight(me, enemy) is False):
            return bot.go_to(seen, enemy)
        return Command()


class Aim:
    """An aim follows one enemy. It adds its skill's error, which shrinks with time, and `shoot_at` does the rest."""

    def __init__(self, bot: DefusalBot, skill: Skill, seen: Snapshot, enemy: Body) -> None:
        self._bot, self._first_error, self.seat, self._began = bot, skill.aim_error, enemy.seat, seen.tick
        self._draw, self._redraw_tick = (0.0, 0.0), seen.tick
        self._track: deque[Body] = deque(maxlen=TRACK_TICKS // bot.briefing.step + 2)

    @property
    def enemy(self) -> Body | None:
        """This is the enemy as it was last seen."""
        return self._track[-1] if self._track else None

    def shoot(self, seen: Snapshot, enemy: Body, command: Command) -> Command:
        self._track.append(enemy)
        target, metres = self._foresee(seen.me, enemy), distance(seen.me, enemy)
        aside, above = (math.radians(degrees) * metres for degrees in self._error(seen.tick))
        x, y = point_at(target, bearing(seen.me, target) + 90, aside)
        return self._bot.shoot_at(seen, replace(target, x=x, y=y), command, height=self.height(seen, enemy) + above)

    def height(self, seen: Snapshot, enemy: Body) -> float:
        """Choose the head if it is near or is all that shows, and otherwise the chest, which is harder to miss."""
        neck = tuning.NECK_HEIGHT[enemy.crouched] / 100
        if distance(seen.me, enemy) < HEAD_RANGE:
            return neck + HEAD
        chest = Spot(enemy.x, enemy.y, enemy.z, neck + CHEST)
        return neck + (HEAD if self._bot.line_of_sight(seen.me, chest) is False else CHEST)

    def _foresee(self, me: Me, enemy: Body) -> Body:
        """Lead one who runs on. One who dodges is best met in the middle, and one who brakes where it will stop."""
        track = self._track
        if any(earlier.vx * enemy.vx + earlier.vy * enemy.vy < 0 for earlier in track):
            x, y = fmean(each.x for each in track), fmean(each.y for each in track)
            return replace(enemy, x=(x + enemy.x) / 2, y=(y + enemy.y) / 2, vx=0.0, vy=0.0)
        speed = math.hypot(enemy.vx, enemy.vy)
        if len(track) > 1:
            braking = speed <= math.hypot(track[-2].vx, track[-2].vy) - SLOWING
        else:  # it has only just appeared, and will stop to shoot if it has seen this seat too
            braking = turn(enemy.yaw, bearing(enemy, me)) < HALF_VIEW
        if not braking:
            return enemy
        seconds = speed / (2 * BRAKING)
        return replace(enemy, x=enemy.x + enemy.vx * seconds, y=enemy.y + enemy.vy * seconds, vx=0.0, vy=0.0)

    def _error(self, tick: int) -> tuple[float, float]:
        if tick >= self._redraw_tick:
            dice = self._bot.random
            self._draw, self._redraw_tick = (dice.gauss(0, 1), dice.gauss(0, 1)), tick + ERROR_TICKS
        unsettled = SETTLING_TICKS / (SETTLING_TICKS + tick - self._began)
        size = self._first_error * (STEADY_SHARE + (1 - STEADY_SHARE) * unsettled)
        return self._draw[0] * size, self._draw[1] * size


def _awkwardness(me: Me, enemy: Body) -> float:
    if enemy.activity in (Activity.PLANTING, Activity.DEFUSING):
        return 0.0
    return distance(me, enemy) + METRES_A_DEGREE * turn(me.yaw, bearing(me, enemy))


def _weapon_to_draw(me: Me, hurried: bool) -> Weapon | None:
    """Choose a better weapon than the one in hand, if any. In a hurry, drawing the pistol beats reloading the rifle."""
    if me.has_rifle and (me.rifle_ammo or (me.rifle_reserve and not (hurried and me.pistol_ammo))):
        best = Weapon.RIFLE
    else:
        best = Weapon.PISTOL if me.pistol_ammo or me.pistol_reserve else Weapon.KNIFE
    return None if best == me.weapon else best
