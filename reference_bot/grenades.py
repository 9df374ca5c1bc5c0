"""The grenadier throws flashes round corners and smokes across routes, and keeps its own eyes off every flash."""

from fusewire.agent_api.defusal import Call, DefusalBot, Point
from fusewire.agent_api.defusal.places import centimetres
from fusewire.agent_api.defusal.throwing import Aim, flight
from fusewire.protocol.defusal import Command, GrenadeKind, Me, Place, Site, Snapshot, SoundKind, tuning
from fusewire.protocol.defusal.grenades import blind_ticks
from fusewire.protocol.defusal.tuning import FLASH_FUSE_TICKS, TICK_RATE
from fusewire.reference_bot.perception import LONG_AGO, Senses, Spot, Topic, bearing, distance, opening_toward, point_at
from fusewire.reference_bot.teamwork import Order

FLASH_RANGE = (5.0, 18.0)  # metres from those who are to be blinded
LOFT = 8.0  # degrees of pitch, which keep a flash in the air and the view near an enemy's height
IN_FRONT = 3.0  # metres nearer the enemy, at which a teammate may be too busy to look away
WORTHWHILE = 3 * TICK_RATE // 2  # ticks of blindness, on average, for which a flash is spent
SITE_SPREAD = 4.0  # metres from a site's middle at which its holders are imagined
FLASH_GAP_TICKS = 3 * TICK_RATE  # between one team's flashes in one place
NEARBY = 28.0  # metres within which a teammate's grenade concerns this seat
TURN_TICKS = tuning.MOTOR_DELAY + 22  # that it takes to face the other way
HIGH_BURST = 3.0  # metres
SMOKE_RANGE = (6.0, 22.0)  # metres
SMOKE_PATIENCE_TICKS = TICK_RATE  # spent on lining up one smoke


