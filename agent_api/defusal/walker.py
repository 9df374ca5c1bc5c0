"""One walk to a goal: when to plan again, where to step next, and when it is over."""

import math
from collections.abc import Iterator

from fusewire.agent_api.defusal.chart import EAST, NORTH, SOUTH, WEST, Chart
from fusewire.agent_api.defusal.climbing import Climber
from fusewire.agent_api.defusal.crowd import Other, bodies_near, body_ahead, is_taken, step_round
from fusewire.agent_api.defusal.goals import Point
from fusewire.agent_api.defusal.planner import Planner
from fusewire.agent_api.defusal.route import Route
from fusewire.agent_api.defusal.search import SLICE, Effort, Search, Way
from fusewire.agent_api.defusal.traffic import Traffic
from fusewire.protocol.defusal import Me, Site, Snapshot

ARRIVED = 0.2  # metres
WALL_GAP = 0.24  # metres between a goal and the edge of its cell, so that a body fits there
BESIDE = 1.3  # metres from a goal that another body stands on
GOAL_SLACK = 0.25  # of the distance to a goal: how far it may move before the way is planned again
REPLAN_TICKS = 24  # between searches, unless the way is barred close ahead
CLOSE_AHEAD_CELLS = 2
BLOCKED_TICKS = 24  # without headway before a body ahead counts as a blocker
WEDGED_TICKS = 96  # the same for a body on any side
LONGEST_ROUTE = 400  # cells, after which the rest of the way is read from the search
GLANCE_TICKS = 24  # spent looking each way for it


