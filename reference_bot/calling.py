"""The attack's plan: the carrier chooses a site and a route, and tells the others."""

from fusewire.agent_api.defusal import Call, DefusalBot, Point
from fusewire.protocol.defusal import Phase, Site, Snapshot, tuning
from fusewire.reference_bot.bearings import distance, nearest
from fusewire.reference_bot.calls import Topic
from fusewire.reference_bot.routes import Routes

RUN_SPEED = tuning.RUN_SPEED / 100
ROUND_SECONDS = tuning.ROUND_TICKS / tuning.TICK_RATE
AFFORDABLE = 0.35  # of the clock: a longer run to a site leaves no time for a route
WINDING = 1.6  # times the straight line: where one way is no longer, the map is no maze, and worth exploring
REPEAT_TICKS = 4 * tuning.TICK_RATE  # between calls, for whoever has joined since
_TOPICS = (Topic.ATTACK_A, Topic.ATTACK_B)


class Plan:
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
        """For the carrier, on every decision."""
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
        """At random, so that defenders cannot tell, unless time is short or the walk is long."""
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
