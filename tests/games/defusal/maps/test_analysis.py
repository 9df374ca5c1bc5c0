import math
from itertools import product

import numpy as np
import pytest

from fusewire.games.defusal.maps import parse_map, read_map
from fusewire.games.defusal.maps.analysis import analyse, longest_sight_line
from fusewire.games.defusal.maps.grid import Grid
from fusewire.protocol.defusal.terrain import line_of_sight
from fusewire.protocol.defusal.tuning import EYE_HEIGHT
from fusewire.protocol.floor_plan import WALL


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


@pytest.mark.parametrize("name", ["paddock", *(f"generated:{seed}" for seed in range(7))])
def test_the_longest_sight_line_is_the_first_that_trying_every_pair_finds(name):
    grid = Grid(parse_map(read_map(name)).plan)
    cells = np.random.default_rng(1).permutation(np.flatnonzero(grid.floors != WALL))[:120].tolist()
    eyes = [(*grid.centre(cell), int(grid.floors[cell]) + EYE_HEIGHT[0]) for cell in cells]
    clear = [(a, b) for a, b in product(eyes, eyes) if line_of_sight(grid.plan.heights, grid.plan.cell, *a, *b)]
    a, b = max(clear, key=lambda ends: math.dist(*ends))
    assert longest_sight_line(grid.plan, [eye[:2] for eye in eyes]).ends == (a[:2], b[:2])


def test_of_equal_sight_lines_the_one_from_the_earliest_point_wins(draw):
    plan = parse_map(draw("T..A", "....", "B..D")).plan
    corners = [(50, 50), (350, 50), (350, 250), (50, 250)]
    for first in range(4):
        points = corners[first:] + corners[:first]
        assert longest_sight_line(plan, points).ends == (points[0], points[2])
