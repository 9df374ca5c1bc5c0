"""A defender holds a site, rotates to the other when that is attacked, and retakes it after a plant."""

import math

import numpy as np
from numpy.typing import NDArray

from fusewire.agent_api.defusal import Call, DefusalBot, Goal, Point
from fusewire.protocol.defusal import Activity, Letter, Place, Site, Snapshot, Sound, SoundKind, tuning
from fusewire.protocol.defusal.tuning import TICK_RATE
from fusewire.reference_bot.perception import LONG_AGO, Senses, Topic, distance, nearest
from fusewire.reference_bot.positions import Guard, Routes
from fusewire.reference_bot.profiles import Style
from fusewire.reference_bot.teamwork import UNDER_WAY, Order, Rally, Role, Saver, Trader, rank, role_of

ALARM_RANGE = 30.0  # metres from a site within which an enemy threatens it
ALARM_TICKS = 25 * TICK_RATE  # with no further call, after which it was a feint
STEADY_TICKS = 8 * TICK_RATE  # after an alarm, in which one enemy at the other site is ignored
CROWD_TICKS = 4 * TICK_RATE  # after a call of several enemies, in which it is no use leaving a post to trade
REFUGE_TICKS = 12 * TICK_RATE  # after one, in which to wait outside for the rest of the team

RALLY_RANGE = (15.0, 22.0)  # metres from the site
RETAKE_SECONDS = 15.0  # that it may take to get from there to the bomb
SEARCH_RANGE = 20.0  # metres from the best guess at which to look at it
AT_GUESS = 5.0  # metres: the guess may be inside a pillar
UNDERFOOT = 2.0  # metres within which the ground is below a level view
NEARLY_DEFUSED = 0.7  # seconds left that are worth being shot at for
SPARE_SECONDS = 1.0  # of fuse, below which there is no time to break off

SPACING = 0.5  # metres between the places where the bomb is sought
MOST_A_SIDE = 48
BEARING_ERROR, RANGE_ERROR = 7.5, 1.0  # degrees and metres: half a step of the sounds block
SEARCHED = 1.0  # metres round a place that has been visited


