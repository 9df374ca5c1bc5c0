"""The navigator joins planning, steering and avoidance into a walk, with or without the floor plan."""

import math
from collections.abc import Iterator

from fusewire.agent_api.defusal.navigation.avoidance import (
    Neighbour,
    Traffic,
    bodies_near,
    body_ahead,
    is_taken,
    step_round,
)
from fusewire.agent_api.defusal.navigation.grid import EAST, FLOOR, NORTH, SOUTH, WEST, Mapper, NavGrid, prepare_rays
from fusewire.agent_api.defusal.navigation.planner import Approach, Planner, find_approaches
from fusewire.agent_api.defusal.navigation.search import SLICE, CellPath, Search, WorkBudget
from fusewire.agent_api.defusal.navigation.steering import LONGEST_HOLD_TICKS, Climber, PathFollower, stick_for
from fusewire.agent_api.defusal.places import Goal, Point
from fusewire.protocol import FloorPlan
from fusewire.protocol.defusal import Blip, Body, Bomb, Me, Phase, Place, Site, Snapshot

ARRIVED = 0.2  # metres
WALL_GAP = 0.24  # metres between a goal and the edge of its cell, so that a body fits there
BESIDE = 1.3  # metres from a goal that another body stands on
GOAL_SLACK = 0.25  # of the distance to a goal: how far it may move before the way is planned again
REPLAN_TICKS = 24  # between searches, unless the way is barred close ahead
CLOSE_AHEAD_CELLS = 2
BLOCKED_TICKS = 24  # without headway before a body ahead counts as a blocker
WEDGED_TICKS = 96  # the same for a body on any side
LONGEST_ROUTE = 400  # cells, after which the rest of the way is read from the search
GLANCE_TICKS = 24  # spent looking each way for a blocker


class Navigator:
    """A navigator walks one seat to its goals. Keep it for the whole match, since it remembers the map.

    Call `steer` with each snapshot. The properties then tell more about that answer.
    """

    def __init__(self, floor_plan: FloorPlan | None = None) -> None:
        self._walker = Walker(NavGrid(1.0) if floor_plan is None else NavGrid.from_plan(floor_plan))
        self._mapper: Mapper | None = None
        self._round = self._observed = self._steered = -1
        self._approaches: tuple[Site, Iterator[list[Approach] | None]] | None = None
        if floor_plan is None:
            prepare_rays()

    @property
    def jump(self) -> bool:
        """This says whether to press jump. Paths need it only when walking round is far or impossible."""
        return self._walker.jump

    @property
    def arrived(self) -> bool:
        """This says whether the seat is as near to its goal as it can get."""
        return self._walker.arrived

    @property
    def heading(self) -> float:
        """This is a yaw to look along: down the path, ignoring sidesteps, or at the blocker if there is one."""
        return self._walker.heading

    @property
    def blocker(self) -> Neighbour | None:
        """This is the teammate, or the enemy in sight, that has stood in the way for a while, or else None."""
        return self._walker.blocker

    def steer(self, seen: Snapshot, goal: Goal) -> tuple[float, float]:
        """Return the `move_x` and `move_y` that lead to a site, or to anything with an `x` and a `y`."""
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
        if self._walker.grid.plan is None:
            if self._mapper is None:  # only a snapshot tells the size of a cell
                self._walker = Walker(NavGrid(seen.surroundings.cell))
                self._mapper = Mapper(self._walker.grid)
            self._mapper.look(seen)
        self._walker.budget.left = SLICE
        if seen.match.round != self._round:
            self._round, self._approaches = seen.match.round, None
            self._walker.respawn(seen.me.yaw)

    def distance(self, seen: Snapshot, goal: Goal) -> float:
        """Return the metres of walking to a goal. Unseen ground counts four times, and a jump as a long detour."""
        self.observe(seen)
        target = self._target(goal)
        return math.inf if target is None else self._walker.path(seen.me, target).metres

    def approaches(self, seen: Snapshot, site: Site) -> list[Approach] | None:
        """List the ways into a site over known floor, shortest first. The work takes a few calls, which give None."""
        self.observe(seen)
        walker = self._walker
        if walker.planning or walker.budget.left <= 0:
            return None
        if self._approaches is None or self._approaches[0] != site:
            start = walker.grid.cell_at(seen.me.x, seen.me.y)
            self._approaches = site, find_approaches(walker.grid, start, site, walker.budget)
        if (found := next(self._approaches[1])) is not None:
            self._approaches = None
        return found

    def is_straight_walk(self, start: Place, end: Place) -> bool:
        """Tell whether the straight line between two places is all known floor, with no step too high."""
        grid = self._walker.grid
        on_floor = min(start.x, start.y) >= 0 and grid.ground[grid.cell_at(start.x, start.y)] == FLOOR
        return on_floor and grid.is_straight_walk(start.x, start.y, end.x, end.y)

    def _target(self, goal: Goal) -> Site | Point | None:
        if isinstance(goal, Site):
            return goal
        if goal.x is None or goal.y is None:
            return None
        if isinstance(goal, (Bomb, Body, Blip)):
            self._walker.grid.mark_floor(self._walker.grid.cell_at(goal.x, goal.y))
        return goal if isinstance(goal, Point) else Point(goal.x, goal.y)


