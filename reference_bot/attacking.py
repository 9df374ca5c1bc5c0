"""One round as an attacker: bring the bomb to a site, recover it if it falls, plant it and guard it."""

from random import Random

from fusewire.agent_api.defusal import Navigator, Point
from fusewire.protocol.defusal import Activity, BombPhase, Site, Snapshot, tuning
from fusewire.reference_bot.bearings import distance
from fusewire.reference_bot.guarding import Guard
from fusewire.reference_bot.orders import Order
from fusewire.reference_bot.radio import Call, Topic
from fusewire.reference_bot.senses import LONG_AGO, Senses
from fusewire.reference_bot.shopping import worth_saving

RUN_SPEED = tuning.RUN_SPEED / 100
PLANT_SECONDS = tuning.PLANT_TICKS / tuning.TICK_RATE
RETHINK_TICKS = 3 * tuning.TICK_RATE  # between the carrier's looks at the two sites, and its calls
AFFORDABLE_SHARE = 0.35  # of the clock, that the walk to the farther site may take
WORTH_SWITCHING = 0.7  # the other site's distance, as a share of this one's
NEARLY_PLANTED = 0.7  # seconds left that are worth being shot at for
HOPELESS_ODDS = 4  # enemies against a last attacker, at which its rifle is worth more than the try
COMMITTED = 10.0  # metres from the site within which it is too late to leave
LAST_CALL = 12.0  # seconds on the clock at which even a harmless enemy is shot
HUNTING_TIME = 45.0  # seconds on the clock at which the escort goes after harmless enemies


class Attack:
    def __init__(self, seen: Snapshot, senses: Senses, navigator: Navigator, dice: Random) -> None:
        self._senses, self._navigator = senses, navigator
        self._guard = Guard(navigator, dice)
        self._home = Point(seen.me.x, seen.me.y)
        self._fancied = seen.sites[dice.randrange(2)]
        self._site: Site | None = None  # until the carrier has chosen
        self._thought, self._call_due = LONG_AGO, False

    def order(self, seen: Snapshot) -> Order:
        bomb = seen.bomb
        if bomb.planted and bomb.x is not None and bomb.y is not None:
            return self._guard.order(seen, Point(bomb.x, bomb.y))
        for call in self._senses.calls:
            if call.topic == Topic.ATTACK:
                self._site = min(seen.sites, key=lambda site: distance(site, call))
        order = self._before_plant(seen)
        # A plant pays, and killing the last defender forfeits it. So those who have never stirred can wait.
        order.hold_fire |= not self._senses.provoked and (seen.match.clock > LAST_CALL or bomb.plant_left is not None)
        return order

    def take_call(self, seen: Snapshot) -> Call | None:
        """What teammates should be told now, if anything."""
        due, self._call_due = self._call_due, False
        return Call.about(Topic.ATTACK, self._site) if due and self._site else None

    def _before_plant(self, seen: Snapshot) -> Order:
        me, bomb, clock = seen.me, seen.bomb, seen.match.clock
        if me.can_use:
            nearly = me.activity == Activity.PLANTING and (bomb.plant_left or 0.0) < NEARLY_PLANTED
            return Order(use=True, hold_fire=nearly or clock < 2 * PLANT_SECONDS)
        if self._should_save(seen):
            return Order(self._home)
        if me.has_bomb:
            return Order(self._choose_site(seen))
        if bomb.phase == BombPhase.DROPPED or self._site is None:
            return Order(bomb)
        if not self._senses.provoked and clock < HUNTING_TIME and self._senses.last_sighting:
            return Order(self._senses.last_sighting)
        return self._guard.order(seen, self._site)

    def _should_save(self, seen: Snapshot) -> bool:
        """Whether to give the round up and keep a rifle, as the last of a team that the enemy has beaten."""
        me, match = seen.me, seen.match
        if seen.teammates or not (self._senses.provoked and worth_saving(seen)):
            return False
        committed = me.has_bomb and min(distance(me, site) for site in seen.sites) < COMMITTED
        return not committed and len(match.living(1 - me.team)) >= HOPELESS_ODDS

    def _choose_site(self, seen: Snapshot) -> Site:
        """Either site while there is time for it, so that defenders cannot tell; otherwise the nearer."""
        if self._site is None or seen.tick - self._thought >= RETHINK_TICKS:
            self._thought, self._call_due = seen.tick, True
            site = self._site or self._fancied
            metres = self._navigator.distance(seen, site)
            if metres > RUN_SPEED * seen.match.clock * AFFORDABLE_SHARE:
                other = seen.sites[site == seen.sites[0]]
                if self._navigator.distance(seen, other) < metres * WORTH_SWITCHING:
                    site = other
            self._site = site
        return self._site