class Defence:
    """This gives one defender its orders for one round."""

    def __init__(self, bot: DefusalBot, seen: Snapshot, style: Style, senses: Senses, routes: Routes) -> None:
        self._bot, self._style, self._senses, self._routes = bot, style, senses, routes
        self.role = role_of(seen, style)
        # Seats alternate between the sites, and the odd one out goes to either.
        turn, parity = divmod(rank(seen), 2)
        odd_one_out = not parity and rank(seen) == len(seen.teammates)
        self._own = self._threatened = bot.random.choice(seen.sites) if odd_one_out else seen.sites[parity]
        self._alarm_until, self._crowd_tick = 0, LONG_AGO
        self._saver, self._trader, self._rally = Saver(seen), Trader(seen), Rally(style)
        self._guard = Guard(bot, senses, routes, turn, style.post_range)
        self._search: BombSearch | None = None
        self._bomb: Point | None = None
        self._goal: Goal | None = None  # of the search, once it has reached the site

    def on_call(self, seen: Snapshot, call: Call) -> None:
        self._guard.on_call(call)
        alarm = call.topic == Topic.ENEMIES or (call.topic == Topic.ENEMY and self.role == Role.ROTATOR)
        if call.topic == Topic.ENEMIES:
            self._crowd_tick = seen.tick
        if call.topic == Topic.BOMB:
            self._bomb = self._bomb or call.place
        elif alarm and call.place and distance(site := nearest(seen.sites, call.place), call.place) < ALARM_RANGE:
            self._raise_alarm(seen, site, crowd=call.topic == Topic.ENEMIES)

    def _raise_alarm(self, seen: Snapshot, site: Site, crowd: bool) -> None:
        """When both sites are attacked, running between them defends neither, so only a crowd draws it from a fight."""
        fresh = seen.tick < self._alarm_until - ALARM_TICKS + STEADY_TICKS
        if crowd or site == self._threatened or not (fresh or self._senses.threat):
            self._threatened, self._alarm_until = site, seen.tick + ALARM_TICKS

    def prepare(self, seen: Snapshot) -> None:
        """A defender has nothing to settle in the buy phase."""

    def order(self, seen: Snapshot) -> Order:
        if seen.bomb.site is not None:
            return self._retake(seen, seen.sites[seen.bomb.site == Letter.B])
        site = self._threatened if seen.tick < self._alarm_until else self._own
        outnumbered = seen.tick - self._crowd_tick < CROWD_TICKS
        if (trade := self._trader.order(seen)) and not outnumbered:
            return trade
        if refuge := self._refuge(seen, site):
            return Order("fall back", refuge, site, urgent=True)
        if site != self._own and self._waits_outside(seen, site, math.inf):
            return Order("gather", watch=site)
        order = self._guard.order(seen, site)
        if outnumbered and not order.urgent:
            order.flash = site
        return order

    def _refuge(self, seen: Snapshot, site: Site) -> Point | None:
        """Return where to wait for the rest of the team, if a crowd is coming to a site that too few hold."""
        ways = self._routes.ours(site)
        if not (self._style.gives_ground and ways and seen.tick - self._crowd_tick < REFUGE_TICKS):
            return None
        coming = sum(distance(teammate, site) > ALARM_RANGE for teammate in seen.teammates)
        return ways[0].trail[len(ways[0].trail) // 3] if coming > 1 else None

    def _waits_outside(self, seen: Snapshot, site: Site, spare_seconds: float) -> bool:
        """Tell whether to wait for teammates at the edge of a site that has fallen, so as not to die one by one."""
        outside = RALLY_RANGE[0] < distance(seen.me, site) < RALLY_RANGE[1]
        held = any(distance(teammate, site) < UNDER_WAY for teammate in seen.teammates)
        return outside and not held and self._rally.waits(seen, site, spare_seconds)

    def _retake(self, seen: Snapshot, site: Site) -> Order:
        """Gather, go in, find the bomb, and defuse it or cover whoever does."""
        me, bomb = seen.me, seen.bomb
        search = self._search = self._search or BombSearch(site)
        self._locate(seen, search)
        spare = (bomb.fuse or 0.0) - (tuning.KIT_DEFUSE_TICKS if me.has_kit else tuning.DEFUSE_TICKS) / TICK_RATE
        defusing = me.activity == Activity.DEFUSING
        if defusing or (me.can_use and spare >= 0):
            nearly = defusing and (bomb.defuse_left or 0.0) < NEARLY_DEFUSED
            return Order("defuse", use=True, hold_fire=nearly or spare < SPARE_SECONDS)
        if bomb.defuser is not None:
            return self._guard.order(seen, site, self._bomb)
        if spare < 0 or self._saver.order(seen, site):
            return self._saver.retreat
        if self._waits_outside(seen, site, spare - RETAKE_SECONDS):
            return Order("gather", watch=site)
        order = Order.going_in("retake", seen, self._bomb) if self._bomb else self._seek(seen, site, search)
        order.urgent, order.flash = spare < RETAKE_SECONDS, None if site.contains(me) else site
        return order

    def _seek(self, seen: Snapshot, site: Site, search: "BombSearch") -> Order:
        if self._bot.navigator.arrived and self._goal == search.guess and distance(seen.me, search.guess) < AT_GUESS:
            search.rule_out_guess()
        if self._goal or site.contains(seen.me):
            self._goal = search.guess
        in_view = UNDERFOOT < distance(seen.me, search.guess) < SEARCH_RANGE
        return Order("retake", self._goal or site, search.guess if in_view else None)

    def _locate(self, seen: Snapshot, search: "BombSearch") -> None:
        bomb = seen.bomb
        if bomb.x is not None and bomb.y is not None:
            if self._bomb is None:
                self._bot.say(Topic.BOMB, bomb)
            self._bomb = Point(bomb.x, bomb.y)
        elif self._bomb is None:
            search.listen(seen)


class BombSearch:
    """A defender is told only the bomb's site, so the search keeps the places there that agree with every beep."""

    def __init__(self, site: Site) -> None:
        xs, x_spacing = _spaced(site.min_x, site.max_x)
        ys, y_spacing = _spaced(site.min_y, site.max_y)
        self._slack = max(x_spacing, y_spacing)
        self._everywhere = (xs + 1j * ys[:, np.newaxis]).ravel()
        self._places = self._everywhere
        self.guess = self._middle()

    def listen(self, seen: Snapshot) -> None:
        for sound in seen.sounds:
            if sound.kind == SoundKind.BEEP:
                self._keep(self._agreeing(seen.me, sound))

    def rule_out_guess(self) -> None:
        self._keep(np.abs(self._places - complex(*self.guess)) > SEARCHED)

    def _agreeing(self, listener: Place, beep: Sound) -> NDArray[np.bool_]:
        # The offsets are turned so that the beep's bearing is the real axis.
        offsets = (self._places - complex(listener.x, listener.y)) * np.exp(-1j * np.radians(beep.bearing))
        in_range = np.abs(np.abs(offsets) - beep.distance) <= RANGE_ERROR + self._slack
        on_bearing = np.abs(offsets.imag) <= offsets.real * np.tan(np.radians(BEARING_ERROR)) + self._slack
        return np.asarray(in_range & on_bearing)

    def _keep(self, kept: NDArray[np.bool_]) -> None:
        self._places = self._places[kept] if kept.any() else self._everywhere
        self.guess = self._middle()

    def _middle(self) -> Point:
        place = self._places[np.abs(self._places - self._places.mean()).argmin()]
        return Point(float(place.real), float(place.imag))


def _spaced(low: float, high: float) -> tuple[NDArray[np.float64], float]:
    count = min(max(round((high - low) / SPACING), 1), MOST_A_SIDE)
    spacing = (high - low) / count
    return low + (np.arange(count, dtype=np.float64) + 0.5) * spacing, spacing
