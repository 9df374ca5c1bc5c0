"""Filling in a chart without a floor plan, from the surroundings block and from where teammates stand."""

from functools import cache
from typing import NamedTuple

import numpy as np

from fusewire.agent_api.defusal.chart import (
    AREA,
    BLOCKED,
    FLOOR,
    JUMPABLE,
    OPEN,
    SIDES,
    STRIDE,
    SUSPECT,
    UNKNOWN,
    Cells,
    Chart,
)
from fusewire.protocol.defusal import Snapshot
from fusewire.protocol.defusal.blocks import BEARINGS
from fusewire.protocol.defusal.terrain import MAX_RANGE, RANGE_STEP, bearing_steps

_RANGES = MAX_RANGE // RANGE_STEP + 1  # how many a ray can report


class _Rays(NamedTuple):
    """Every cell that any ray enters, as an offset from the cell where the rays start."""

    bearing: Cells
    reported: Cells  # the range that stops short of this cell
    cell: Cells
    step: Cells  # the step into it
    certain: Cells  # 1 unless another step of the ray shares that range


@cache
def _rays(cell_centimetres: int) -> _Rays:
    entries = []
    for bearing in range(BEARINGS):
        before = 0
        for column, row, reported in bearing_steps(cell_centimetres, bearing):
            cell = row * STRIDE + column
            entries.append((bearing, reported, cell, SIDES.index(cell - before) * AREA + before))
            before = cell
    bearings, ranges, cells, steps = np.array(entries, np.intp).T.copy()
    readings = bearings * _RANGES + ranges
    return _Rays(bearings, ranges, cells, steps, (np.bincount(readings)[readings] == 1).astype(np.intp))


def prepare_rays() -> None:
    """Work out now, for both sizes of cell, what would otherwise hold up the first decision."""
    _rays(50)
    _rays(100)


class Survey:
    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._rays = _rays(round(chart.cell_size * 100))
        self._stops = np.where(self._rays.certain, self._rays.reported, -1)
        self._surveyed: set[int] = set()
        self._teammates: dict[int, int] = {}  # the cell that each seat was last in

    def look(self, seen: Snapshot) -> None:
        chart, followed = self._chart, seen.spectating.seat if seen.spectating else None
        if seen.spectating is None:
            self._read_ranges(chart.cell_at(seen.me.x, seen.me.y), seen.surroundings.ranges)
        for teammate in seen.teammates:
            cell, before = chart.cell_at(teammate.x, teammate.y), self._teammates.get(teammate.seat, 0)
            if teammate.seat == followed:
                self._read_ranges(cell, seen.surroundings.ranges)
            if cell != before:
                self._teammates[teammate.seat] = cell
                self._note_footstep(before, cell)

    def _note_footstep(self, before: int, cell: int) -> None:
        chart = self._chart
        if chart.ground[cell] == SUSPECT and cell - before in SIDES:
            side = SIDES.index(cell - before)
            if chart.steps[side * AREA + before] == BLOCKED:
                chart.mark_step(before, side, JUMPABLE)
        if chart.ground[cell] != FLOOR:
            chart.mark_floor(cell)
            chart.cover(np.array([cell]))

    def _read_ranges(self, origin: int, ranges: tuple[float, ...]) -> None:
        if origin in self._surveyed:
            return
        self._surveyed.add(origin)
        chart, rays = self._chart, self._rays
        reach = (np.array(ranges) * (100 / RANGE_STEP) + 0.5).astype(np.intp)[rays.bearing]
        floor = np.append(rays.cell[rays.reported < reach], 0) + origin
        chart.flat_ground[floor] = FLOOR
        stopped = (self._stops == reach).nonzero()[0]
        steps, beyond = rays.step[stopped] + origin, rays.cell[stopped] + origin
        chart.flat_steps[steps[chart.flat_steps[steps] == OPEN]] = BLOCKED
        chart.flat_ground[beyond[chart.flat_ground[beyond] == UNKNOWN]] = SUSPECT
        chart.cover(floor)
        chart.edition += 1
