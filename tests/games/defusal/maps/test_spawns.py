import math
from itertools import combinations

from fusewire.games.defusal.maps import parse_map


def test_players_beyond_the_spawn_cells_start_on_the_nearest_free_ones(closet):
    attack, defend = parse_map(closet).spawns
    assert set(attack[:4]) == {(150, 350), (250, 350), (150, 250), (250, 250)}
    assert set(attack[4:]) == {(350, 350), (350, 250), (150, 150), (250, 150)}
    assert set(defend[:2]) == {(950, 150), (1050, 150)}
    assert len(set(defend) - set(attack)) == 8


def test_nearest_means_by_walking(draw):
    attack, _ = parse_map(draw("T..........", "##########.", "AB........D")).spawns
    assert attack == tuple((50 + 100 * column, 250) for column in range(8))


def test_nobody_starts_in_a_pit_or_on_cover(draw):
    attack, defend = parse_map(draw("_Hc#", "TABD")).spawns
    assert {y for _, y in attack + defend} == {50}


def test_a_tiny_map_is_shared_evenly(draw):
    attack, defend = parse_map(draw("TTTTT", "TTABD")).spawns
    assert (len(attack), len(defend), len({*attack, *defend})) == (5, 5, 10)


def test_a_side_keeps_its_own_cells_while_there_is_room(draw):
    attack, _ = parse_map(draw("TTTTTTTTD.......AB")).spawns
    assert {x for x, _ in attack} == set(range(50, 800, 100))


def test_a_large_zone_gives_a_spaced_group_that_grows_from_its_middle(draw):
    attack, _ = parse_map(draw(*["T" * 21] * 21, "ABD" + "." * 18, cell=0.5)).spawns
    from_middle = [math.dist(point, (525, 575)) for point in attack]
    assert from_middle == sorted(from_middle)
    assert from_middle[0] == 0
    assert from_middle[7] < 300
    assert min(math.dist(*pair) for pair in combinations(attack, 2)) >= 200
