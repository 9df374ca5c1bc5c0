import math

import pytest

from fusewire.games.defusal.maps import parse_map
from fusewire.games.defusal.maps.analysis import analyse


@pytest.fixture
def measure(draw):
    return lambda *rows, **options: analyse(parse_map(draw(*rows, **options)))


@pytest.mark.parametrize("cell", [0.5, 1.0])
def test_a_straight_corridor(measure, cell):
    found = measure("T..........A..........B..........D", cell=cell)
    assert found.longest_sight.metres == 33 * cell
    assert [(site.attack_seconds, site.defend_seconds) for site in found.sites] == [
        (2 * cell, 4 * cell),
        (4 * cell, 2 * cell),
    ]
    assert found.rotation_seconds == 2 * cell
    assert [(site.attack_ways, site.defend_ways) for site in found.sites] == [(1, 1), (1, 1)]
    assert found.spawns_in_sight
    assert found.cover_heights == ()
    assert not any((found.has_stairs, found.has_ledges, found.trapped_cells, found.sight_is_sampled))


@pytest.mark.parametrize(("cover", "metres"), [("m", 10), ("H", 6), ("#", 6)])
def test_standing_eyes_see_over_low_cover_only(measure, cover, metres):
    assert measure(f"TABD...{cover}...", "######.#.##", "######...##").longest_sight.metres == metres


def test_spawns_round_two_corners_are_out_of_sight(measure):
    assert not measure("TTTTTTTT.A", "#########.", "DDDDDDDD.B").spawns_in_sight


def test_a_run_is_straight_on_open_floor_and_cuts_no_corner(measure):
    assert measure("D...A", ".....", "T...B").sites[0].attack_seconds == pytest.approx(math.hypot(4, 2) / 5.5)
    assert measure("D###A", ".###.", "T...B").sites[0].attack_seconds == pytest.approx(6 / 5.5)


def test_a_site_that_takes_a_jump_has_no_running_time(closet):
    site = analyse(parse_map(closet)).sites[0]
    assert site.attack_seconds is None
    assert site.defend_seconds < 1


def test_ways_in_are_split_by_walls_and_not_by_cover_or_dead_ends(measure):
    site = measure(
        *["##############.###############"] * 13,
        "...............###############",
        ".############.................",
        "T############.A.HHHHHHHHHHHHHD",
        ".############.................",
        "...............###############",
        "B#############################",
    ).sites[0]
    assert (site.attack_ways, site.defend_ways, site.ways_in) == (2, 1, 3)


def test_cover_is_measured_from_the_floor_beside_it(measure):
    assert measure("TAB.D12H", "c#m#####").cover_heights == (1.0, 1.3, 1.4)


def test_stairs_rise_by_more_than_one_step(measure):
    assert measure("TABD12").has_stairs
    assert not measure("TABD1").has_stairs
    assert not measure("TABD_").has_stairs


def test_ledges_and_pits_are_found(measure):
    pit, balcony = measure("TABD12", "#####."), measure("TABD12", "###...")
    assert (pit.has_ledges, pit.trapped_cells) == (True, 1)
    assert (balcony.has_ledges, balcony.trapped_cells) == (True, 0)


def test_a_large_map_says_that_its_sight_line_is_sampled(measure):
    found = measure("TABD" + "." * 96, *["." * 100] * 99)
    assert found.sight_is_sampled
    assert found.longest_sight.metres == pytest.approx(math.hypot(99, 99), rel=0.03)
