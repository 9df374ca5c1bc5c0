import math
import random
from itertools import pairwise

import pytest
from scenes import FIRE, Scene

from fusewire.protocol.defusal import Command, tuning

TREMOR = 1.2 * tuning.LEAST_TREMOR / 100  # degrees; its own motion adds a little


def hands(seed=0, motor=True, behaviour=None):
    scene = Scene(motor=motor, seed=seed, behaviour=behaviour)
    scene.place(0, 40, 5, yaw=90)
    return scene


def turns(path):
    """Each tick's turn, in degrees of yaw and pitch."""
    return [((b.yaw - a.yaw + 180) % 360 - 180, b.pitch - a.pitch) for a, b in pairwise(path)]


def test_an_aim_acts_13_ticks_after_it_enters_the_game():
    scene = hands()
    scene.play(13, {0: Command(yaw=95, pitch=1)})
    seen = scene.look(0)
    assert (seen.motor.active_yaw, seen.motor.newest_yaw, seen.motor.newest_pitch) == (90, 95, 1)
    assert seen.me.yaw == pytest.approx(90, abs=TREMOR)
    scene.play(1)
    after = scene.look(0)
    assert (after.motor.active_yaw, after.motor.active_pitch) == (95, 1)
    assert after.me.yaw > seen.me.yaw + 1


def test_the_trigger_acts_13_ticks_late_and_a_tap_is_not_lost():
    scene = hands()
    path = scene.trace(1, {0: FIRE}) + scene.trace(39, {})
    assert [me.ammo for me in path] == [13] * 13 + [12] * 27


def test_the_feet_and_the_eyes_are_not_delayed():
    scene = hands()
    scene.place(1, 40, 9)
    scene.play(1, {0: Command(move_x=1), 1: Command(jump=True)})
    assert (scene.me().vx, scene.look(0).enemies[0].airborne) == (tuning.ACCELERATION / 100, True)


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
    assert all(me.yaw <= 10 + TREMOR or me.yaw > 340 for me in scene.trace(60, {0: Command(yaw=350)}))


@pytest.mark.parametrize(("yaw", "pitch"), [(90.01, 0), (93, -2), (135.55, 30), (270, 0), (0, 90), (200, -90)])
def test_the_view_settles_round_the_aim_within_two_seconds_and_never_rests(yaw, pitch):
    for seed in range(5):
        scene = hands(seed)
        scene.play(128, {0: Command(yaw=yaw, pitch=pitch)})
        errors = [max(abs((me.yaw - yaw + 180) % 360 - 180), abs(me.pitch - pitch)) for me in scene.trace(128, {})]
        assert TREMOR / 2 < max(errors) <= TREMOR


def test_in_the_first_behaviour_the_view_settles_exactly():
    scene = hands(behaviour=1)
    scene.play(13 + 64, {0: Command(yaw=135.55, pitch=30)})
    assert {(me.yaw, me.pitch) for me in scene.trace(10, {})} == {(135.55, 30)}


def test_tremor_grows_while_the_aim_follows_a_moving_target():
    def wobble(degrees_a_tick):
        scene = hands()
        path = [scene.trace(1, {0: Command(yaw=90 + tick * degrees_a_tick)})[0].pitch for tick in range(640)]
        return sum(map(abs, path))

    assert wobble(0.4) > 1.3 * wobble(0)


def test_tremor_is_seeded_and_grows_with_the_speed_of_the_turn():
    def wobble(turn, seed):
        """A level turn leaves the level only by tremor."""
        return [me.pitch for me in hands(seed).trace(50, {0: Command(yaw=90 + turn)})]

    small, middling, large = (sum(max(map(abs, wobble(turn, seed))) for seed in range(6)) for turn in (1, 15, 150))
    assert 0 < small < middling < large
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
        scene.play(80, {0: command})
    assert (scene.me().yaw, scene.me().pitch) == pytest.approx((100, 5), abs=TREMOR * motor)
