import math
from collections import Counter

import pytest
from scenes import FUSE, PLANT, ROUND, USE, Scene

from fusewire.protocol.defusal import Command

TRIALS = 600


def kill_each_other(scene):
    shot = scene.line_up(1, 0)
    scene.play(1, {0: scene.shot_at(0, 1, 1.65), 1: shot})


def assert_even(scene, commands, contenders, winner):
    """Replay one tick's contest with many seeds. Each share must be within four standard errors of fair."""
    saved, wins = scene.game.save(), Counter()
    for trial in range(TRIALS):
        scene.game.restore(saved)
        scene.state.key[1] = trial
        scene.play(1, commands)
        wins[winner()] += 1
    fair = 1 / len(contenders)
    assert set(wins) == set(contenders)
    assert all(abs(count / TRIALS - fair) < 4 * (fair * (1 - fair) / TRIALS) ** 0.5 for count in wins.values()), wins


def only(scene, holds):
    (seat,) = (seat for seat in range(scene.seats) if holds(scene.players[seat]))
    return seat


def surround(scene, seats, distance):
    for seat, (east, north) in zip(seats, ((1, 0), (0, 1), (-1, 0), (0, -1)), strict=False):
        scene.place(seat, 12 + east * distance, 8 + north * distance)


def test_two_players_can_kill_each_other_and_both_are_credited():
    scene = Scene()
    kill_each_other(scene)
    assert [(line.health, line.kills, line.deaths) for line in scene.look().scoreboard] == [(0, 1, 1)] * 2


def test_mutual_elimination_without_a_plant_goes_to_the_defenders():
    scene = Scene()
    kill_each_other(scene)
    assert scene.ending() == (1, "eliminated")


def test_mutual_elimination_after_a_plant_goes_to_the_attackers():
    scene = Scene()
    scene.plant()
    kill_each_other(scene)
    assert scene.ending() == (0, "eliminated")


@pytest.mark.parametrize(("late", "ending"), [(0, None), (1, (1, "time"))])
def test_a_plant_that_ends_with_the_clock_counts(late, ending):
    scene = Scene()
    scene.carry_to_site()
    scene.play(ROUND - PLANT + late)
    scene.play(PLANT + 5, {0: USE})
    assert (scene.ending(), scene.look().bomb.planted) == (ending, not late)


@pytest.mark.parametrize(("late", "ending"), [(0, (1, "defused")), (1, (0, "exploded"))])
def test_a_defuse_that_ends_with_the_fuse_counts(late, ending):
    scene = Scene()
    scene.plant()
    scene.place(1, 13, 8)
    scene.play(FUSE - 640 + late)
    scene.play(640, {1: USE})
    assert scene.ending() == ending


def test_an_elimination_as_the_clock_ends_counts():
    scene = Scene()
    scene.place(1, 50, 5)
    scene.play(ROUND - 1)
    scene.kill(0, 1)
    assert scene.ending() == (0, "eliminated")


def test_a_planter_killed_on_the_last_tick_has_not_planted():
    scene = Scene()
    scene.carry_to_site()
    scene.play(PLANT - 1, {0: USE})
    scene.play(1, {0: USE, 1: scene.line_up(1, 0)})
    assert (scene.ending(), scene.look().bomb.phase) == ((1, "eliminated"), "dropped")


def test_a_defuser_killed_on_the_last_tick_has_not_defused():
    scene = Scene()
    scene.plant()
    scene.place(1, 13, 8)
    scene.play(639, {1: USE})
    scene.play(1, {0: scene.line_up(0, 1), 1: USE})
    assert (scene.ending(), scene.look().bomb.phase) == ((0, "eliminated"), "planted")


@pytest.mark.parametrize(("seats", "apart"), [((0, 1), 0.265), ((0, 9), 0.265), ((4, 5), 0.265), ((3, 4, 5), 0.31)])
def test_a_contested_move_favours_no_seat_or_team(seats, apart):
    scene, commands = Scene(seats=10), {}
    # Each alone has room for a stride toward the middle, and the first to take it leaves the others none.
    for place, seat in enumerate(seats):
        east, north = math.cos(math.tau * place / len(seats)), math.sin(math.tau * place / len(seats))
        scene.place(seat, 50 + east * apart, 5 + north * apart)
        scene.players[seat].vx, scene.players[seat].vy = round(-550 * east), round(-550 * north)
        commands[seat] = Command(move_x=-east, move_y=-north)

    def strode(player):
        return math.hypot(player.x - 5_000, player.y - 500) < apart * 100 - 6

    assert_even(scene, commands, seats, lambda: only(scene, strode))


@pytest.mark.parametrize(("seats", "contenders"), [(6, (1, 2)), (10, (1, 2, 3)), (16, (1, 2, 3, 7))])
def test_a_contested_pick_up_favours_no_seat(seats, contenders):
    scene = Scene(seats=seats)
    scene.carry_to_site()
    surround(scene, contenders, 0.8)
    assert_even(scene, {0: Command(drop=True)}, contenders, lambda: int(scene.state.bomb.carrier))


@pytest.mark.parametrize("contenders", [(5, 9), (6, 7, 8)])
def test_a_contested_defuse_favours_no_seat(contenders):
    scene = Scene(seats=10)
    scene.plant()
    surround(scene, contenders, 1)
    assert_even(scene, dict.fromkeys(contenders, USE), contenders, lambda: only(scene, lambda player: player.activity))


def test_a_shared_kill_favours_no_seat():
    scene, shooters = Scene(seats=10), (1, 2, 3)
    scene.place(5, 12, 8)
    surround(scene, shooters, 2)
    shots = {seat: scene.shot_at(seat, 5, 1.65) for seat in shooters}
    assert_even(scene, shots, shooters, lambda: only(scene, lambda player: player.kills))


def test_a_shot_that_meets_two_bodies_at_once_favours_no_seat():
    scene = Scene(seats=4)
    for seat, x in ((0, 48), (2, 50), (3, 50)):
        scene.place(seat, x, 5)
    assert_even(scene, {0: scene.shot_at(0, 2)}, (2, 3), lambda: only(scene, lambda player: player.health < 100))


def test_messages_of_one_tick_favour_no_seat():
    scene, senders = Scene(seats=8), (1, 2, 3)
    commands = {seat: Command(radio=seat) for seat in senders}
    assert_even(scene, commands, senders, lambda: scene.state.radio[0].senders[0])
