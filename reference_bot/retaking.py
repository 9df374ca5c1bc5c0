"""Defending after the plant: reach the site, find the bomb, and defuse it or cover whoever does."""

from fusewire.agent_api.defusal import Goal, Navigator, Point
from fusewire.protocol.defusal import Activity, Site, Snapshot, tuning
from fusewire.reference_bot.bearings import distance
from fusewire.reference_bot.bomb_search import BombSearch
from fusewire.reference_bot.guarding import Guard
from fusewire.reference_bot.orders import Order
from fusewire.reference_bot.radio import Call, Topic
from fusewire.reference_bot.senses import Senses
from fusewire.reference_bot.shopping import worth_saving

HOPELESS_ODDS = 2  # more enemies than teammates, at which a rifle is worth more than the try
COMMITTED = 15.0  # metres from the site within which it is too late to leave
SEARCH_RANGE = 10.0  # metres from the best guess at which to look at it
UNDERFOOT = 2.0  # metres within which the ground is below a level view
NEARLY_DEFUSED = 0.7  # seconds left that are worth being shot at for
SPARE_SECONDS = 1.0  # of fuse, below which there is no time to break off


class Retake:
    def __init__(self, site: Site, home: Point, senses: Senses, navigator: Navigator, guard: Guard) -> None:
        self._site, self._senses, self._navigator, self._guard = site, senses, navigator, guard
        self._home = home
        self._search = BombSearch(site)
        self._bomb: Point | None = None
        self._goal: Goal = site
        self.call: Call | None = None

    def order(self, seen: Snapshot) -> Order:
        me, bomb, match = seen.me, seen.bomb, seen.match
        self._locate(seen)
        needed = (tuning.KIT_DEFUSE_TICKS if me.has_kit else tuning.DEFUSE_TICKS) / tuning.TICK_RATE
        defusing = me.activity == Activity.DEFUSING
        spare = (bomb.fuse or 0.0) - needed
        if defusing or (me.can_use and spare >= 0):
            nearly = defusing and (bomb.defuse_left or 0.0) < NEARLY_DEFUSED
            return Order(use=True, hold_fire=nearly or spare < SPARE_SECONDS)
        if bomb.defuser is not None:
            return self._guard.order(seen, self._bomb or self._site)
        away, enemies = distance(me, self._bomb or self._search.guess), len(match.living(1 - me.team))
        outnumbered = enemies - len(match.living(me.team)) >= HOPELESS_ODDS
        if spare < 0 or (outnumbered and away > COMMITTED and worth_saving(seen)):
            return Order(self._home)
        if self._bomb is not None:
            self._goal = bomb if bomb.x is not None else self._bomb
        else:
            if self._navigator.arrived and self._goal == self._search.guess:
                self._search.rule_out_guess()
            searching = self._goal is not self._site or self._navigator.arrived or self._site.contains(me)
            self._goal = self._search.guess if searching else self._site
        watch = self._search.guess if self._bomb is None and UNDERFOOT < away < SEARCH_RANGE else None
        return Order(self._goal, watch)

    def _locate(self, seen: Snapshot) -> None:
        bomb = seen.bomb
        if bomb.x is not None and bomb.y is not None:
            if self._bomb is None:
                self.call = Call(Topic.BOMB, bomb.x, bomb.y)
            self._bomb = Point(bomb.x, bomb.y)
        elif self._bomb is None:
            self._search.listen(seen)
            for call in self._senses.calls:
                if call.topic == Topic.BOMB:
                    self._bomb = Point(call.x, call.y)
