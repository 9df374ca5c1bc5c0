"""A map, in the arrays that kernels take."""

from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakValueDictionary

import numpy as np

from fusewire.games.defusal import kernels
from fusewire.games.defusal.maps import Map, parse_map
from fusewire.games.defusal.state import LANDMARKS, Ranges
from fusewire.protocol import FloorPlan
from fusewire.protocol.defusal.blocks import BEARINGS
from fusewire.protocol.defusal.geometry import TURN, sector
from fusewire.protocol.defusal.terrain import bearing_steps

_FACINGS = 8


@dataclass(frozen=True)
class Arena:
    map: Map
    landmarks: kernels.Records
    ranges: Ranges


# However many maps a server has in play, a room's next match must not load its own again on the tick loop.
_in_use: WeakValueDictionary[str, Arena] = WeakValueDictionary()


@lru_cache(maxsize=8)
def arena_for(map_text: str) -> Arena:
    arena = _in_use.get(map_text)
    if arena is None:
        layout = parse_map(map_text)
        arena = _in_use[map_text] = Arena(layout, _landmarks(layout), _ranges(layout.plan))
    return arena


def _landmarks(layout: Map) -> kernels.Records:
    landmarks = np.zeros(1, LANDMARKS)
    landmarks["cell"], landmarks["sites"] = layout.plan.cell, list(layout.sites)
    # Everyone starts facing the middle of the map.
    middle_y, middle_x = (cells * layout.plan.cell // 2 for cells in layout.plan.heights.shape)
    for side, spawns in zip(("attack_starts", "defend_starts"), layout.spawns, strict=True):
        starts = [(x, y, sector(middle_x - x, middle_y - y, _FACINGS) * TURN // _FACINGS) for x, y in spawns]
        landmarks[side][0, : len(starts)] = starts
    return landmarks


def _ranges(plan: FloorPlan) -> Ranges:
    steps = [bearing_steps(plan.cell, bearing) for bearing in range(BEARINGS)]
    lengths = np.array([len(ray) for ray in steps], np.int64)
    rays = np.zeros((BEARINGS, lengths.max(), 3), np.int64)
    for bearing, ray in enumerate(steps):
        rays[bearing, : len(ray)] = ray
    ranges = np.zeros((*plan.heights.shape, BEARINGS), np.uint8)
    kernels.measure_ranges(plan.heights, rays, lengths, ranges)
    return ranges
