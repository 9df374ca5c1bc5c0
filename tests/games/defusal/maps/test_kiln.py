import numpy as np
import pytest

from fusewire.games.defusal.maps import DEFAULT_MAP, parse_map, read_map
from fusewire.games.defusal.maps.survey import longest_sight_line, survey
from fusewire.protocol.defusal.tuning import BODY_RADIUS
from fusewire.protocol.floor_plan import WALL


@pytest.fixture(scope="module")
def kiln():
    return parse_map(read_map(DEFAULT_MAP))


@pytest.fixture(scope="module")
def found(kiln):
    return survey(kiln)


def test_it_is_full_size_with_attackers_south_and_defenders_north(kiln):
    attack, defend = kiln.spawns
    assert (kiln.plan.cell, kiln.plan.heights.shape) == (100, (84, 84))
    assert len(attack) == len(defend) == 8
    assert max(y for _, y in attack) < 1_000
    assert min(y for _, y in defend) > 7_400


@pytest.mark.parametrize("site", [0, 1])
def test_a_site_is_ten_metres_square_with_cover_around_an_open_centre(kiln, site):
    west, south, floor, east, north, _ = kiln.sites[site]
    rises = kiln.plan.heights[south // 100 : north // 100, west // 100 : east // 100] - floor
    assert rises.shape == (10, 10)
    assert set(rises.ravel().tolist()) == {0, 100, 140, 220}
    assert not rises[3:7, 3:7].any()


@pytest.mark.parametrize("site", [0, 1])
def test_attackers_have_two_ways_in_and_defenders_arrive_first(found, site):
    measured = found.sites[site]
    assert measured.attack_ways >= 2
    assert measured.defend_ways >= 1
    assert 13 <= measured.attack_seconds <= 17
    assert 5 <= measured.attack_seconds - measured.defend_seconds <= 7


def test_a_rotation_leaves_time_to_defuse(found):
    assert 10 <= found.rotation_seconds <= 14


def test_no_sight_line_is_over_forty_metres_or_joins_the_spawns(found):
    assert 25 < found.longest_sight.metres <= 40
    assert not found.sight_is_sampled
    assert not found.spawns_in_sight


def test_hugging_walls_or_climbing_on_cover_opens_no_line_over_forty_metres(kiln):
    cells = np.argwhere(kiln.plan.heights != WALL).tolist()
    edges = (BODY_RADIUS, 100 - BODY_RADIUS)
    corners = [(column * 100 + x, row * 100 + y) for row, column in cells for x in edges for y in edges]
    assert longest_sight_line(kiln.plan, corners).metres <= 40


def test_it_has_cover_stairs_and_ledges_but_no_pit(found):
    assert found.cover_heights == (1.0, 1.4, 2.2)
    assert found.has_stairs
    assert found.has_ledges
    assert found.trapped_cells == 0
