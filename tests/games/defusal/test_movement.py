import math
import random
from itertools import pairwise

import pytest
from scenes import PLANT, USE, Scene, drawn, yard

from fusewire.protocol.defusal import Command, tuning

EAST = {0: Command(move_x=1)}


def standing(x, y, *rows, cell=1.0, seats=2):
    scene = Scene(yard(*rows, cell=cell), seats=seats) if rows else Scene(seats=seats)
    scene.place(0, x, y)
    return scene


@pytest.mark.parametrize(("gait", "share"), [({}, 1), ({"walk": True}, 0.52), ({"crouch": True}, 0.34)])
@pytest.mark.parametrize("stick", [(1, 0), (-1, 0), (0, 1), (1, -1), (-0.6, 0.8)])
def test_a_run_is_five_and_a_half_metres_a_second_in_any_direction_and_other_gaits_are_shares_of_it(stick, gait, share):
    scene = standing(50, 6 - 4 * stick[1])
    command = {0: Command(move_x=stick[0], move_y=stick[1], **gait)}
    scene.play(16, command)
    before = scene.me()
    scene.play(64, command)
    me = scene.me()
    assert math.hypot(me.vx, me.vy) == pytest.approx(5.5 * share, abs=0.015)
    assert (me.x - before.x, me.y - before.y) == pytest.approx((me.vx, me.vy), abs=0.001)
    assert math.atan2(me.vy, me.vx) == pytest.approx(math.atan2(stick[1], stick[0]), abs=0.01)


def test_half_a_stick_is_half_the_speed_whatever_the_view():
    scene = standing(50, 5)
    scene.play(16, {0: Command(move_x=0.5, yaw=123)})
    assert (scene.me().vx, scene.me().vy) == (2.75, 0)


def test_a_runner_takes_ten_ticks_to_reach_full_speed_and_eleven_to_stop():
    scene = standing(50, 5)
    assert [me.vx for me in scene.trace(10, EAST)] == pytest.approx([0.6 * tick for tick in range(1, 10)] + [5.5])
    assert [me.vx for me in scene.trace(11, {})] == pytest.approx([0.5 * tick for tick in range(10, -1, -1)])


def test_running_is_heard():
    scene = standing(50, 5)
    scene.place(1, 55, 8)
    scene.play(64, EAST)
    assert [sound.kind for sound in scene.look(1).sounds] == ["footstep"]


@pytest.mark.parametrize("gait", ["walk", "crouch"])
def test_walking_and_crouching_are_silent_however_they_weave_and_jostle(gait):
    scene, dice, heading = standing(2, 2, *["...."] * 4), random.Random(1), 0
    scene.place(1, 2.5, 2.5)
    scene.players[0].stride = 179  # a centimetre short of the next footstep
    for _ in range(1_500):
        heading += dice.uniform(-0.5, 0.5)
        scene.play(dice.randint(1, 3), {0: Command(move_x=math.cos(heading), move_y=math.sin(heading), **{gait: True})})
    assert scene.look(1).sounds == []


@pytest.mark.parametrize(("step", "x", "z"), [("1", 3.78, 0.45), ("k", 1.78, 0)])
def test_a_step_of_45_centimetres_is_walked_up_and_one_of_46_is_not(step, x, z):
    scene = standing(0.5, 0.5, f"..{step}{step}")
    scene.play(64, EAST)
    assert (scene.me().x, scene.me().z) == (x, z)


@pytest.mark.parametrize(("ground", "rise"), [("..111", 0.45), ("11...", -0.45)])
def test_the_feet_take_a_step_at_once_and_the_eye_follows_unless_it_would_leave_the_body(ground, rise):
    scene = standing(0.5, 0.5, ground)
    path = [scene.me(), *scene.trace(50, EAST)]
    assert [round(b.z - a.z, 2) for a, b in pairwise(path) if a.z != b.z] == [rise]
    eye_moves = [move for a, b in pairwise(path) if (move := round(100 * (b.z + b.eye - a.z - a.eye)))]
    assert (sum(eye_moves), max(eye_moves)) == (100 * rise, tuning.EYE_EASE if rise > 0 else -45)
    assert not any(me.airborne for me in path)


def ticks_to_crouch(scene):
    return 1 + [me.crouched for me in scene.trace(64, {0: Command(crouch=True)})].index(True)


def test_the_eye_sinks_before_the_body_and_the_body_rises_before_the_eye():
    scene = standing(50, 5)
    assert ticks_to_crouch(scene) == math.ceil(50 / tuning.EYE_EASE) + 1
    (risen,) = scene.trace(1, {})
    assert (risen.crouched, round(100 * risen.eye)) == (False, 115 + tuning.EYE_EASE)


def test_crouching_again_and_again_tires_and_rest_mends_it():
    scene = standing(50, 5)
    fresh = ticks_to_crouch(scene)
    for bob in range(12):
        scene.play(4, {0: Command(crouch=bob % 2 == 0)})
    scene.play(30)
    assert scene.look(0).status.fatigue > 0
    assert ticks_to_crouch(scene) > 1.5 * fresh
    scene.play(8 * 64)
    assert ticks_to_crouch(scene) == fresh


