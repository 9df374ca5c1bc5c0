"""Finding the way, with or without the floor plan."""

import math

from fusewire.agent_api.defusal.chart import Chart
from fusewire.agent_api.defusal.climbing import Climber
from fusewire.agent_api.defusal.crowd import TOUCHING, Other, bodies_near, gap, step_round
from fusewire.agent_api.defusal.goals import Goal, Point
from fusewire.agent_api.defusal.planner import Planner
from fusewire.agent_api.defusal.route import Route
from fusewire.agent_api.defusal.survey import Survey
from fusewire.agent_api.defusal.traffic import Traffic
from fusewire.protocol import FloorPlan
from fusewire.protocol.defusal import Blip, Body, Bomb, Phase, Site, Snapshot, tuning

RUN_SPEED = tuning.RUN_SPEED / 100
BRAKING = tuning.ACCELERATION / 100 * tuning.TICK_RATE  # m/s²
LONGEST_HOLD_TICKS = 16  # that the game repeats one command
SHORTEST_HOLD_TICKS = 5  # assumed of a command, since answering each tick's error in full would jitter
ARRIVED = 0.2  # metres
BESIDE = 1.3  # metres from a goal that another body stands on
GOAL_SLACK = 0.25  # of the distance to a goal: how far it may move before the way is planned again
REPLAN_TICKS = 24  # between searches, unless the way is barred close ahead
CLOSE_AHEAD_CELLS = 2