class Grenadier:
    """The grenadier handles one round's grenades."""

    def __init__(self, bot: DefusalBot, senses: Senses) -> None:
        self._bot, self._senses = bot, senses
        self._flashes: list[Place] = []  # where the team's flashes that are in the air will burst
        self._burst_tick = LONG_AGO  # of the latest
        self._stray, self._stray_until = Point(0.0, 0.0), LONG_AGO  # of a flash that nobody called
        self._smoked: list[Place] = []  # places that the team has smoked, or that this seat has given up on
        self._smoking_since: int | None = None

    def on_call(self, seen: Snapshot, call: Call) -> None:
        if call.place and call.topic == Topic.SMOKE:
            self._smoked.append(call.place)
        elif call.place and call.topic == Topic.FLASH and distance(seen.me, call.place) < NEARBY:
            self._expect(call.place, seen.tick - self._bot.briefing.step)

    def awaits_flash(self, seen: Snapshot) -> bool:
        """Tell whether the team's flash is in the air, so that it is too soon to go in."""
        return seen.tick < self._burst_tick

    def adjust(self, seen: Snapshot, order: Order, command: Command) -> Command:
        """Return the command with its view turned away from a flash, or turned to throw a grenade."""
        status = seen.status
        if flash := self._flash_to_avoid(seen):
            command.yaw = bearing(flash, seen.me)
        elif status is None or order.use or status.blind:
            pass
        elif status.has_flash and (target := self._flash_target(seen, order)):
            return self._try_flash(seen, target, command)
        elif status.has_smoke and order.smoke and self._senses.threat is None:
            return self._try_smoke(seen, order.smoke) or command
        return command

    def _expect(self, burst: Place, thrown_tick: int) -> None:
        self._flashes = [*(self._flashes if thrown_tick < self._burst_tick else ()), burst]
        self._burst_tick = thrown_tick + FLASH_FUSE_TICKS

    def _flash_target(self, seen: Snapshot, order: Order) -> Place | None:
        """Choose whom to flash: on the way in, a known enemy or else the site, and on guard, a runner."""
        target = (self._senses.threat or order.flash) if order.flash else self._senses.runner(seen)
        in_range = target and FLASH_RANGE[0] < distance(seen.me, target) < FLASH_RANGE[1]
        return target if in_range and seen.tick >= self._burst_tick + FLASH_GAP_TICKS else None

    def _flash_to_avoid(self, seen: Snapshot) -> Place | None:
        """The hands lag, so it can start to turn back before the team's flash bursts. A stray's fuse is unknown."""
        if seen.tick <= self._burst_tick:
            due = tuning.MOTOR_DELAY - self._bot.briefing.step < self._burst_tick - seen.tick <= TURN_TICKS
            return next((each for each in self._flashes if self._may_see(seen.me, each)), None) if due else None
        if any(sound.kind == SoundKind.FLASH for sound in seen.sounds):
            self._stray_until = LONG_AGO
        elif stray := next((each for each in seen.grenades if each.kind == GrenadeKind.FLASH), None):
            self._stray, self._stray_until = Point(stray.x, stray.y), seen.tick + FLASH_FUSE_TICKS // 2
        return self._stray if seen.tick < self._stray_until else None

    def _may_see(self, me: Me, burst: Place) -> bool:
        """A call gives no height, so suppose that the burst is high enough to show over cover."""
        return self._bot.line_of_sight(me, Spot(burst.x, burst.y, me.z, HIGH_BURST)) is not False

    def _try_flash(self, seen: Snapshot, target: Place, command: Command) -> Command:
        """Look toward the way to a target, and throw as soon as a throw along the present view would blind it."""
        me, bot = seen.me, self._bot
        opening, plan = opening_toward(seen, target), bot.briefing.floor_plan
        if plan is None:
            command = bot.throw_at(seen, opening, "flash") or command
            burst: Place = opening
        else:
            command.yaw, command.pitch = bearing(me, opening), LOFT
            if not me.radio_ready:  # teammates could not be warned
                return command
            view = Aim(round(me.yaw * 100), round(me.pitch * 100))
            (x, y, z), _ = flight(plan, GrenadeKind.FLASH, centimetres((me.x, me.y, me.z + me.eye)), view)
            burst = spot = Spot(x / 100, y / 100, z / 100, eye=0.02)
            ahead = [each for each in seen.teammates if distance(each, target) < distance(me, target) - IN_FRONT]
            if self._blindness(spot, target, opening) >= WORTHWHILE and not any(
                bot.line_of_sight(teammate, spot) for teammate in ahead
            ):
                command.throw = GrenadeKind.FLASH
        if command.throw:
            self._expect(burst, seen.tick)
            bot.say(Topic.FLASH, burst)
        return command

    def _blindness(self, burst: Spot, target: Place, opening: Place) -> float:
        """Return the mean ticks for which a burst would blind enemies at a target who watch an opening."""
        around = [point_at(target, yaw, SITE_SPREAD) for yaw in range(0, 360, 90)] if isinstance(target, Site) else []
        enemies = [target, *around]
        flash = round(burst.x * 100), round(burst.y * 100), 0
        return sum(
            blind_ticks((round(each.x * 100), round(each.y * 100), 0), round(bearing(each, opening) * 100), 0, flash)
            for each in enemies
            if self._bot.line_of_sight(each, burst)
        ) / len(enemies)

    def _try_smoke(self, seen: Snapshot, place: Place) -> Command | None:
        covered = any(distance(place, other) < 2 * tuning.SMOKE_RADIUS / 100 for other in (*self._smoked, *seen.smokes))
        if covered or not SMOKE_RANGE[0] < distance(seen.me, place) < SMOKE_RANGE[1]:
            return None
        if self._bot.line_of_sight(seen.me, place) is False:
            return None
        self._smoking_since = self._smoking_since or seen.tick
        command = self._bot.throw_at(seen, place, "smoke")
        if command is None or seen.tick - self._smoking_since > SMOKE_PATIENCE_TICKS:
            self._smoked.append(place)
            self._smoking_since = None
        elif command.throw:
            self._bot.say(Topic.SMOKE, place)
        return command
