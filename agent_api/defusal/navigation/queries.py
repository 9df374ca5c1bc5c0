"""Map queries answer what a bot asks about any two places: the path between them, and the line of sight."""

from functools import cached_property

from fusewire.agent_api.defusal.navigation.grid import FLOOR, Mapper, NavGrid
from fusewire.agent_api.defusal.navigation.planner import Planner
from fusewire.agent_api.defusal.navigation.steering import PathFollower
from fusewire.agent_api.defusal.places import Goal, Point, Point3D, centimetres, in_outline, point_of
from fusewire.protocol import FloorPlan
from fusewire.protocol.defusal import Site, Snapshot, terrain, tuning
from fusewire.protocol.floor_plan import WALL


class MapQueries:
    """These queries keep a grid apart from the navigator's, so that answers do not change as bodies come and go."""

    def __init__(self, plan: FloorPlan | None) -> None:
        self._plan = plan
        self._seen: Snapshot | None = None
        self._mapper: Mapper | None = None

    def observe(self, seen: Snapshot) -> None:
        self._seen = seen
        if self._mapper:
            self._mapper.look(seen)

    def above(self, place: Goal, height: float) -> Point3D | None:
        """Return the point `height` metres over a place's own `z`, or else over its floor, or else the seat's."""
        point, z = point_of(place), getattr(place, "z", None)
        if point is None:
            return None
        if z is None:
            z = self._seen.me.z if self._seen else 0.0
            if plan := self._plan:
                floor = terrain.cell_height(plan.heights, *(int(metres * 100 // plan.cell) for metres in point))
                z = z if floor == WALL else floor / 100
        return point.x, point.y, z + height

    def eye_of(self, place: Goal) -> Point3D | None:
        return self.above(place, getattr(place, "eye", tuning.EYE_HEIGHT[getattr(place, "crouched", False)] / 100))

    def is_clear(self, start: Point3D | None, end: Point3D | None) -> bool | None:
        if self._plan is None or start is None or end is None:
            return None
        return terrain.line_of_sight(self._plan.heights, self._plan.cell, *centimetres(start), *centimetres(end))

    def path(self, start: Goal, goal: Goal) -> list[Point] | None:
        first, last = point_of(start), point_of(goal)
        if first is None or last is None:
            return None
        grid = self._grid
        if self._plan and not all(self._is_floor(end) for end in (first, last)[: 1 if isinstance(goal, Site) else 2]):
            return None
        found = self._planner.path(grid.cell_at(*first), goal if isinstance(goal, Site) else last)
        route, path = PathFollower(grid, found, *first), [first]
        while not route.ending:
            path.append(Point(route.x, route.y))
            route.follow(route.x, route.y, route.cells[route.index])
        stop = Point(route.x, route.y)
        if isinstance(goal, Site) and in_outline(goal, stop):
            return [*path, stop]
        if not found.partial and route.cells[-1] != grid.cell_at(*last):
            return None
        return [*path, last] if grid.is_straight_walk(*path[-1], *last) else [*path, stop, last]

    def _is_floor(self, point: Point) -> bool:
        return min(point) >= 0 and self._grid.ground[self._grid.cell_at(*point)] == FLOOR

    @cached_property
    def _grid(self) -> NavGrid:
        if self._plan:
            return NavGrid.from_plan(self._plan)
        if self._seen is None:
            raise ValueError("with no floor plan there is no path before the first snapshot: ask in act, not on_start")
        grid = NavGrid(self._seen.surroundings.cell)
        self._mapper = Mapper(grid)
        self._mapper.look(self._seen)
        return grid

    @cached_property
    def _planner(self) -> Planner:
        return Planner(self._grid)
