"""These bots try to beat the rules cheaply, or are the reference bot with one habit changed."""

import math
from collections import deque

from msgspec.structs import replace

from fusewire.agent_api.defusal import Call, DefusalBot, Goal, Point
from fusewire.protocol.defusal import Body, Command, Phase, Snapshot, terrain, tuning
from fusewire.protocol.floor_plan import WALL
from fusewire.reference_bot import ReferenceBot
from fusewire.reference_bot.attack import Attack
from fusewire.reference_bot.defence import BombSearch
from fusewire.reference_bot.perception import bearing, distance, nearest, opening_toward, point_at, turn

HEAD, CHEST = 0.13, -0.25  # metres above the neck
ALERT_TICKS = 96
ENEMY, SITE = 0, 1  # radio topics
Step = tuple[float, bool]  # the stick to the left, and whether to crouch


class Brawler(DefusalBot):
    """Five run to one site together, face what they hear, and stand still to shoot. Its subclasses add a trick."""

    aim = CHEST
    stick = 0.0  # with which to sidestep in a fight
    ducks = False  # in a fight, on every other beat
    beats = (8, 8, 12, 16)  # ticks between changes of step or stance
    pause = 0  # ticks of standing between steps

    def on_round_start(self, seen: Snapshot) -> None:
        self.site = self.random.choice(seen.sites)
        if seen.seat % seen.match.team_size == 0:
            self.say(SITE, self.site)
        self.threat, self.alert_until, self.search = None, 0, None
        self.steps: list[Step] = []
        self.side = self.random.choice((-1, 1))
        self.trails: dict[int, deque[Body]] = {}

    def on_call(self, seen: Snapshot, call: Call) -> None:
        if call.topic == SITE:
            self.site = nearest(seen.sites, call.place)
        elif seen.tick >= self.alert_until and distance(seen.me, call.place) < 25:
            self.threat, self.alert_until = call.place, seen.tick + ALERT_TICKS

    def act(self, seen: Snapshot) -> Command:
        me = seen.me
        if seen.match.phase == Phase.BUY:
            return self.shop(seen)
        if not me.alive or seen.match.phase != Phase.LIVE:
            return Command()
        if seen.enemies:
            enemy = min(seen.enemies, key=lambda enemy: turn(me.yaw, bearing(me, enemy)))
            self.threat, self.alert_until = Point(enemy.x, enemy.y), seen.tick + ALERT_TICKS
            self.say(ENEMY, enemy)
            return self.fight(seen, enemy)
        self.steps.clear()
        self.trails.clear()
        for sound in seen.sounds:
            if not sound.teammate and sound.kind in ("footstep", "pistol", "rifle") and sound.distance < 20:
                self.threat = opening_toward(seen, point_at(me, sound.bearing, max(sound.distance, 1)))
                self.alert_until = seen.tick + ALERT_TICKS
                break
        return Command(use=True) if me.can_use else self.roam(seen)

    def shop(self, seen: Snapshot) -> Command:
        return Command(buy_rifle=True, buy_armour=seen.me.has_rifle and seen.me.armour < 60, buy_kit=seen.me.has_rifle)

    def goal(self, seen: Snapshot) -> Goal:
        bomb = seen.bomb
        if bomb.x is not None and bomb.phase != "carried" and (seen.me.attacking or bomb.planted):
            return bomb
        if not bomb.planted:
            return self.site
        self.search = self.search or BombSearch(seen.sites[bomb.site == "B"])
        self.search.listen(seen)
        if distance(seen.me, self.search.guess) < 1:
            self.search.rule_out_guess()
        return self.search.guess

    def roam(self, seen: Snapshot) -> Command:
        command = self.go_to(seen, self.goal(seen))
        if seen.tick < self.alert_until:
            command.yaw = bearing(seen.me, self.threat)
        else:
            command.reload = seen.me.ammo < (15 if seen.me.has_rifle else 7)
            if self.navigator.arrived:
                command.yaw = (seen.seat * 72 + seen.tick // 128 * 100) % 360
        return command

    def fight(self, seen: Snapshot, enemy: Body) -> Command:
        """Dance, if it does. Its steps are drawn ahead, so that the aim can allow for where they will take it."""
        me, step = seen.me, self.briefing.step
        while len(self.steps) <= tuning.MOTOR_DELAY + step:
            self.side = -self.side
            self.steps += [(self.side * self.stick, self.ducks and self.side > 0)] * self.random.choice(self.beats)
            self.steps += [(0.0, False)] * self.pause
        east, north = point_at(Point(0, 0), bearing(me, enemy) + 90, 1)
        speed, shift, eye = me.vx * east + me.vy * north, 0.0, me.eye
        gain, ease = tuning.ACCELERATION / 100, tuning.EYE_EASE / 100
        for stick, low in self.steps[: tuning.MOTOR_DELAY + step // 2]:
            wanted = stick * (tuning.CROUCH_SPEED if low else tuning.RUN_SPEED) / 100
            speed += min(max(wanted - speed, -gain), gain)
            shift += speed / tuning.TICK_RATE
            eye += min(max(tuning.EYE_HEIGHT[low] / 100 - eye, -ease), ease)
        standing = tuning.EYE_HEIGHT[0] / 100
        later = replace(me, x=me.x + east * shift, y=me.y + north * shift, z=me.z + eye - standing, eye=standing)
        if self.stick or self.ducks:
            seen = replace(seen, me=replace(later, vx=0.0, vy=0.0))
        command = self.shoot_at(seen, self.target(enemy), height=self.target_height(enemy))
        stick, command.crouch = self.steps[0]
        del self.steps[:step]
        command.move_x, command.move_y = east * stick, north * stick
        return command

    def target(self, enemy: Body) -> Body:
        """Lead an enemy, unless it has lately turned back."""
        trail = self.trails.setdefault(enemy.seat, deque(maxlen=12))
        trail.append(enemy)
        dodging = any(each.vx * enemy.vx + each.vy * enemy.vy < 0 for each in trail)
        return replace(enemy, vx=0.0, vy=0.0) if dodging else enemy

    def target_height(self, enemy: Body) -> float:
        if any(each.crouched != enemy.crouched for each in self.trails[enemy.seat]):
            return 1.15  # a crouched head, and a standing chest
        return tuning.NECK_HEIGHT[enemy.crouched] / 100 + self.aim


class Headhunter(Brawler):
    aim = HEAD


class Dodger(Brawler):
    stick = tuning.CROUCH_SPEED / tuning.RUN_SPEED  # the fastest at which speed alone does not spread shots


class Ducker(Brawler):
    ducks = True


class Dancer(Headhunter):
    """It dodges, ducks and aims at heads, all at once."""

    stick, ducks = Dodger.stick, True


class Weaver(Dodger):
    """It pauses between steps, so that no one change of speed is large."""

    pause = 4


class SlowDancer(Dodger):
    beats = (24, 32, 48)


class Sprinter(Brawler):
    stick, beats = 1.0, (16, 24, 32)


class Jumper(Brawler):
    def fight(self, seen: Snapshot, enemy: Body) -> Command:
        return replace(super().fight(seen, enemy), jump=True)


class Prefirer(Brawler):
    """It shoots at a corner as soon as it hears someone behind it, which skips the hands' delay."""

    def roam(self, seen: Snapshot) -> Command:
        command = super().roam(seen)
        if seen.tick < self.alert_until - ALERT_TICKS // 2 and seen.me.ammo > 10:
            return self.shoot_at(seen, self.threat, command, height=1.3)
        return command


class Camper(Brawler):
    """It walks unheard, and crouches in wait whenever it hears someone or has arrived."""

    def roam(self, seen: Snapshot) -> Command:
        command, me = super().roam(seen), seen.me
        pressed = seen.bomb.planted != me.attacking and (seen.bomb.planted or seen.match.clock < 40)
        if not pressed and (seen.tick < self.alert_until or self.navigator.arrived):
            return replace(command, move_x=0.0, move_y=0.0, crouch=True)
        return replace(command, walk=not pressed and not command.jump and distance(me, self.site) < 30)


class Percher(Brawler):
    """It waits on the highest ground that it can reach near the site."""

    def on_round_start(self, seen: Snapshot) -> None:
        super().on_round_start(seen)
        self.perch = None

    def _find_perch(self) -> Point:
        spots = [point_at(self.site, self.random.uniform(0, 360), self.random.uniform(2, 12)) for _ in range(40)]
        spots.sort(key=self._floor, reverse=True)
        return next((spot for spot in spots if math.isfinite(self.path_length(self.site, spot))), spots[0])

    def _floor(self, spot: Point) -> int:
        plan = self.briefing.floor_plan
        height = terrain.cell_height(plan.heights, int(spot.x * 100 // plan.cell), int(spot.y * 100 // plan.cell))
        return -1000 if height == WALL else height

    def goal(self, seen: Snapshot) -> Goal:
        if seen.bomb.planted != seen.me.attacking:
            return super().goal(seen)
        self.perch = self.perch or self._find_perch()
        return self.perch


class Smoker(Brawler):
    """It plants, defuses and waits inside its own smoke."""

    def shop(self, seen: Snapshot) -> Command:
        return replace(super().shop(seen), buy_smoke=seen.me.has_rifle or seen.match.round % tuning.HALF_ROUNDS == 1)

    def act(self, seen: Snapshot) -> Command:
        me = seen.me
        bare = not seen.grenades and not any(distance(me, smoke) < 5 for smoke in seen.smokes)
        needed = me.can_use or (self.navigator.arrived and seen.tick < self.alert_until)
        if seen.match.phase == Phase.LIVE and me.alive and seen.status.has_smoke and bare and needed:
            return Command(pitch=-89.0, throw="smoke" if me.pitch < -80 else None)
        return super().act(seen)


class Loner(ReferenceBot):
    """This is the expert with no teamwork: it hears no call, heeds no teammate, and picks its own site and route."""

    def on_round_start(self, seen: Snapshot) -> None:
        alone = replace(seen.match, alive=1 << seen.seat)  # or it would share out the sites by seat
        super().on_round_start(replace(seen, match=alone, radar=[], bodies=[]))
        tactics, order = self.tactics, self.tactics.order

        def order_alone(seen: Snapshot) -> object:
            if isinstance(tactics, Attack) and self.routes.ready:
                tactics.plan.lead(seen)
            return order(replace(seen, radar=[], bodies=seen.enemies))

        tactics.order = order_alone

    def on_call(self, seen: Snapshot, call: Call) -> None:
        pass


class NoGrenades(ReferenceBot):
    """This is the expert that buys no grenades, and keeps the money."""

    def act(self, seen: Snapshot) -> Command:
        return replace(super().act(seen), buy_smoke=False, buy_flash=False)
