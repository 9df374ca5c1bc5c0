"""The grenadier throws flashes round corners and smokes across routes, and keeps its own eyes off every flash."""

from fusewire.agent_api.defusal import Call, DefusalBot, Point
from fusewire.protocol import FloorPlan
from fusewire.protocol.defusal import Command, GrenadeKind, Me, Place, Site, Snapshot, SoundKind, tuning
from fusewire.protocol.defusal.grenades import FINE, blind_ticks, fly, launch
from fusewire.protocol.defusal.tuning import FLASH_FUSE_TICKS, TICK_RATE
from fusewire.reference_bot.perception import LONG_AGO, Senses, Spot, Topic, bearing, distance, opening_toward, point_at
from fusewire.reference_bot.teamwork import Order

FLASH_RANGE = (5.0, 18.0)  # metres from those who are to be blinded
LOFTS = (8.0, 25.0, 45.0)  # degrees of pitch that are tried in turn
LOFT_TICKS = 12  # spent on each
WORTHWHILE = 3 * TICK_RATE // 2  # ticks of blindness, on average, for which a flash is spent
SITE_SPREAD = 4.0  # metres from a site's middle at which its holders are imagined
FLASH_GAP_TICKS = 3 * TICK_RATE  # between one team's flashes in one place
NEARBY = 22.0  # metres within which a teammate's grenade concerns this seat
TURN_TICKS = tuning.MOTOR_DELAY + 22  # that it takes to face the other way
SMOKE_RANGE = (6.0, 22.0)  # metres
SMOKE_PATIENCE_TICKS = TICK_RATE  # spent on lining up one smoke


class Grenadier:
    """The grenadier handles one round's grenades."""

    def __init__(self, bot: DefusalBot, senses: Senses) -> None:
        self._bot, self._senses = bot, senses
        self._flash, self._burst_tick = Point(0.0, 0.0), LONG_AGO  # of the team's latest flash nearby
        self._stray, self._stray_until = Point(0.0, 0.0), LONG_AGO  # of a flash that nobody called
        self._smoked: list[Place] = []  # places that the team has smoked, or that this seat has given up on
        self._smoking_since: int | None = None

    def on_call(self, seen: Snapshot, call: Call) -> None:
        if call.place and call.topic == Topic.SMOKE:
            self._smoked.append(call.place)
        elif call.place and call.topic == Topic.FLASH and distance(seen.me, call.place) < NEARBY:
            self._flash, self._burst_tick = call.place, seen.tick - self._bot.briefing.step + FLASH_FUSE_TICKS

    def awaits_flash(self, seen: Snapshot) -> bool:
        """Tell whether the team's flash is in the air, so that it is too soon to go in."""
        return seen.tick < self._burst_tick - tuning.MOTOR_DELAY

    def adjust(self, seen: Snapshot, order: Order, command: Command) -> Command:
        """Return the command with its view turned away from a flash, or turned to throw a grenade."""
        status = seen.status
        if flash := self._flash_to_avoid(seen):
            command.yaw = bearing(flash, seen.me)
        elif status is None or order.use or status.blind:
            pass
        elif status.has_flash and (target := order.flash or self._senses.runner(seen)):
            return self._try_flash(seen, target, command)
        elif status.has_smoke and order.smoke:
            return self._try_smoke(seen, order.smoke) or command
        return command

    def _flash_to_avoid(self, seen: Snapshot) -> Place | None:
        """The hands lag, so it can start to turn back before the team's flash bursts. A stray's fuse is unknown."""
        if seen.tick <= self._burst_tick:
            due = tuning.MOTOR_DELAY - self._bot.briefing.step < self._burst_tick - seen.tick <= TURN_TICKS
            return self._flash if due and self._bot.line_of_sight(seen.me, self._flash) is not False else None
        if any(sound.kind == SoundKind.FLASH for sound in seen.sounds):
            self._stray_until = LONG_AGO
        elif stray := next((each for each in seen.grenades if each.kind == GrenadeKind.FLASH), None):
            self._stray, self._stray_until = Point(stray.x, stray.y), seen.tick + FLASH_FUSE_TICKS // 2
        return self._stray if seen.tick < self._stray_until else None

    def _try_flash(self, seen: Snapshot, target: Place, command: Command) -> Command:
        """Look toward the way to a target, and throw as soon as a throw along the present view would blind it."""
        me, bot = seen.me, self._bot
        in_range = FLASH_RANGE[0] < distance(me, target) < FLASH_RANGE[1]
        if not in_range or seen.tick < self._burst_tick + FLASH_GAP_TICKS:
            return command
        opening, plan = opening_toward(seen, target), bot.briefing.floor_plan
        if plan is None:
            command = bot.throw_at(seen, opening, "flash") or command
            burst: Place = opening
        else:
            command.yaw, command.pitch = bearing(me, opening), LOFTS[seen.tick // LOFT_TICKS % len(LOFTS)]
            if not me.radio_ready:  # teammates could not be warned
                return command
            burst = spot = _burst_of(me, plan)
            command.throw = GrenadeKind.FLASH if self._blindness(spot, target, opening) >= WORTHWHILE else None
        if command.throw:
            self._flash, self._burst_tick = Point(burst.x, burst.y), seen.tick + FLASH_FUSE_TICKS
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


def _burst_of(me: Me, plan: FloorPlan) -> Spot:
    """Return where a flash that is thrown now would burst, after any bounces."""
    place = round(me.x * 100) * FINE, round(me.y * 100) * FINE, round((me.z + me.eye) * 100) * FINE
    velocity = launch(round(me.yaw * 100), round(me.pitch * 100))
    for _ in range(FLASH_FUSE_TICKS):
        place, velocity, _ = fly(plan.heights, plan.cell, place, velocity)
    return Spot(*(each / FINE / 100 for each in place), eye=0.02)
