import math
import random
from itertools import pairwise

import pytest
from scenes import FIRE, Scene

from fusewire.protocol.defusal import Command


def hands(seed=0, motor=True):
    scene = Scene(motor=motor, seed=seed)
    scene.place(0, 40, 5, yaw=90)
    return scene


def turns(path):
    """Each tick's turn, in degrees of yaw and pitch."""
    return [((b.yaw - a.yaw + 180) % 360 - 180, b.pitch - a.pitch) for a, b in pairwise(path)]


def test_an_aim_acts_13_ticks_after_it_enters_the_game():
    scene = hands()
    scene.play(13, {0: Command(yaw=91, pitch=1)})
    seen = scene.look(0)
    assert (seen.me.yaw, seen.motor.active_yaw, seen.motor.newest_yaw, seen.motor.newest_pitch) == (90, 90, 91, 1)
    scene.play(1)
    seen = scene.look(0)
    assert (seen.me.yaw, seen.me.pitch, seen.motor.active_yaw, seen.motor.active_pitch) == (91, 1, 91, 1)


def test_the_trigger_acts_13_ticks_late_and_a_tap_is_not_lost():
    scene = hands()
    path = scene.trace(1, {0: FIRE}) + scene.trace(39, {})
    assert [me.ammo for me in path] == [13] * 13 + [12] * 27


def test_the_feet_and_the_eyes_are_not_delayed():
    scene = hands()
    scene.place(1, 40, 9)
    scene.play(1, {0: Command(move_x=1), 1: Command(crouch=True)})
    assert (scene.me().vx, scene.look(0).enemies[0].crouched) == (0.6, True)


def test_the_view_turns_at_most_900_degrees_a_second_with_bounded_acceleration():
    scene, dice = hands(), random.Random(2)
    path = [scene.me()]
    for _ in range(60):
        path += scene.trace(dice.randint(1, 30), {0: Command(yaw=dice.uniform(0, 360), pitch=dice.uniform(-50, 50))})
    speeds = turns(path)
    assert 890 < max(math.hypot(*speed) for speed in speeds) * 64 <= 900
    assert 2.1 < max(math.dist(a, b) for a, b in pairwise(speeds)) <= 2.2 + 0.02


def test_the_view_takes_the_shorter_way_round():
    scene = hands()
    scene.place(0, 40, 5, yaw=10)
    assert all(me.yaw <= 10 or me.yaw > 340 for me in scene.trace(60, {0: Command(yaw=350)}))


@pytest.mark.parametrize(("yaw", "pitch"), [(90.01, 0), (93, -2), (135.55, 30), (270, 0), (0, 90), (200, -90)])
def test_the_view_settles_exactly_on_the_aim_within_a_second_and_stays(yaw, pitch):
    for seed in range(5):
        scene = hands(seed)
        scene.play(13 + 64, {0: Command(yaw=yaw, pitch=pitch)})
        assert {(me.yaw, me.pitch) for me in scene.trace(10, {})} == {(yaw, pitch)}


def test_tremor_is_seeded_and_grows_with_the_speed_of_the_turn():
    def wobble(turn, seed):
        """A level turn leaves the level only by tremor."""
        return [me.pitch for me in hands(seed).trace(50, {0: Command(yaw=90 + turn)})]

    small, middling, large = (sum(max(map(abs, wobble(turn, seed))) for seed in range(6)) for turn in (1, 15, 150))
    assert 0 < 2 * small < middling < large
    assert wobble(150, 1) == wobble(150, 1) != wobble(150, 2)


def test_switched_off_aim_and_trigger_act_at_once_and_there_is_no_motor_block():
    scene = hands(motor=False)
    scene.play(1, {0: Command(yaw=270.01, pitch=-45, fire=True)})
    seen = scene.look(0)
    assert (seen.me.yaw, seen.me.pitch, seen.me.ammo, seen.motor) == (270.01, -45, 12, None)


@pytest.mark.parametrize("motor", [False, True])
def test_no_aim_keeps_the_last_on_each_axis(motor):
    scene = hands(motor=motor)
    for command in (Command(yaw=100), Command(pitch=5), Command()):
        scene.play(40, {0: command})
    assert (scene.me().yaw, scene.me().pitch) == (100, 5)