class Walker:
    """A walker decides when to plan again, where to step next, and when a walk is over."""

    def __init__(self, grid: NavGrid) -> None:
        self.grid = grid
        self._planner, self._traffic, self._climber = Planner(grid), Traffic(grid), Climber(grid)
        self._route: PathFollower | None = None
        self._goal: Site | Point = Point(0.0, 0.0)  # that the route, or the search under way, leads to
        self._planning: Iterator[Search | None] | None = None
        self.budget = WorkBudget(SLICE)
        self._planned_tick = self._planned_from = 0
        self.rest(0.0)

    def rest(self, yaw: float) -> None:
        self.jump = self.arrived = self._walking = False
        self.heading = yaw
        self.blocker: Neighbour | None = None

    def respawn(self, yaw: float) -> None:
        self.rest(yaw)
        self._route = self._planning = None
        self._traffic.forget()
        self._climber.forget()

    @property
    def planning(self) -> bool:
        return self._planning is not None

    def path(self, me: Me, goal: Site | Point) -> CellPath:
        return self._planner.path(self.grid.cell_at(me.x, me.y), goal)

    def next_move(self, seen: Snapshot, goal: Site | Point, ticks: int) -> tuple[float, float]:
        """Return the metres east and north to go next, `ticks` after the previous move."""
        me, traffic = seen.me, self._traffic
        traffic.watch(seen, ticks, self._walking)
        cell, near = self.grid.cell_at(me.x, me.y), bodies_near(seen)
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
            east, north = step_round(self.grid, me, near, east, north)
        return traffic.wriggle(east, north)

    def _route_to(self, seen: Snapshot, cell: int, goal: Site | Point) -> PathFollower | None:
        """Return the route to follow. While a search is under way, that is the old one for as long as it is good."""
        me, route = seen.me, self._route
        if route and not route.follow(me.x, me.y, cell):
            route = self._route = None
        worn_out = not self._planning and (route is None or self._is_worn_out(seen, route))
        if worn_out or self._has_moved(me, goal, bool(route and route.ending and not self._planning)):
            self._planning, self._goal = self._planner.plan(cell, goal, self.budget), goal
            self._planned_from = cell
        if self._planning is None:
            return route
        if search := next(self._planning):
            self._planning = None
            # The walker may have moved on, and even off the ground that was searched.
            if cell == self._planned_from or math.isfinite(search.metres_from(cell)):
                self._route = PathFollower(self.grid, search.path_from(cell, LONGEST_ROUTE), me.x, me.y)
                self._planned_tick = seen.tick
            else:
                self._route = None
            return self._route
        return None if route is None or route.ending or _is_barred(route) else route

    def _size_up(self, me: Me, near: list[Neighbour], east: float, north: float) -> None:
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

    def _last_stop(self, route: PathFollower, goal: Site | Point) -> tuple[float, float]:
        """Stop on the goal if it is in the route's last cell, but no nearer a wall than a body can stand."""
        grid, cell = self.grid, route.cells[-1]
        if isinstance(goal, Site) or grid.cell_at(goal.x, goal.y) != cell:
            return route.x, route.y
        room = grid.cell_size / 2 - WALL_GAP
        east, north = goal.x - route.x, goal.y - route.y
        if abs(east) > room and not grid.can_walk(cell, EAST if east > 0 else WEST):
            east = math.copysign(room, east)
        if abs(north) > room and not grid.can_walk(cell, NORTH if north > 0 else SOUTH):
            north = math.copysign(room, north)
        return route.x + east, route.y + north

    def _has_arrived(self, me: Me, cell: int, goal: Site | Point, x: float, y: float, near: list[Neighbour]) -> bool:
        left = math.hypot(x - me.x, y - me.y)
        if left >= ARRIVED:
            crowded_out = left < BESIDE and is_taken(x, y, near)
            return crowded_out and (not isinstance(goal, Site) or goal.contains(me))
        if isinstance(goal, Site) and self.grid.plan is None and not me.airborne:
            outlined = goal.min_x < me.x < goal.max_x and goal.min_y < me.y < goal.max_y
            if outlined and not goal.contains(me) and self._planner.rule_out(cell):
                self._route = None
                return False
        return True

    def _is_worn_out(self, seen: Snapshot, route: PathFollower) -> bool:
        overdue = route.broken_at is not None and seen.tick - self._planned_tick >= REPLAN_TICKS
        return overdue or _is_barred(route) or (route.partial and route.ending)

    def _has_moved(self, me: Me, goal: Site | Point, ending: bool) -> bool:
        """Tell whether the goal is too far from the one that was planned for."""
        before = self._goal
        if goal == before:
            return False
        if isinstance(goal, Site) or isinstance(before, Site):
            return True
        if self.grid.cell_at(*goal) == self.grid.cell_at(*before):
            return False
        moved = math.hypot(goal.x - before.x, goal.y - before.y)
        return ending or moved > GOAL_SLACK * math.hypot(goal.x - me.x, goal.y - me.y)


def _is_barred(route: PathFollower) -> bool:
    return route.broken_at is not None and route.broken_at < route.index + CLOSE_AHEAD_CELLS
