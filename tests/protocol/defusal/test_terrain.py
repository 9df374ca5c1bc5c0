import math
import random

import numpy as np
import pytest
from eyesight import first_block

from fusewire.protocol.defusal.geometry import ONE
from fusewire.protocol.defusal.terrain import bearing_steps, can_step, clear_share, floor_under, line_of_sight
from fusewire.protocol.floor_plan import WALL, FloorPlan

SIDE = 12


def rough_ground(dice, cell):
    floors = dice.choices([0, 45, 100, 140, 220, -300, WALL], [30, 2, 2, 2, 1, 2, 2], k=SIDE * SIDE)
    return FloorPlan(cell, np.array(floors, np.int16).reshape(SIDE, SIDE))


def open_point(dice, plan, grain=1):
    while True:
        x, y = (dice.randrange(grain, SIDE * plan.cell, grain) for _ in range(2))
        if (floor := floor_under(plan.heights, plan.cell, x, y)) != WALL:
            return x, y, floor + dice.randint(1, 200)


@pytest.mark.parametrize("cell", [50, 100])
def test_a_line_is_clear_as_far_as_floating_point_says(cell):
    dice, blocked = random.Random(cell), 0
    for _ in range(30):
        plan = rough_ground(dice, cell)
        for _ in range(50):
            start, end = open_point(dice, plan), open_point(dice, plan)
            share = clear_share(plan.heights, cell, *start, *np.subtract(end, start).tolist()) / ONE
            earliest, latest = (first_block(plan, start, [end], margin)[0] for margin in (1e-6, -1e-6))
            assert earliest - 2 / ONE <= share <= latest
            blocked += share < 1
    assert 300 < blocked < 1_200


@pytest.mark.parametrize("cell", [50, 100])
def test_sight_is_mutual_even_through_the_very_corner_of_a_cell(cell):
    dice = random.Random(cell)
    for _ in range(30):
        plan = rough_ground(dice, cell)
        for _ in range(100):
            here, there = open_point(dice, plan, cell // 2), open_point(dice, plan, cell // 2)
            assert line_of_sight(plan.heights, cell, *here, *there) == line_of_sight(plan.heights, cell, *there, *here)


def test_no_line_passes_between_walls_that_touch_at_a_corner_or_leaves_the_map():
    heights = np.array([[0, WALL], [WALL, 0]], np.int16)
    assert not line_of_sight(heights, 100, 50, 50, 165, 150, 150, 165)
    assert clear_share(heights, 100, 50, 50, 165, -100, 0, 5_000) == ONE // 2


def test_a_body_stands_on_the_highest_cell_under_its_square():
    heights = np.array([[0, 30], [0, 0]], np.int16)
    under = [floor_under(heights, 100, *place) for place in ((78, 50), (79, 50), (79, 121), (79, 122), (21, 50))]
    assert under == [0, 30, 30, 0, WALL]


def test_a_step_goes_up_45_centimetres_and_down_any_distance():
    assert [can_step(10, there) for there in (55, 56, -10_000, WALL)] == [True, False, True, False]


@pytest.mark.parametrize("cell", [50, 100])
def test_each_ray_of_the_surroundings_enters_the_cells_and_ranges_that_floating_point_says(cell):
    for bearing in range(60):
        east, north = math.cos(math.radians(6 * bearing)), math.sin(math.radians(6 * bearing))
        previous = (0, 0)
        for column, row, reported in bearing_steps(cell, bearing):
            assert math.dist(previous, (column, row)) == 1
            cells, rate = (column, east) if column != previous[0] else (row, north)
            distance = (abs(cells) - 0.5) * cell / abs(rate)
            assert reported * 10 == pytest.approx(distance, abs=5.2)
            assert (distance * east / cell, distance * north / cell) == pytest.approx((column, row), abs=0.501)
            previous = (column, row)
        assert math.hypot(*previous) * cell > 2_550 - 2 * cell
