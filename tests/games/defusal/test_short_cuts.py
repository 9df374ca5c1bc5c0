"""The kernels' quick ways give what the public rules give."""

import itertools
import random
from types import SimpleNamespace

import numpy as np
import pytest

from fusewire.games.defusal import perception
from fusewire.games.defusal.hearing import heard_bearing
from fusewire.games.defusal.loudness import HEARD_SECTORS
from fusewire.protocol.defusal.geometry import sector
from fusewire.protocol.defusal.terrain import line_of_sight
from fusewire.protocol.floor_plan import WALL


def test_a_heard_bearing_is_the_nearest_sector():
    for x, y in itertools.product([*range(-25, 26), -6000, 5999], repeat=2):
        assert heard_bearing(x, y) == sector(x, y, HEARD_SECTORS)


@pytest.mark.parametrize("cell", [50, 100])
def test_a_line_that_meets_a_wall_is_never_clear_even_along_borders_and_through_corners(cell):
    chance, met = random.Random(cell), 0
    heights = np.where(np.random.default_rng(cell).random((512, 512)) < 0.15, WALL, 0).astype(np.int16)
    ground = SimpleNamespace(heights=heights, cell=cell)
    for _ in range(4_000):
        x, y, to_x, to_y = (chance.randrange(1_008, 1_022) * cell // 2 + chance.choice([0, 0, -1, 1]) for _ in range(4))
        if perception._meets_a_wall(ground, x, y, to_x, to_y):
            met += 1
            assert not line_of_sight(heights, cell, x, y, 165, to_x, to_y, 165)
    assert met > 500
