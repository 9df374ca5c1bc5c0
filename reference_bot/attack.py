"""An attacker takes a route, gathers, goes in behind grenades, plants, and keeps the bomb from being defused."""

from fusewire.agent_api.defusal import Call, DefusalBot, Point
from fusewire.protocol.defusal import Activity, BombPhase, Letter, Phase, Site, Snapshot, tuning
from fusewire.protocol.defusal.tuning import TICK_RATE
from fusewire.reference_bot.perception import Senses, Topic, bearing, distance, nearest, point_at
from fusewire.reference_bot.positions import Guard, Routes
from fusewire.reference_bot.profiles import Style
from fusewire.reference_bot.teamwork import Order, Rally, Role, Saver, Trader, rank, role_of

RUN_SPEED = tuning.RUN_SPEED / 100
ROUND_SECONDS = tuning.ROUND_TICKS / TICK_RATE
PLANT_SECONDS = tuning.PLANT_TICKS / TICK_RATE
NEARLY_PLANTED = 0.7  # seconds left that are worth being shot at for
LATE = 35.0  # seconds on the clock from which there is no time for routes or waiting
AT_START = 3.0  # metres from the start of a route
EARSHOT = 30.0  # metres from a site within which a runner may be heard by those who hold it
FETCHERS = 2  # the nearest, who go for a dropped bomb
ALARM_TICKS = 5 * TICK_RATE  # for which to go for a defuser that has been heard

FAN = (0, 50, -50, 90, -90)  # degrees off the straight line to the site, by rank, at which to explore
FAN_SHARE = 0.6  # of the distance to the site
FAN_TICKS = 8 * TICK_RATE  # spent on a heading, which may lead into a wall
FANNED_OUT = 5.0  # metres from the end of that heading

AFFORDABLE = 0.35  # of the clock: a longer run to a site leaves no time for a route
WINDING = 1.6  # times the straight line: where one way is no longer, the map is no maze, and worth exploring
REPEAT_TICKS = 4 * TICK_RATE  # between calls of the plan, for whoever has joined since
_TOPICS = (Topic.ATTACK_A, Topic.ATTACK_B)