class Navigator:
    """Walks one seat to wherever it wants to be. Keep it for the whole match, since it remembers the map.

    After each `steer`, `jump` says whether to press jump, and `arrived` whether there is no nearer to get.
    """

    def __init__(self, floor_plan: FloorPlan | None = None) -> None:
        self.jump = False
        self.arrived = False
        self._plan = floor_plan
        self._route: Route | None = None
        self._goal: Site | Point = Point(math.inf, math.inf)  # that the route leads to
        self._round = self._observed = self._steered = self._planned = -1
        self._walking = False
        self._use(Chart(1.0) if floor_plan is None else Chart.from_plan(floor_plan))

    def _use(self, chart: Chart) -> None:
        self._chart, self._planner = chart, Planner(chart)
        self._traffic, self._climber = Traffic(chart), Climber(chart)
        self._survey: Survey | None = None

    @property
    def stuck_for(self) -> float:
        """Seconds spent trying to walk without getting anywhere."""
        return self._traffic.stuck_ticks / tuning.TICK_RATE

    def observe(self, seen: Snapshot) -> None:
        """Learn from a snapshot without walking, even while dead. `steer` does this by itself."""
        if seen.tick == self._observed:
            return
        self._observed = seen.tick
        if self._plan is None:
            if self._survey is None:
                self._use(Chart(seen.surroundings.cell))
                self._survey = Survey(self._chart)
            self._survey.look(seen)
        if seen.match.round != self._round:
            self._round, self._route = seen.match.round, None
            self._traffic.forget()
            self._climber.forget()

    def path(self, seen: Snapshot, goal: Goal) -> list[Point]:
        """The middle of each cell on the way to a goal. Unseen ground is taken to be open."""
        self.observe(seen)
        chart, target = self._chart, self._target(goal)
        if target is None:
            return []
        cells = self._planner.way(chart.cell_at(seen.me.x, seen.me.y), target).cells
        return [Point(*chart.centre(cell)) for cell in cells.tolist()]

    def distance(self, seen: Snapshot, goal: Goal) -> float:
        """Metres of walking to a goal. Unseen ground counts double, and a jump as a long detour."""
        self.observe(seen)
        target = self._target(goal)
        if target is None:
            return math.inf
        return self._planner.way(self._chart.cell_at(seen.me.x, seen.me.y), target).metres

    def steer(self, seen: Snapshot, goal: Goal) -> tuple[float, float]:
        """The `move_x` and `move_y` that lead to a site, or to anything with an `x` and a `y`."""
        self.observe(seen)
        me, target = seen.me, self._target(goal)
        ticks, self._steered = min(max(seen.tick - self._steered, 0), LONGEST_HOLD_TICKS), seen.tick
        self.jump = False
        if target is None or not me.health or seen.match.phase != Phase.LIVE:
            self.arrived = self._walking = False
            return 0.0, 0.0
        self._traffic.watch(seen, ticks, self._walking)
        near = bodies_near(seen)
        east, north = self._next_move(seen, target, near)
        self._walking = not self.arrived
        if near and (refuge := self._traffic.give_way(seen, near, self.arrived)):
            east, north, self.jump = refuge[0] - me.x, refuge[1] - me.y, False
        elif self.arrived:
            return 0.0, 0.0
        else:
            if self._traffic.wants_detour(seen, near, east, north):
                self._route = None
            if near:
                east, north = step_round(self._chart, me, near, east, north)
            if self._traffic.stuck_ticks and not self._climbing:
                east, north = self._traffic.wriggle(east, north)
        # Aim from where the body would come to rest, and never past the waypoint within one command.
        coasting = math.hypot(me.vx, me.vy) / (2 * BRAKING)
        east, north = east - me.vx * coasting, north - me.vy * coasting
        scale = max(math.hypot(east, north), RUN_SPEED * max(ticks, SHORTEST_HOLD_TICKS) / tuning.TICK_RATE)
        return east / scale, north / scale

    def _target(self, goal: Goal) -> Site | Point | None:
        if isinstance(goal, (Site, Point)):
            return goal
        if goal.x is None or goal.y is None:
            return None
        if isinstance(goal, (Bomb, Body, Blip)):
            self._chart.mark_floor(self._chart.cell_at(goal.x, goal.y))
        return Point(goal.x, goal.y)

    def _next_move(self, seen: Snapshot, goal: Site | Point, near: list[Other]) -> tuple[float, float]:
        """Metres east and north to the next waypoint. Sets `arrived` and `jump`."""
        me, chart = seen.me, self._chart
        cell = chart.cell_at(me.x, me.y)
        route = self._route
        if route is None or not route.follow(me.x, me.y, cell) or self._is_stale(seen, route, goal):
            route = self._route = Route(chart, self._planner.way(cell, goal).cells, me.x, me.y)
            self._goal, self._planned = goal, seen.tick
        x, y = route.x, route.y
        side = route.side_to_climb(cell)
        self._climbing = side is not None
        if side is not None:
            hindered = any(gap(me, other) < TOUCHING and math.hypot(other.x - x, other.y - y) < 1 for other in near)
            self.jump = self._climber.should_jump(seen.tick, me, cell, side, hindered)
        self.arrived = False
        if isinstance(goal, Site):
            at_end = route.ending and math.hypot(x - me.x, y - me.y) < ARRIVED
            inside = (at_end or bool(near)) and goal.contains(me)
            self.arrived = at_end or (
                inside and any(math.hypot(other.x - x, other.y - y) < TOUCHING for other in near) and route.ending
            )
            outlined = at_end and goal.min_x < me.x < goal.max_x and goal.min_y < me.y < goal.max_y
            if outlined and not inside and not me.airborne and self._plan is None:
                self._planner.rule_out(cell)
                self._route, self.arrived = None, False
        elif route.ending:
            if chart.cell_at(goal.x, goal.y) == route.cells[-1]:
                x, y = goal
            left = math.hypot(x - me.x, y - me.y)
            taken = left < BESIDE and any(math.hypot(other.x - x, other.y - y) < TOUCHING for other in near)
            cornered = cell == route.cells[-1] and left < 2 * ARRIVED and self._traffic.stuck_ticks > 8
            self.arrived = left < ARRIVED or taken or cornered
        return x - me.x, y - me.y

    def _is_stale(self, seen: Snapshot, route: Route, goal: Site | Point) -> bool:
        if route.broken_at is not None and (
            route.broken_at < route.index + CLOSE_AHEAD_CELLS or seen.tick - self._planned >= REPLAN_TICKS
        ):
            return True
        before = self._goal
        if goal == before:
            return False
        if isinstance(goal, Site) or isinstance(before, Site):
            return True
        if self._chart.cell_at(*goal) == self._chart.cell_at(*before):
            return False
        moved = math.hypot(goal.x - before.x, goal.y - before.y)
        return route.ending or moved > GOAL_SLACK * math.hypot(goal.x - seen.me.x, goal.y - seen.me.y)
