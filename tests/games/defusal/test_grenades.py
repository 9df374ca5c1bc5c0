"""Buying and throwing grenades, what smoke and flashes do, and the impacts that a seat sees."""

import math

import pytest
from scenes import BUY, FIRE, PAUSE, Scene, kinds, yard

from fusewire.protocol.defusal import Command, tuning

SHOP = Command(buy_smoke=True, buy_flash=True)


def armed(*ground, seats=2, **more):
    """Everyone has both grenades. Seat 0 stands at (40, 5), facing east."""
    scene = Scene(*ground, seats=seats, buying=True, **more)
    scene.play(BUY, dict.fromkeys(range(seats), SHOP))
    if not ground:
        scene.place(0, 40, 5)
    scene.catch_up()
    return scene


def throw(scene, kind, pitch, seat=0):
    scene.play(1, {seat: Command(pitch=pitch)})
    scene.play(1, {seat: Command(throw=kind, pitch=0)})


def smoke_between():
    """A smoke has just gone off a little east of seat 0, which stands 15 m west of it and faces seat 1."""
    scene = armed()
    throw(scene, "smoke", -80)
    while not scene.look().all_smokes:
        scene.play()
    (smoke,) = scene.look().all_smokes
    scene.place(0, smoke.x - 15, smoke.y)
    scene.place(1, smoke.x + 15, smoke.y, yaw=180)
    return scene, smoke


def test_one_of_each_is_bought_kept_by_survivors_and_lost_by_the_dead():
    scene = Scene(buying=True)
    for _ in range(2):
        scene.play(1, {0: SHOP, 1: SHOP})
    assert scene.me().money == tuning.START_MONEY - tuning.SMOKE_PRICE - tuning.FLASH_PRICE
    scene.play(BUY, {0: Command(throw="smoke")})  # nothing is thrown in the buy phase
    scene.win_round(0)
    assert [(scene.look(seat).status.has_smoke, scene.look(seat).status.has_flash) for seat in (0, 1)] == [
        (True, True),
        (False, False),
    ]


def test_the_first_behaviour_sells_none():
    scene = armed(behaviour=1)
    throw(scene, "smoke", 0)
    assert (scene.me().money, scene.look().all_grenades) == (800, [])


def test_a_throw_leaves_along_the_view_in_an_arc_and_holds_up_the_weapon():
    scene = armed()
    throw(scene, "smoke", 45)
    assert (scene.look(0).status.has_smoke, scene.me().ready_in) == (False, (tuning.THROW_TICKS - 2) / 64)
    path = [grenade for _ in range(150) for grenade in scene.play() or scene.look().all_grenades]
    rise = (tuning.THROW_SPEED / 100) ** 2 / 2 / (2 * tuning.GRENADE_GRAVITY * 0.64)
    assert {(each.kind, each.y) for each in path} == {("smoke", 5)}
    assert max(each.z for each in path) == pytest.approx(1.65 + rise, abs=0.2)


def test_a_grenade_bounces_off_a_wall_and_is_heard():
    scene = armed(yard("." * 10))
    scene.place(0, 4, 0.5)
    scene.place(1, 0.5, 0.5)
    throw(scene, "smoke", 5)
    path = [grenade.x for _ in range(6 * 64) for grenade in scene.play() or scene.look().all_grenades]
    assert 9.7 < max(path) <= 10
    assert scene.look().all_smokes[0].x < 9
    assert {"bounce", "smoke"} <= set(kinds(scene.look(1).sounds))


def test_smoke_blocks_sight_both_ways_for_15_seconds_and_not_bullets():
    scene, smoke = smoke_between()
    assert smoke.left == 15
    assert [(scene.look(seat).bodies, scene.look(seat).smokes) for seat in (0, 1)] == [([], [smoke])] * 2
    scene.play(1, {0: scene.shot_at(0, 1)})
    assert (scene.me(1).health < 100, scene.look(0).impacts) == (True, [])
    scene.play(15 * 64 - 2)
    assert not scene.look(0).bodies
    scene.play()
    assert (len(scene.look(0).bodies), scene.look(0).smokes) == (1, [])


def test_inside_smoke_only_what_is_at_arms_length_shows():
    scene, smoke = smoke_between()
    scene.place(0, smoke.x, smoke.y)
    for gap, seen in ((0.6, True), (1.5, False), (9, False)):
        scene.place(1, smoke.x + gap, smoke.y, yaw=180)
        assert (bool(scene.look(0).bodies), bool(scene.look(1).bodies)) == (seen, seen)


def test_a_side_knows_its_own_smoke_and_the_other_only_by_looking():
    scene, smoke = smoke_between()
    scene.play(1, {0: Command(yaw=180), 1: Command(yaw=0)})
    assert ([each.x for each in scene.look(0).smokes], scene.look(1).smokes) == ([smoke.x], [])


def test_a_new_round_clears_the_air():
    scene, _ = smoke_between()
    scene.kill(0, 1)
    scene.play(PAUSE)
    assert scene.look().all_smokes == []


def blinded(distance, yaw):
    """For how many seconds a teammate is blind who stands east of where a flash goes off."""
    scene = armed(seats=4)
    throw(scene, "flash", -89)
    scene.play(tuning.FLASH_FUSE_TICKS - 2)
    (flash,) = scene.look().all_grenades
    scene.place(1, flash.x + distance, flash.y, yaw)
    scene.play()
    return scene.look(1).status.blind


def test_a_flash_blinds_friends_too_by_angle_and_distance():
    facing = blinded(5, 180)
    assert facing == pytest.approx(tuning.BLIND_TICKS / 64 * (1 - 500 / tuning.FLASH_RANGE), abs=0.1)
    assert facing > blinded(20, 180) > blinded(tuning.FLASH_RANGE / 100, 180) == 0
    assert facing > blinded(5, 110) > blinded(5, 90) > blinded(5, 0) == 0


@pytest.mark.parametrize(("cover", "blind"), [(".", True), ("#", False)])
def test_the_blind_see_nothing_until_it_wears_off_and_a_wall_protects(cover, blind):
    scene = armed(yard(f"......{cover}......", f"......{cover}......"), seats=4)
    scene.place(0, 2, 0.5)
    scene.place(1, 11, 0.5, yaw=180)
    scene.place(2, 8, 1.5)
    throw(scene, "flash", -89)
    scene.play(tuning.FLASH_FUSE_TICKS)
    seen = scene.look(1)
    assert (seen.status.blind > 0, not seen.enemies, len(seen.teammates)) == (blind, blind, 1)
    scene.play(math.ceil(seen.status.blind * 64))
    assert scene.look(1).enemies


def test_an_impact_is_sent_once_to_those_who_see_it_and_names_only_a_shooter_in_sight():
    scene = armed(seats=4)
    scene.place(2, 45, 8)  # it looks away from the shooter, toward where the shot lands
    scene.place(3, 60, 8, yaw=180)
    scene.place(1, 30, 5, yaw=180)
    scene.play(1, {0: Command(pitch=-6, fire=True)})
    (shot,) = scene.look().shots
    impacts = [[(each.x, each.z, each.shooter) for each in scene.look(seat).impacts] for seat in range(4)]
    assert impacts == [[(shot.to_x, shot.to_z, 0)], [], [(shot.to_x, shot.to_z, None)], [(shot.to_x, shot.to_z, 0)]]
    assert scene.look(0).impacts == []


def test_a_shot_into_the_sky_leaves_no_impact():
    scene = armed()
    scene.play(1, {0: Command(pitch=89.9)})
    scene.play(1, {0: FIRE})
    assert (len(scene.look().shots), scene.look(0).impacts) == (1, [])