class Walker:
    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        self._planner, self._traffic, self._climber = Planner(chart), Traffic(chart), Climber(chart)
        self._route: Route | None = None
        self._goal: Site | Point = Point(0.0, 0.0)  # that the route, or the search under way, leads to
        self._planning: Iterator[Search | None] | None = None
        self.effort = Effort(SLICE)
        self._planned_tick = self._planned_from = 0
        self.rest(0.0)

    def rest(self, yaw: float) -> None:
        self.jump = self.arrived = self._walking = False
        self.heading = yaw
        self.blocker: Other | None = None

    def respawn(self, yaw: float) -> None:
        self.rest(yaw)
        self._route = self._planning = None
        self._traffic.forget()
        self._climber.forget()

    @property
    def planning(self) -> bool:
        return self._planning is not None

    def way(self, me: Me, goal: Site | Point) -> Way:
        return self._planner.way(self.chart.cell_at(me.x, me.y), goal)

    def next_move(self, seen: Snapshot, goal: Site | Point, ticks: int) -> tuple[float, float]:
        """Metres east and north to go next, `ticks` after the previous move."""
        me, traffic = seen.me, self._traffic
        traffic.watch(seen, ticks, self._walking)
        cell, near = self.chart.cell_at(me.x, me.y), bodies_near(seen)
        route = self._route_to(seen, cell, goal)
        if route is None:
            self.rest(self.heading)
            return 0.0, 0.0
        x, y = self._last_stop(route, goal) if route.ending else (route.x, route.y)
        east, north = x - me.x, y - me.y
        self.arrived = route.ending and not self._planning and self._has_arrived(me, cell, goal, x, y, near)
        self.jump, self.blocker, self._walking = False, None, not self.arrived
        if self._walking:
            self._size_up(me, near, east, north)
        if near and (refuge := traffic.give_way(seen, near, self.arrived)):
            self._walking &= refuge != (me.x, me.y)
            return refuge[0] - me.x, refuge[1] - me.y
        if self.arrived:
            return 0.0, 0.0
        if traffic.wants_detour(seen, near, east, north):
            self._route = None
        if (side := route.side_to_climb(cell)) is not None:
            self.jump = self._climber.should_jump(seen.tick, me, cell, side, is_taken(x, y, near))
            return east, north
        if near:
            east, north = step_round(self.chart, me, near, east, north)
        return traffic.wriggle(east, north)

    def _route_to(self, seen: Snapshot, cell: int, goal: Site | Point) -> Route | None:
        """While a search is under way, the old route for as long as it is any good."""
        me, route = seen.me, self._route
        if route and not route.follow(me.x, me.y, cell):
            route = self._route = None
        worn_out = not self._planning and (route is None or self._is_worn_out(seen, route))
        if worn_out or self._has_moved(me, goal, bool(route and route.ending and not self._planning)):
            self._planning, self._goal = self._planner.plan(cell, goal, self.effort), goal
            self._planned_from = cell
        if self._planning is None:
            return route
        if search := next(self._planning):
            self._planning = None
            # The walker may have moved on, and even off the ground that was searched.
            if cell == self._planned_from or math.isfinite(search.metres_from(cell)):
                self._route = Route(self.chart, search.way_from(cell, LONGEST_ROUTE), me.x, me.y)
                self._planned_tick = seen.tick
            else:
                self._route = None
            return self._route
        return None if route is None or route.ending or _is_barred(route) else route

    def _size_up(self, me: Me, near: list[Other], east: float, north: float) -> None:
        """Set `heading` and `blocker`."""
        stuck, turned = self._traffic.stuck_ticks, 0
        if stuck >= WEDGED_TICKS:
            # A body can pin a shoulder against a corner from the side or behind, so look all round for it.
            self.blocker = body_ahead(me, near, east, north) or body_ahead(me, near, -east, -north)
            turned = stuck // GLANCE_TICKS % 4 * 90
        elif stuck >= BLOCKED_TICKS:
            self.blocker = body_ahead(me, near, east, north)
        if self.blocker:
            east, north, turned = self.blocker.x - me.x, self.blocker.y - me.y, 0
        self.heading = math.degrees(math.atan2(north, east)) + turned

    def _last_stop(self, route: Route, goal: Site | Point) -> tuple[float, float]:
        """The goal itself if it is in the route's last cell, but no nearer a wall than a body can stand."""
        chart, cell = self.chart, route.cells[-1]
        if isinstance(goal, Site) or chart.cell_at(goal.x, goal.y) != cell:
            return route.x, route.y
        room = chart.cell_size / 2 - WALL_GAP
        east, north = goal.x - route.x, goal.y - route.y
        if abs(east) > room and not chart.can_walk(cell, EAST if east > 0 else WEST):
            east = math.copysign(room, east)
        if abs(north) > room and not chart.can_walk(cell, NORTH if north > 0 else SOUTH):
            north = math.copysign(room, north)
        return route.x + east, route.y + north

    def _has_arrived(self, me: Me, cell: int, goal: Site | Point, x: float, y: float, near: list[Other]) -> bool:
        left = math.hypot(x - me.x, y - me.y)
        if left >= ARRIVED:
            crowded_out = left < BESIDE and is_taken(x, y, near)
            return crowded_out and (not isinstance(goal, Site) or goal.contains(me))
        if isinstance(goal, Site) and self.chart.plan is None and not me.airborne:
            outlined = goal.min_x < me.x < goal.max_x and goal.min_y < me.y < goal.max_y
            if outlined and not goal.contains(me) and self._planner.rule_out(cell):
                self._route = None
                return False
        return True

    def _is_worn_out(self, seen: Snapshot, route: Route) -> bool:
        overdue = route.broken_at is not None and seen.tick - self._planned_tick >= REPLAN_TICKS
        return overdue or _is_barred(route) or (route.partial and route.ending)

    def _has_moved(self, me: Me, goal: Site | Point, ending: bool) -> bool:
        """Whether the goal is too far from the one that was planned for."""
        before = self._goal
        if goal == before:
            return False
        if isinstance(goal, Site) or isinstance(before, Site):
            return True
        if self.chart.cell_at(*goal) == self.chart.cell_at(*before):
            return False
        moved = math.hypot(goal.x - before.x, goal.y - before.y)
        return ending or moved > GOAL_SLACK * math.hypot(goal.x - me.x, goal.y - me.y)


def _is_barred(route: Route) -> bool:
    return route.broken_at is not None and route.broken_at < route.index + CLOSE_AHEAD_CELLS
