"""A map and a behaviour version, made ready for the kernels."""

from dataclasses import dataclass
from functools import cache, lru_cache
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from fusewire.games.defusal.maps import Map, parse_map
from fusewire.games.defusal.state import CELL, LANDMARKS, RULES, Bytes, Level
from fusewire.games.defusal.views import BOX_STEP
from fusewire.jit import long_kernel
from fusewire.jit.structs import view
from fusewire.protocol import FloorPlan
from fusewire.protocol.defusal.behaviours import NEWEST, rules_of
from fusewire.protocol.defusal.blocks import BEARINGS
from fusewire.protocol.defusal.geometry import TURN, sector
from fusewire.protocol.defusal.terrain import MAX_RANGE, RANGE_STEP, bearing_steps, can_step, cell_height
from fusewire.protocol.floor_plan import WALL, Heights

_FACINGS = 8


@dataclass(frozen=True)
class Arena:
    """A map with its tables, which all the matches on it share."""

    map: Map
    landmarks: Bytes
    cells: Bytes

    def level(self, behaviour: int = NEWEST) -> Level:
        return Level(self.map.plan.heights, self.landmarks, self.cells, _rules(behaviour))


# However many maps a server has in play, a room's next match must not load its own again on the tick loop.
_in_use: WeakValueDictionary[str, Arena] = WeakValueDictionary()


@lru_cache(maxsize=8)
def arena_for(map_text: str) -> Arena:
    arena = _in_use.get(map_text)
    if arena is None:
        layout = parse_map(map_text)
        arena = _in_use[map_text] = Arena(layout, _landmarks(layout), _cells(layout.plan))
    return arena


@cache
def _rules(behaviour: int) -> Bytes:
    memory = RULES.zeros()
    for name, value in vars(rules_of(behaviour)).items():
        setattr(view(RULES, memory, 0), name, value)
    return memory


def _landmarks(layout: Map) -> Bytes:
    memory = LANDMARKS.zeros()
    landmarks = view(LANDMARKS, memory, 0)
    landmarks.cell = layout.plan.cell
    for box, faces in zip(landmarks.sites, layout.sites, strict=True):
        box.min_x, box.min_y, box.min_z, box.max_x, box.max_y, box.max_z = faces
    landmarks.sites_block = [
        cell for letter, faces in enumerate(layout.sites) for cell in (letter, *(face // BOX_STEP for face in faces))
    ]
    # Everyone starts facing the middle of the map.
    middle_y, middle_x = (cells * layout.plan.cell // 2 for cells in layout.plan.heights.shape)
    for spawns, points in zip(landmarks.spawns, layout.spawns, strict=True):
        for spawn, (x, y) in zip(spawns, points, strict=False):
            spawn.x, spawn.y, spawn.yaw = x, y, sector(middle_x - x, middle_y - y, _FACINGS) * TURN // _FACINGS
    return memory


def _cells(plan: FloorPlan) -> Bytes:
    steps = [bearing_steps(plan.cell, bearing) for bearing in range(BEARINGS)]
    lengths = np.array([len(ray) for ray in steps], np.int64)
    rays = np.zeros((BEARINGS, lengths.max(), 3), np.int64)
    for bearing, ray in enumerate(steps):
        rays[bearing, : len(ray)] = ray
    cells = CELL.zeros(plan.heights.size)
    _measure_ranges(plan.heights, rays, lengths, cells)
    return cells


@long_kernel
def _measure_ranges(heights: Heights, rays: NDArray[np.int64], lengths: NDArray[np.int64], cells: Bytes) -> None:
    """Fill the surroundings block of every cell. `rays` holds each bearing's `terrain.bearing_steps`."""
    for row in range(heights.shape[0]):
        for column in range(heights.shape[1]):
            for bearing in range(len(rays) if heights[row, column] != WALL else 0):
                here, found = cell_height(heights, column, row), MAX_RANGE // RANGE_STEP
                for index in range(lengths[bearing]):
                    there = cell_height(heights, column + rays[bearing, index, 0], row + rays[bearing, index, 1])
                    if not can_step(here, there):
                        found = rays[bearing, index, 2]
                        break
                    here = there
                view(CELL, cells, row * heights.shape[1] + column).ranges[bearing] = found