class Attack:
    """This gives one attacker its orders for one round."""

    def __init__(self, bot: DefusalBot, seen: Snapshot, style: Style, senses: Senses, routes: Routes) -> None:
        self._bot, self._style, self._senses, self._routes = bot, style, senses, routes
        self.role, self.plan = role_of(seen, style), Plan(bot, routes)
        self._saver, self._trader, self._rally = Saver(seen), Trader(seen), Rally(style)
        self._guard = Guard(bot, senses, routes, rank(seen))
        self._fan: tuple[Point, int] | None = None  # where to explore, and until which tick
        self._start: Point | None = None  # of this seat's route
        self._called: Point | None = None  # the start of the carrier's, when this seat chose its own
        self._going_in = self._has_entered = False

    def on_call(self, seen: Snapshot, call: Call) -> None:
        self.plan.on_call(seen, call)
        self._guard.on_call(call)

    def prepare(self, seen: Snapshot) -> None:
        """Call the plan, if this seat has the bomb. It starts in the buy phase, before anyone moves."""
        if seen.me.has_bomb and (self._routes.ready or seen.match.phase == Phase.LIVE):
            self.plan.lead(seen)

    def order(self, seen: Snapshot) -> Order:
        self.prepare(seen)
        me, bomb, trade = seen.me, seen.bomb, self._trader.order(seen)
        if bomb.planted and bomb.x is not None and bomb.y is not None:
            place = Point(bomb.x, bomb.y)
            if seen.tick - self._senses.defuse_tick < ALARM_TICKS:
                watch = place if distance(me, place) > AT_START else None
                return Order("stop the defuse", place, watch, urgent=True, spray=place)
            return trade or self._guard.order(seen, seen.sites[bomb.site == Letter.B], place)
        if me.can_use:
            nearly = me.activity == Activity.PLANTING and (bomb.plant_left or 0.0) < NEARLY_PLANTED
            return Order("plant", use=True, hold_fire=nearly or seen.match.clock < 2 * PLANT_SECONDS)
        site = self.plan.site
        if save := self._saver.order(seen, site or nearest(seen.sites, me)):
            return save
        if trade and not me.has_bomb:
            return trade
        if site is None or (bomb.phase == BombPhase.DROPPED and _is_near_bomb(seen)):
            order = Order("fetch", bomb)
        else:
            order = self._approach(seen, site) or self._enter(seen, site)
        order.urgent |= seen.match.clock < LATE
        return order

    def _approach(self, seen: Snapshot, site: Site) -> Order | None:
        """Take the route, and wait at its start. The answer is None once it is time to go in."""
        me, clock = seen.me, seen.match.clock
        self._going_in |= clock < LATE or site.contains(me)
        if self._going_in:
            return None
        if self.plan.start is None:
            return None if me.has_bomb or self._bot.briefing.floor_plan else self._explore(seen, site)
        if self._start is None or self._called != self.plan.start:
            self._start, self._called = self._choose_start(site, self.plan.start), self.plan.start
        if distance(me, self._start) > AT_START:
            return Order("approach", self._start, walk=self._style.sneaks and distance(me, site) < EARSHOT)
        if ROUND_SECONDS - clock < self._style.lurk:
            return Order("lurk", watch=site)
        self._going_in = not self._rally.waits(seen, site, clock - LATE)
        return None if self._going_in else Order("gather", watch=site)

    def _enter(self, seen: Snapshot, site: Site) -> Order:
        order = Order.going_in("enter", seen, site) if seen.me.has_bomb else self._guard.order(seen, site)
        if not self._has_entered:
            order.flash = site
        self._has_entered |= site.contains(seen.me)
        if self._has_entered and (ways := self._routes.theirs(site)):
            trail = ways[rank(seen) % len(ways)].trail
            order.smoke = trail[len(trail) * 2 // 3]
        return order

    def _choose_start(self, site: Site, carriers: Point) -> Point:
        starts = [approach.trail[0] for approach in self._routes.ours(site)]
        others = [start for start in starts if distance(start, carriers) > 2 * AT_START]
        return others[0] if others and self.role == Role.FLANK else carriers

    def _explore(self, seen: Snapshot, site: Site) -> Order | None:
        """Fan out over a map that has no floor plan, since each seat learns the floor that its teammates cross."""
        me = seen.me
        if self._fan is None:
            yaw = bearing(me, site) + FAN[rank(seen) % len(FAN)]
            self._fan = point_at(me, yaw, distance(me, site) * FAN_SHARE), seen.tick + FAN_TICKS
        toward, until = self._fan
        if distance(me, toward) < FANNED_OUT:
            self._fan = toward, (until := 0)
        return Order("explore", toward) if seen.tick < until else None


class Plan:
    """The plan is a site and a route, which the carrier chooses and tells the others."""

    def __init__(self, bot: DefusalBot, routes: Routes) -> None:
        self._bot, self._routes = bot, routes
        self.site: Site | None = None
        self.start: Point | None = None  # of the carrier's route, if it knows one
        self._informed = False  # the choice was made with the routes in hand
        self._call_tick = 0

    def on_call(self, seen: Snapshot, call: Call) -> None:
        if call.topic in _TOPICS:
            self.site, self.start, self._informed = seen.sites[_TOPICS.index(call.topic)], call.place, True

    def lead(self, seen: Snapshot) -> None:
        """Make the plan or mend it, and repeat it now and then."""
        if self.site is None or (self._routes.ready and not self._informed):
            self._choose(seen)
        elif self.start is None and not self._routes.every(self.site):
            # The site is unexplored, so take the other if a teammate has found the way there.
            other = seen.sites[self.site == seen.sites[0]]
            team = [seen.me, *seen.teammates]
            if any(map(other.contains, team)) and not any(map(self.site.contains, team)):
                self.site, self._call_tick = other, 0
        if self.site and seen.tick >= self._call_tick:
            self._call_tick = seen.tick + REPEAT_TICKS
            self._bot.say(_TOPICS[seen.sites.index(self.site)], self.start)

    def _choose(self, seen: Snapshot) -> None:
        """Choose at random, so that defenders cannot tell, unless time is short or the walk is long."""
        dice, known = self._bot.random, [site for site in seen.sites if self._routes.every(site)]
        metres = {site.letter: self._routes.every(site)[0].metres for site in known}
        affordable = AFFORDABLE * RUN_SPEED * (ROUND_SECONDS if seen.match.phase == Phase.BUY else seen.match.clock)
        near = [site for site in known if metres[site.letter] < affordable]
        if any(metres[site.letter] < WINDING * distance(seen.me, site) for site in near):
            near += [site for site in seen.sites if site not in known and distance(seen.me, site) < affordable]
        if near:
            self.site = dice.choice(near)
            routes = self._routes.ours(self.site)
            self.start = dice.choice(routes).trail[0] if routes else None
        else:
            self.site = min(known, key=lambda site: metres[site.letter], default=nearest(seen.sites, seen.me))
        self._informed, self._call_tick = self._routes.ready, 0


def _is_near_bomb(seen: Snapshot) -> bool:
    bomb = Point(seen.bomb.x or 0.0, seen.bomb.y or 0.0)
    return sum(distance(teammate, bomb) < distance(seen.me, bomb) for teammate in seen.teammates) < FETCHERS
