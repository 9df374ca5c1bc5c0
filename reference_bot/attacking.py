"""One round as an attacker: take a route, gather, go in, plant, and keep the bomb from being defused."""

from fusewire.agent_api.defusal import Call, DefusalBot, Point
from fusewire.protocol.defusal import Activity, BombPhase, Letter, Phase, Site, Snapshot, tuning
from fusewire.reference_bot.bearings import distance, nearest
from fusewire.reference_bot.calling import Plan
from fusewire.reference_bot.exploring import Explorer
from fusewire.reference_bot.gathering import Gathering
from fusewire.reference_bot.holding import Holder
from fusewire.reference_bot.orders import Order
from fusewire.reference_bot.roles import Role, rank, role_of
from fusewire.reference_bot.routes import Routes
from fusewire.reference_bot.saving import Saver
from fusewire.reference_bot.senses import Senses
from fusewire.reference_bot.trading import Trader

PLANT_SECONDS = tuning.PLANT_TICKS / tuning.TICK_RATE
NEARLY_PLANTED = 0.7  # seconds left that are worth being shot at for
LATE = 35.0  # seconds on the clock from which there is no time for routes or waiting
AT_START = 3.0  # metres from the start of a route
FETCHERS = 2  # the nearest, who go for a dropped bomb
ALARM_TICKS = 5 * tuning.TICK_RATE  # for which to go for a defuser that has been heard


class Attack:
    def __init__(self, bot: DefusalBot, seen: Snapshot, senses: Senses, routes: Routes) -> None:
        self._bot, self._senses, self._routes = bot, senses, routes
        self.role, self._saver = role_of(seen), Saver(seen)
        self._plan, self._trader, self._gathering = Plan(bot, routes), Trader(seen), Gathering()
        self._holder = Holder(bot, senses, routes, rank(seen))
        self._explorer: Explorer | None = None
        self._start: Point | None = None  # of this seat's route
        self._called: Point | None = None  # the start of the carrier's, when this seat chose its own
        self._going_in = False

    def on_call(self, seen: Snapshot, call: Call) -> None:
        self._plan.on_call(seen, call)

    def prepare(self, seen: Snapshot) -> None:
        """In the buy phase too, so that the call is out before anyone moves."""
        if seen.me.has_bomb and (self._routes.ready or seen.match.phase == Phase.LIVE):
            self._plan.lead(seen)

    def order(self, seen: Snapshot) -> Order:
        self.prepare(seen)
        me, bomb, trade = seen.me, seen.bomb, self._trader.order(seen)
        if bomb.planted and bomb.x is not None and bomb.y is not None:
            place = Point(bomb.x, bomb.y)
            if seen.tick - self._senses.defuse_tick < ALARM_TICKS:
                return Order("stop the defuse", place, place if distance(me, place) > AT_START else None)
            return trade or self._holder.order(seen, seen.sites[bomb.site == Letter.B], place)
        if me.can_use:
            nearly = me.activity == Activity.PLANTING and (bomb.plant_left or 0.0) < NEARLY_PLANTED
            return Order("plant", use=True, hold_fire=nearly or seen.match.clock < 2 * PLANT_SECONDS)
        site = self._plan.site
        if save := self._saver.order(seen, site or nearest(seen.sites, me)):
            return save
        if trade and not me.has_bomb:
            return trade
        if site is None or (bomb.phase == BombPhase.DROPPED and _is_near_bomb(seen)):
            return Order("fetch", bomb)
        if order := self._on_the_way(seen, site):
            return order
        return Order.going_in("enter", seen, site) if me.has_bomb else self._holder.order(seen, site)

    def _on_the_way(self, seen: Snapshot, site: Site) -> Order | None:
        """None once it is time to go straight to the site."""
        me, clock = seen.me, seen.match.clock
        self._going_in |= clock < LATE or site.contains(me)
        if self._going_in:
            return None
        if self._plan.start is None:
            return None if me.has_bomb or self._bot.briefing.floor_plan else self._explore(seen, site)
        if self._start is None or self._called != self._plan.start:
            self._start, self._called = self._choose_start(site, self._plan.start), self._plan.start
        if distance(me, self._start) > AT_START:
            return Order("approach", self._start)
        self._going_in = not self._gathering.waits(seen, site, clock - LATE)
        return None if self._going_in else Order("gather", watch=site)

    def _choose_start(self, site: Site, carriers: Point) -> Point:
        starts = [approach.trail[0] for approach in self._routes.ours(site)]
        others = [start for start in starts if distance(start, carriers) > 2 * AT_START]
        return others[0] if others and self.role == Role.FLANK else carriers

    def _explore(self, seen: Snapshot, site: Site) -> Order | None:
        self._explorer = self._explorer or Explorer(seen, site)
        return self._explorer.order(seen)


def _is_near_bomb(seen: Snapshot) -> bool:
    bomb = Point(seen.bomb.x or 0.0, seen.bomb.y or 0.0)
    return sum(distance(teammate, bomb) < distance(seen.me, bomb) for teammate in seen.teammates) < FETCHERS
