"""Finding the way, with or without the floor plan."""

import math
from collections.abc import Iterator

from fusewire.agent_api.defusal.approaches import Approach, find_approaches
from fusewire.agent_api.defusal.chart import FLOOR, Chart
from fusewire.agent_api.defusal.crowd import Other
from fusewire.agent_api.defusal.goals import Goal, Point
from fusewire.agent_api.defusal.search import SLICE
from fusewire.agent_api.defusal.stick import LONGEST_HOLD_TICKS, stick_for
from fusewire.agent_api.defusal.survey import Survey, prepare_rays
from fusewire.agent_api.defusal.walker import Walker
from fusewire.protocol import FloorPlan
from fusewire.protocol.defusal import Blip, Body, Bomb, Phase, Place, Site, Snapshot


class Navigator:
    """Walks one seat to wherever it wants to be. Keep it for the whole match, since it remembers the map.

    Call `steer` with each snapshot. The properties then tell more about that answer.
    """

    def __init__(self, floor_plan: FloorPlan | None = None) -> None:
        self._walker = Walker(Chart(1.0) if floor_plan is None else Chart.from_plan(floor_plan))
        self._survey: Survey | None = None
        self._round = self._observed = self._steered = -1
        self._study: tuple[Site, Iterator[list[Approach] | None]] | None = None
        if floor_plan is None:
            prepare_rays()

    @property
    def jump(self) -> bool:
        """Whether to press jump. Ways that need it are taken only when walking round is far or impossible."""
        return self._walker.jump

    @property
    def arrived(self) -> bool:
        """Whether there is no nearer to get."""
        return self._walker.arrived

    @property
    def heading(self) -> float:
        """A yaw to look on: along the way, ignoring sidesteps, or at the blocker if there is one."""
        return self._walker.heading

    @property
    def blocker(self) -> Other | None:
        """The teammate, or the enemy in sight, that there has been no getting past for a while."""
        return self._walker.blocker

    def steer(self, seen: Snapshot, goal: Goal) -> tuple[float, float]:
        """The `move_x` and `move_y` that lead to a site, or to anything with an `x` and a `y`."""
        self.observe(seen)
        me, target = seen.me, self._target(goal)
        ticks, self._steered = min(max(seen.tick - self._steered, 0), LONGEST_HOLD_TICKS), seen.tick
        if target is None or not me.health or seen.match.phase != Phase.LIVE:
            self._walker.rest(me.yaw)
            return 0.0, 0.0
        east, north = self._walker.next_move(seen, target, ticks)
        return stick_for(me, east, north, ticks) if east or north else (0.0, 0.0)

    def observe(self, seen: Snapshot) -> None:
        """Learn from a snapshot without walking, even while dead. The other methods do this by themselves."""
        if seen.tick == self._observed:
            return
        self._observed = seen.tick
        if self._walker.chart.plan is None:
            if self._survey is None:  # only a snapshot tells the size of a cell
                self._walker = Walker(Chart(seen.surroundings.cell))
                self._survey = Survey(self._walker.chart)
            self._survey.look(seen)
        self._walker.effort.left = SLICE
        if seen.match.round != self._round:
            self._round, self._study = seen.match.round, None
            self._walker.respawn(seen.me.yaw)

    def distance(self, seen: Snapshot, goal: Goal) -> float:
        """Metres of walking to a goal. Unseen ground counts four times, and a jump as a long detour."""
        self.observe(seen)
        target = self._target(goal)
        return math.inf if target is None else self._walker.way(seen.me, target).metres

    def approaches(self, seen: Snapshot, site: Site) -> list[Approach] | None:
        """The ways into a site over known floor, shortest first. It is None until asked on enough snapshots."""
        self.observe(seen)
        walker = self._walker
        if walker.planning or walker.effort.left <= 0:
            return None
        if self._study is None or self._study[0] != site:
            start = walker.chart.cell_at(seen.me.x, seen.me.y)
            self._study = site, find_approaches(walker.chart, start, site, walker.effort)
        if (found := next(self._study[1])) is not None:
            self._study = None
        return found

    def is_straight_walk(self, start: Place, end: Place) -> bool:
        """Whether the straight line from one place to another is all known floor, with no step too high."""
        chart = self._walker.chart
        on_floor = min(start.x, start.y) >= 0 and chart.ground[chart.cell_at(start.x, start.y)] == FLOOR
        return on_floor and chart.is_straight_walk(start.x, start.y, end.x, end.y)

    def _target(self, goal: Goal) -> Site | Point | None:
        if isinstance(goal, Site):
            return goal
        if goal.x is None or goal.y is None:
            return None
        if isinstance(goal, (Bomb, Body, Blip)):
            self._walker.chart.mark_floor(self._walker.chart.cell_at(goal.x, goal.y))
        return goal if isinstance(goal, Point) else Point(goal.x, goal.y)
