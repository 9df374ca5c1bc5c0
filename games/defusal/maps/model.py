"""A checked map, and the error that refuses a bad one."""

from dataclasses import dataclass

from fusewire.protocol.errors import FusewireError
from fusewire.protocol.floor_plan import FloorPlan

Box = tuple[int, int, int, int, int, int]  # min_x, min_y, min_z, max_x, max_y, max_z
Point = tuple[int, int]  # x, y


@dataclass(frozen=True)
class Map:
    """All in centimetres. Maps are cached and shared, so nothing may write to `plan.heights`."""

    name: str
    plan: FloorPlan
    sites: tuple[Box, Box]  # A, B
    spawns: tuple[tuple[Point, ...], tuple[Point, ...]]  # attack, defend; a team of n takes the first n


class MapError(FusewireError):
    """A map that cannot be played. `problem` gives the place, the cause and the remedy."""

    def __init__(self, problem: str, source: str | None = None) -> None:
        super().__init__(problem, source)
        self.problem, self.source = problem, source

    def __str__(self) -> str:
        return f"map: {self.problem}" if self.source is None else f"map {self.source!r}: {self.problem}"