def test_a_hit_slows_its_victim_for_a_while():
    scene = standing(50, 5)
    scene.place(1, 40, 5)
    scene.play(20, EAST)
    scene.play(1, EAST | {1: scene.shot_at(1, 0)})
    assert scene.look(0).status.slowed
    speeds = [me.vx for me in scene.trace(tuning.SLOWED_TICKS + 20, EAST)]
    assert (min(speeds), speeds[-1]) == (tuning.RUN_SPEED * tuning.SLOWED_PERCENT // 100 / 100, tuning.RUN_SPEED / 100)


def test_a_jump_rises_107_centimetres_and_its_landing_is_heard():
    scene = standing(50, 5)
    scene.place(1, 55, 5)
    path = scene.trace(1, {0: Command(jump=True)}) + scene.trace(50, {})
    assert max(me.z for me in path) == 1.07
    assert [me.airborne for me in path] == [True] * 41 + [False] * 10
    assert [sound.kind for sound in scene.look(1).sounds] == ["landing"]


@pytest.mark.parametrize("cell", [0.5, 1.0])
@pytest.mark.parametrize(("cover", "passes"), [("c", True), ("m", False)])
def test_a_standing_jump_clears_one_metre_cover_and_no_higher(cover, passes, cell):
    scene = standing(0.25, cell / 2, f"..{cover}...", cell=cell)
    scene.play(64, EAST)
    assert scene.me().x == 2 * cell - 0.22
    scene.play(128, {0: Command(move_x=1, jump=True)})
    assert scene.me().x == (6 if passes else 2) * cell - 0.22


def test_the_closet_can_be_won_by_hopping_its_cover():
    scene = Scene(drawn("############", "#TT..c..AA.#", "#TT.#...AA.#", "#...#.BB.DD#", "############"))
    scene.place(0, 2.5, 3.5)
    for _ in range(100):
        if not (me := scene.me()).can_use:
            scene.play(4, {0: Command(move_x=1, jump=me.x == 4.78)})
    scene.play(PLANT, {0: USE})
    assert scene.look(0).bomb.site == "A"


def test_a_body_falls_off_a_ledge_unhurt():
    scene = standing(0.5, 0.5, "H______")
    path = scene.trace(120, EAST)
    assert any(me.airborne and me.vz < -5 for me in path)
    assert (path[-1].z, path[-1].airborne, path[-1].health) == (-3, False, 100)


@pytest.mark.parametrize("north", [1, -1])
def test_a_body_slides_along_a_wall(north):
    scene = standing(1, 1, "." * 12, "." * 12)
    scene.play(64, {0: Command(move_x=0.6, move_y=0.8 * north)})
    me = scene.me()
    assert (me.y, me.vy) == (1.78 if north > 0 else 0.22, 0)
    assert me.vx == pytest.approx(3.3, abs=0.1)


@pytest.mark.parametrize("cell", [0.5, 1.0])
@pytest.mark.parametrize("across", [0, 0.1, 0.5, 0.9, 0.98])
@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("eastward", [True, False])
def test_a_one_cell_door_lets_through_any_body_whose_centre_faces_it(eastward, way, across, cell):
    rows = ["..#..", "..#..", ".....", "..#..", "..#.."] if eastward else [".....", ".....", "##.##", ".....", "....."]
    along, aside = (2.5 - 2 * way) * cell, (2 + across) * cell
    scene = standing(*((along, aside) if eastward else (aside, along)), *rows, cell=cell)
    scene.play(80, {0: Command(move_x=way) if eastward else Command(move_y=way)})
    assert (scene.me().x if eastward else scene.me().y) == (5 * cell - 0.22 if way > 0 else 0.22)


@pytest.mark.parametrize("cell", [0.5, 1.0])
def test_nobody_slips_between_walls_that_touch_at_a_corner(cell):
    scene = standing(cell / 2, cell / 2, "#.", ".#", cell=cell)
    scene.play(64, {0: Command(move_x=1, move_y=1)})
    assert (scene.me().x, scene.me().y) == (cell - 0.22, cell - 0.22)


@pytest.mark.parametrize("other", [1, 2])
def test_teammates_and_enemies_block_a_passage_and_are_not_pushed(other):
    scene = standing(0.25, 0.25, "." * 12, cell=0.5, seats=4)
    scene.place(other, 3, 0.25)
    scene.play(128, EAST)
    assert 2.47 < scene.me().x <= 3 - 0.44
    assert scene.me(other).x == 3


def test_in_the_open_a_body_slides_round_another():
    scene = standing(50, 5)
    scene.place(1, 52, 5.1)
    path = scene.trace(80, EAST)
    assert min(math.hypot(me.x - 52, me.y - 5.1) for me in path) > 0.4399
    assert path[-1].x > 54


def test_the_dead_block_nobody():
    scene = standing(50, 5, seats=4)
    scene.place(2, 52, 5)
    scene.players[2].health = 0
    assert {me.y for me in scene.trace(64, EAST)} == {5}
    assert scene.me().x > 54


def test_a_body_that_fell_into_another_can_walk_out_of_it():
    scene = standing(50, 5)
    scene.place(1, 50, 5)
    scene.play(32, EAST)
    assert scene.me().x > 52
