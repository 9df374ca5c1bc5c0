import hashlib

import pytest

from fusewire.games.defusal.maps import parse_map, read_map
from fusewire.games.defusal.maps.analysis import analyse
from fusewire.games.defusal.maps.generator import generate_map
from fusewire.games.defusal.maps.grid import Grid
from fusewire.games.defusal.maps.styles import STYLES
from fusewire.protocol.defusal.tuning import RUN_SPEED
from fusewire.protocol.floor_plan import WALL


@pytest.fixture(scope="module")
def maps():
    return [parse_map(generate_map(seed)) for seed in range(8 * len(STYLES))]


def test_a_seed_gives_the_same_text_everywhere():
    texts = "".join(generate_map(seed) for seed in range(len(STYLES)))
    assert hashlib.sha256(texts.encode()).hexdigest()[:16] == "eb7b935630f5e50e"


def test_a_generated_map_is_read_by_its_seed():
    assert read_map(f"generated:{2**128}") == generate_map(2**128)


def test_every_map_holds_eight_a_side_within_a_walk_of_both_sites(maps):
    for game_map in maps:
        grid = Grid(game_map.plan)
        for team in game_map.spawns:
            assert len(team) == 8, game_map.name
            steps = grid.steps.search([grid.cell_at(team[0])]).distances
            for west, south, _, east, north, _ in game_map.sites:
                centre = grid.cell_at(((west + east) // 2, (south + north) // 2))
                assert steps[centre] * game_map.plan.cell / RUN_SPEED < 46, game_map.name


def test_maps_vary_in_style_and_size(maps):
    sides = [cells * game_map.plan.cell / 100 for game_map in maps for cells in game_map.plan.heights.shape]
    site_widths = [(box[3] - box[0]) / 100 for game_map in maps for box in game_map.sites]
    assert {game_map.name.split("-")[0] for game_map in maps} == set(STYLES)
    assert {game_map.plan.cell for game_map in maps} == {50, 100}
    assert 30 <= min(sides) < 35
    assert 85 < max(sides) <= 90
    assert (min(site_widths), max(site_widths)) == (2, 10)


def test_spawns_and_sites_fall_in_every_quarter(maps):
    seen = set()
    for game_map in maps:
        north, east = (cells * game_map.plan.cell for cells in game_map.plan.heights.shape)
        points = [team[0] for team in game_map.spawns] + [box[:2] for box in game_map.sites]
        seen |= {(zone, 2 * x // east, 2 * y // north) for zone, (x, y) in enumerate(points)}
    assert len(seen) == 4 * 4


def test_buildings_have_doors_one_cell_wide(maps):
    for game_map in (game_map for game_map in maps if game_map.name.startswith("building")):
        wall = game_map.plan.heights == WALL
        assert (wall[:, :-2] & ~wall[:, 1:-1] & wall[:, 2:]).any()


def test_terraces_have_stairs_and_drops_but_no_pit(maps):
    for game_map in [game_map for game_map in maps if game_map.name.startswith("terraces")][:3]:
        found = analyse(game_map)
        assert (found.has_stairs, found.has_ledges, found.trapped_cells) == (True, True, 0)
