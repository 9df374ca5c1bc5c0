import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from fusewire.games.defusal.maps import DEFAULT_MAP, parse_map, read_map
from fusewire.games.defusal.maps.analysis import analyse, longest_sight_line
from fusewire.protocol.defusal.tuning import BODY_RADIUS
from fusewire.protocol.floor_plan import WALL


@pytest.fixture(scope="module", params=["kiln", "quarry", "abbey"])
def competitive(request):
    return parse_map(read_map(request.param))


@pytest.fixture(scope="module")
def found(competitive):
    return analyse(competitive)


def test_the_default_has_attackers_south_and_defenders_north():
    kiln = parse_map(read_map(DEFAULT_MAP))
    attack, defend = kiln.spawns
    assert (kiln.plan.cell, kiln.plan.heights.shape) == (100, (84, 84))
    assert len(attack) == len(defend) == 8
    assert max(y for _, y in attack) < 1_000
    assert min(y for _, y in defend) > 7_400


def test_it_is_full_size(competitive):
    assert min(competitive.plan.heights.shape) * competitive.plan.cell >= 8_000
    assert list(map(len, competitive.spawns)) == [8, 8]


@pytest.mark.parametrize("site", [0, 1])
def test_a_site_is_ten_metres_square_with_cover_around_an_open_centre(competitive, site):
    west, south, floor, east, north, _ = competitive.sites[site]
    rises = competitive.plan.heights[south // 100 : north // 100, west // 100 : east // 100] - floor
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


def test_hugging_walls_or_climbing_on_cover_opens_no_line_over_forty_metres(competitive):
    cells = np.argwhere(competitive.plan.heights != WALL).tolist()
    edges = (BODY_RADIUS, 100 - BODY_RADIUS)
    corners = [(column * 100 + x, row * 100 + y) for row, column in cells for x in edges for y in edges]
    if competitive.name != DEFAULT_MAP:  # every pair takes seconds, so keep to walls and edges, where long lines end
        around = sliding_window_view(competitive.plan.heights, (2, 2))
        uneven = around.min(axis=(2, 3)) != around.max(axis=(2, 3))
        corners = [(x, y) for x, y in corners if uneven[(y - 50) // 100, (x - 50) // 100]]
    assert longest_sight_line(competitive.plan, corners).metres <= 40


def test_it_has_cover_stairs_and_ledges_but_no_pit(found):
    assert found.cover_heights == (1.0, 1.4, 2.2)
    assert found.has_stairs
    assert found.has_ledges
    assert found.trapped_cells == 0


def test_the_practice_map_is_small_and_seats_everyone_out_of_sight():
    paddock = parse_map(read_map("paddock"))
    found = analyse(paddock)
    assert list(map(len, paddock.spawns)) == [8, 8]
    assert all(site.defend_seconds < site.attack_seconds < 5 for site in found.sites)
    assert (found.spawns_in_sight, found.trapped_cells) == (False, 0)
