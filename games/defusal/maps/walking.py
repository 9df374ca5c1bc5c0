"""Where a body can go on a floor plan, cell by cell."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from fusewire.games.defusal.maps.model import Point
from fusewire.protocol.defusal.terrain import can_step
from fusewire.protocol.defusal.tuning import JUMP_HEIGHT
from fusewire.protocol.floor_plan import WALL, FloorPlan

_MARGIN = 2  # of wall on every side, so that no step or hop needs a bounds check


class Ground:
    """A floor plan as a flat list, which plain Python searches quickly. A cell is an index into `floors`."""

    def __init__(self, plan: FloorPlan) -> None:
        self.plan = plan
        self.floors: list[int] = np.pad(plan.heights, _MARGIN, constant_values=WALL).ravel().tolist()
        self.stride: int = plan.heights.shape[1] + 2 * _MARGIN
        self.sides = (1, self.stride, -1, -self.stride)  # east, north, west, south

    def cell(self, column: int, row: int) -> int:
        return (row + _MARGIN) * self.stride + column + _MARGIN

    def position(self, cell: int) -> tuple[int, int]:
        """The cell's column and row in the plan."""
        row, column = divmod(cell, self.stride)
        return column - _MARGIN, row - _MARGIN

    def cell_at(self, point: Point) -> int:
        return self.cell(point[0] // self.plan.cell, point[1] // self.plan.cell)

    def centre(self, cell: int) -> Point:
        column, row = self.position(cell)
        size = self.plan.cell
        return column * size + size // 2, row * size + size // 2

    def reached_from(self, starts: Iterable[int], *, hopping: bool = False) -> Iterator[int]:
        """The cells that a body gets to from any of these, nearest first."""
        return chain.from_iterable(self._waves(starts, hopping, backwards=False))

    def leading_to(self, goals: Iterable[int], *, hopping: bool = False) -> Iterator[int]:
        """The cells from which a body gets to any of these, nearest first."""
        return chain.from_iterable(self._waves(goals, hopping, backwards=True))

    def steps_from(self, start: int) -> dict[int, int]:
        """How many steps, side to side, it takes to walk to each cell that can be walked to."""
        waves = self._waves([start], hopping=False, backwards=False)
        return {cell: steps for steps, wave in enumerate(waves) for cell in wave}

    def joined_to(self, start: int, among: set[int]) -> set[int]:
        """The part of `among` that is in one piece with `start`, side to side, whatever the heights."""
        piece, queue = {start}, [start]
        for cell in queue:
            for side in self.sides:
                if cell + side in among and cell + side not in piece:
                    piece.add(cell + side)
                    queue.append(cell + side)
        return piece

    def _waves(self, seeds: Iterable[int], hopping: bool, backwards: bool) -> Iterator[list[int]]:
        floors = self.floors
        closed = [floor == WALL for floor in floors]
        wave = list(seeds)
        for cell in wave:
            closed[cell] = True
        while wave:
            yield wave
            previous, wave = wave, []
            for cell in previous:
                here = floors[cell]
                for side in self.sides:
                    beside, beyond = cell + side, cell + 2 * side
                    over = floors[beside]
                    if not closed[beside] and (can_step(over, here) if backwards else can_step(here, over)):
                        closed[beside] = True
                        wave.append(beside)
                    if hopping and over != here and not closed[beyond]:
                        there = floors[beyond]
                        if _can_hop(there, over, here) if backwards else _can_hop(here, over, there):
                            closed[beyond] = True
                            wave.append(beyond)


def _can_hop(here: int, cover: int, there: int) -> bool:
    """Whether a body jumps one cell of low cover, to a floor that it could have stepped to."""
    return not can_step(here, cover) and cover <= here + JUMP_HEIGHT and can_step(here, there)
