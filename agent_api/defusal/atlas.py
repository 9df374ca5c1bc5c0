"""Questions about the map between any two places: ways, lines of sight and sites."""

import math
from functools import cached_property
from itertools import pairwise

from fusewire.agent_api.defusal.chart import FLOOR, Chart
from fusewire.agent_api.defusal.goals import Goal, Point
from fusewire.agent_api.defusal.planner import Planner
from fusewire.agent_api.defusal.route import Route
from fusewire.agent_api.defusal.survey import Survey
from fusewire.protocol import FloorPlan
from fusewire.protocol.defusal import Site, Snapshot, terrain, tuning
from fusewire.protocol.floor_plan import WALL

Spot = tuple[float, float, float]  # x, y and z in metres


def point_of(place: Goal) -> Point | None:
    """None for a bomb whose position is withheld."""
    return None if place.x is None or place.y is None else Point(place.x, place.y)


def site_at(seen: Snapshot, place: Goal) -> Site | None:
    """The site that a place is in. Height counts only if the place has a `z`."""
    if point := point_of(place):
        z = getattr(place, "z", None)
        for site in seen.sites:
            if _outlines(site, point) and (z is None or site.min_z <= z <= site.max_z):
                return site
    return None


def length_of(path: list[Point] | None) -> float:
    return math.inf if path is None else sum(math.dist(*leg) for leg in pairwise(path))


def _outlines(site: Site, point: Point) -> bool:
    return site.min_x <= point.x <= site.max_x and site.min_y <= point.y <= site.max_y


class Atlas:
    """Its chart is apart from a navigator's, so that its answers do not change as bodies come and go."""

    def __init__(self, plan: FloorPlan | None) -> None:
        self._plan = plan
        self._seen: Snapshot | None = None
        self._survey: Survey | None = None

    def observe(self, seen: Snapshot) -> None:
        self._seen = seen
        if self._survey:
            self._survey.look(seen)

    def above(self, place: Goal, height: float) -> Spot | None:
        """So many metres over a place's own `z`, or else its floor, or else the seat's."""
        point, z = point_of(place), getattr(place, "z", None)
        if point is None:
            return None
        if z is None:
            z = self._seen.me.z if self._seen else 0.0
            if plan := self._plan:
                floor = terrain.cell_height(plan.heights, *(int(metres * 100 // plan.cell) for metres in point))
                z = z if floor == WALL else floor / 100
        return point.x, point.y, z + height

    def eye_of(self, place: Goal) -> Spot | None:
        return self.above(place, getattr(place, "eye", tuning.EYE_HEIGHT[getattr(place, "crouched", False)] / 100))

    def is_clear(self, start: Spot | None, end: Spot | None) -> bool | None:
        if self._plan is None or start is None or end is None:
            return None
        return terrain.line_of_sight(self._plan.heights, self._plan.cell, *(round(each * 100) for each in start + end))

    def path(self, start: Goal, goal: Goal) -> list[Point] | None:
        first, last = point_of(start), point_of(goal)
        if first is None or last is None:
            return None
        chart = self._chart
        if self._plan and not all(self._is_floor(end) for end in (first, last)[: 1 if isinstance(goal, Site) else 2]):
            return None
        way = self._planner.way(chart.cell_at(*first), goal if isinstance(goal, Site) else last)
        route, path = Route(chart, way, *first), [first]
        while not route.ending:
            path.append(Point(route.x, route.y))
            route.follow(route.x, route.y, route.cells[route.index])
        stop = Point(route.x, route.y)
        if isinstance(goal, Site) and _outlines(goal, stop):
            return [*path, stop]
        if not way.partial and route.cells[-1] != chart.cell_at(*last):
            return None
        return [*path, last] if chart.is_straight_walk(*path[-1], *last) else [*path, stop, last]

    def _is_floor(self, point: Point) -> bool:
        return min(point) >= 0 and self._chart.ground[self._chart.cell_at(*point)] == FLOOR

    @cached_property
    def _chart(self) -> Chart:
        if self._plan:
            return Chart.from_plan(self._plan)
        if self._seen is None:
            raise ValueError("with no floor plan there is no path before the first snapshot: ask in act, not on_start")
        chart = Chart(self._seen.surroundings.cell)
        self._survey = Survey(chart)
        self._survey.look(self._seen)
        return chart

    @cached_property
    def _planner(self) -> Planner:
        return Planner(self._chart)
