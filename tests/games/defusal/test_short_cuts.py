"""The kernels' quick ways give what the public rules give."""

import itertools
import random
from types import SimpleNamespace

import numpy as np
import pytest

from fusewire.games.defusal import sight
from fusewire.games.defusal.signals import heard_bearing
from fusewire.games.defusal.sound_priority import HEARD_SECTORS
from fusewire.games.defusal.state import CELL, World
from fusewire.jit.structs import view
from fusewire.protocol.defusal.geometry import sector
from fusewire.protocol.defusal.terrain import floor_under, line_of_sight
from fusewire.protocol.floor_plan import WALL


def test_a_heard_bearing_is_the_nearest_sector():
    for x, y in itertools.product([*range(-25, 26), -6000, 5999], repeat=2):
        assert heard_bearing(x, y) == sector(x, y, HEARD_SECTORS)


@pytest.mark.parametrize("cell", [50, 100])
def test_no_part_of_a_body_beyond_the_horizon_is_in_sight_even_along_borders_and_through_corners(cell):
    chance, hidden = random.Random(cell), 0
    blocks = np.random.default_rng(cell).random((20, 20)) < 0.3
    heights = np.where(blocks.repeat(2, axis=0).repeat(2, axis=1), WALL, 0).astype(np.int16)
    world, edges = World(heights, cell, None, None, None), [(0, 0), (22, 0), (-22, 0), (0, 22), (15, -15), (-15, -15)]

    def place():
        while True:
            x, y = (chance.randrange(80) * cell // 2 + chance.choice([0, 0, 22, -22, 1]) for _ in range(2))
            if floor_under(heights, cell, x, y) == 0:
                return SimpleNamespace(x=x, y=y)

    for _ in range(4_000):
        eye, body = place(), place()
        if not sight._is_within_horizon(world, view(CELL, CELL.zeros(), 0), eye, body.x, body.y):
            hidden += 1
            assert not any(line_of_sight(heights, cell, eye.x, eye.y, 9, body.x + x, body.y + y, 9) for x, y in edges)
    assert hidden > 1_000
