"""Defending after the plant: gather, go in, find the bomb, and defuse it or cover whoever does."""

from fusewire.agent_api.defusal import Call, DefusalBot, Goal, Point
from fusewire.protocol.defusal import Activity, Site, Snapshot, tuning
from fusewire.reference_bot.bearings import distance
from fusewire.reference_bot.bomb_search import BombSearch
from fusewire.reference_bot.calls import Topic
from fusewire.reference_bot.gathering import Gathering
from fusewire.reference_bot.holding import Holder
from fusewire.reference_bot.orders import Order
from fusewire.reference_bot.saving import Saver

GATHERING_RANGE = (15.0, 22.0)  # metres from the site
RETAKE_SECONDS = 15.0  # that it may take to get from there to the bomb
SEARCH_RANGE = 20.0  # metres from the best guess at which to look at it
AT_GUESS = 5.0  # metres: the guess may be inside a pillar
UNDERFOOT = 2.0  # metres within which the ground is below a level view
NEARLY_DEFUSED = 0.7  # seconds left that are worth being shot at for
SPARE_SECONDS = 1.0  # of fuse, below which there is no time to break off


class Retake:
    def __init__(self, bot: DefusalBot, site: Site, saver: Saver, holder: Holder) -> None:
        self._bot, self._site, self._saver, self._holder = bot, site, saver, holder
        self._search, self._gathering = BombSearch(site), Gathering()
        self._bomb: Point | None = None
        self._goal: Goal = site

    def on_call(self, call: Call) -> None:
        if call.topic == Topic.BOMB:
            self._bomb = self._bomb or call.place

    def order(self, seen: Snapshot) -> Order:
        me, bomb, site = seen.me, seen.bomb, self._site
        self._locate(seen)
        needed = (tuning.KIT_DEFUSE_TICKS if me.has_kit else tuning.DEFUSE_TICKS) / tuning.TICK_RATE
        defusing = me.activity == Activity.DEFUSING
        spare = (bomb.fuse or 0.0) - needed
        if defusing or (me.can_use and spare >= 0):
            nearly = defusing and (bomb.defuse_left or 0.0) < NEARLY_DEFUSED
            return Order("defuse", use=True, hold_fire=nearly or spare < SPARE_SECONDS)
        if bomb.defuser is not None:
            return self._holder.order(seen, site, self._bomb)
        if spare < 0 or self._saver.order(seen, site):
            return self._saver.retreat
        outside = GATHERING_RANGE[0] < distance(me, site) < GATHERING_RANGE[1]
        if outside and self._gathering.waits(seen, site, spare - RETAKE_SECONDS):
            return Order("gather", watch=site)
        return self._go_for_bomb(seen)

    def _go_for_bomb(self, seen: Snapshot) -> Order:
        if self._bomb is not None:
            return Order.going_in("retake", seen, self._bomb)
        search = self._search
        if self._bot.navigator.arrived and self._goal == search.guess and distance(seen.me, search.guess) < AT_GUESS:
            search.rule_out_guess()
        searching = self._goal is not self._site or self._site.contains(seen.me)
        self._goal = search.guess if searching else self._site
        in_view = UNDERFOOT < distance(seen.me, search.guess) < SEARCH_RANGE
        return Order("retake", self._goal, search.guess if in_view else None)

    def _locate(self, seen: Snapshot) -> None:
        bomb = seen.bomb
        if bomb.x is not None and bomb.y is not None:
            if self._bomb is None:
                self._bot.say(Topic.BOMB, bomb)
            self._bomb = Point(bomb.x, bomb.y)
        elif self._bomb is None:
            self._search.listen(seen)
