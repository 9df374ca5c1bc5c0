import math

import pytest
from scenes import FIRE, Scene, kinds, yard

from fusewire.protocol.defusal import Command, tuning

HEAD, CHEST, LEGS = 1.65, 1.2, 0.4


def duel(weapon="pistol", distance=3, **settings):
    scene = Scene(**settings)
    scene.place(0, 40, 5)
    scene.place(scene.seats // 2, 40 + distance, 5)
    scene.arm(0, weapon)
    scene.catch_up()
    return scene


def alone(weapon):
    """Facing a wall 40 m to the west, with nobody there."""
    scene = duel(weapon)
    scene.place(0, 40, 6, yaw=180)
    return scene


def shot_error(scene):
    """How far the latest shot went from due west and level, in degrees: to the left, and up."""
    (shot,) = scene.look().shots
    west, south, up = shot.from_x - shot.to_x, shot.from_y - shot.to_y, shot.to_z - shot.from_z
    return math.degrees(math.atan2(south, west)), math.degrees(math.atan2(up, math.hypot(west, south)))


@pytest.mark.parametrize(
    ("weapon", "height", "damage", "through_armour"),
    [
        ("rifle", CHEST, 36, 27),
        ("rifle", HEAD, 144, 108),
        ("rifle", LEGS, 27, 20),
        ("pistol", CHEST, 35, 17),
        ("pistol", HEAD, 140, 70),
        ("pistol", LEGS, 26, 13),
        ("knife", CHEST, 40, 34),
    ],
)
@pytest.mark.parametrize("armour", [0, 100])
def test_damage_goes_by_weapon_part_and_armour(weapon, height, damage, through_armour, armour):
    scene = duel(weapon, 1.2 if weapon == "knife" else 5)
    scene.players[1].armour = armour
    scene.play(1, {0: scene.shot_at(0, 1, height)})
    harm = min(through_armour if armour else damage, 100)
    assert scene.me(1).health == 100 - harm
    assert scene.me(1).armour == (100 - (damage - harm) if armour and harm < 100 else 0)
    given, taken = scene.news(0)[0], scene.news(1)[0]
    assert (given.kind, given.actor, given.target, given.amount) == ("hit_given", 0, 1, damage)
    assert (taken.kind, taken.actor, taken.amount, taken.bearing) == ("hit_taken", None, harm, 180)
    assert {(event.weapon, event.headshot) for event in (given, taken)} == {(weapon, height == HEAD)}


@pytest.mark.parametrize(("distance", "hit"), [(1.7, True), (1.75, False)])
def test_the_knife_reaches_a_metre_and_a_half(distance, hit):
    scene = duel("knife", distance)
    scene.place(0, 40, 5)
    scene.players[0].eye = 140  # level with the chest, after this tick's easing
    scene.play(1, {0: FIRE})
    assert (scene.me(1).health < 100) == hit


def test_a_level_shot_passes_over_a_crouching_head():
    scene = duel()
    scene.play(30, {1: Command(crouch=True)})
    scene.play(1, {0: FIRE, 1: Command(crouch=True)})
    assert (scene.me(1).health, scene.look().shots[0].hit) == (100, False)


def test_a_shot_passes_teammates_and_stops_in_the_first_enemy():
    scene = duel("rifle", 6, seats=4)
    scene.place(1, 42, 5)
    scene.place(3, 44, 5)
    scene.play(1, {0: scene.shot_at(0, 3, 1.3)})
    assert [scene.me(seat).health for seat in range(4)] == [100, 100, 100, 64]


@pytest.mark.parametrize(("cover", "height", "hit"), [("#", HEAD, False), ("m", CHEST, False), ("m", HEAD, True)])
def test_walls_and_cover_stop_shots(cover, height, hit):
    scene = Scene(yard(f"....{cover}."))
    scene.place(0, 0.5, 0.5)
    scene.place(1, 5.5, 0.5)
    scene.play(1, {0: scene.shot_at(0, 1, height)})
    assert (scene.me(1).health < 100) == hit


def test_a_kill_is_told_to_everyone_and_counted():
    scene = duel(seats=4)
    scene.kill(0, 2)
    for viewer in (1, 3, -1):
        (kill,) = scene.news(viewer)
        assert (kill.kind, kill.actor, kill.target, kill.weapon, kill.headshot) == ("kill", 0, 2, "pistol", True)
    killer, _, victim, _ = scene.look().scoreboard
    assert (killer.kills, killer.damage, victim.deaths) == (1, 100, 1)
    assert scene.look(1).match.living(1) == [3]


@pytest.mark.parametrize(("weapon", "rounds", "seconds"), [("rifle", 30, 0.1), ("pistol", 13, 0.17)])
def test_a_held_trigger_empties_the_magazine_at_the_exact_rate(weapon, rounds, seconds):
    ammo = [rounds, *(me.ammo for me in alone(weapon).trace(200, {0: FIRE}))]
    fired = [tick for tick in range(200) if ammo[tick + 1] < ammo[tick]]
    assert fired == [math.ceil(round(shot * seconds * 64, 6)) for shot in range(rounds)]


def test_tapping_the_trigger_is_no_faster():
    scene = alone("pistol")
    for tick in range(64):
        scene.play(1, {0: Command(fire=tick % 2 == 0)})
    assert scene.me().ammo == 13 - 6


@pytest.mark.parametrize(("weapon", "full", "spare", "ticks"), [("rifle", 30, 90, 160), ("pistol", 13, 52, 140)])
def test_a_reload_takes_its_time_and_moves_rounds_from_the_reserve(weapon, full, spare, ticks):
    scene = alone(weapon)
    scene.play(1, {0: FIRE})
    scene.play(ticks - 1, {0: Command(reload=True, fire=True)})
    assert (scene.me().activity, scene.me().ammo, scene.me().ready_in) == ("reloading", full - 1, 0)
    scene.play(1)
    me = scene.me()
    assert (me.activity, me.ammo, getattr(me, f"{weapon}_reserve")) == ("nothing", full, spare - 1)
    scene.play(1, {0: Command(reload=True)})
    assert scene.me().activity == "nothing"


def test_an_empty_weapon_reloads_by_itself_until_the_reserve_is_gone():
    scene = alone("pistol")
    scene.play(150, {0: FIRE})
    assert (scene.me().ammo, scene.me().activity) == (0, "reloading")
    scene.play(2_000, {0: FIRE})
    assert (scene.me().ammo, scene.me().pistol_reserve, scene.me().activity) == (0, 0, "nothing")


def test_drawing_gives_up_a_reload_and_only_an_owned_weapon_can_be_drawn():
    scene = alone("pistol")
    scene.play(20, {0: FIRE})
    scene.play(20, {0: Command(reload=True, weapon="rifle")})
    assert (scene.me().weapon, scene.me().activity) == ("pistol", "reloading")
    scene.play(1, {0: Command(weapon="knife")})
    assert (scene.me().weapon, scene.me().activity) == ("knife", "drawing")
    scene.play(200)
    assert scene.me().pistol_ammo == 11


@pytest.mark.parametrize(("before", "during"), [(False, False), (False, True), (True, False)])
def test_a_draw_takes_half_a_second_and_touching_the_bomb_does_not_shorten_it(before, during):
    scene = duel("knife")
    scene.carry_to_site()
    for command in (Command(use=before), Command(use=before, weapon="pistol"), Command(use=during)):
        scene.play(1, {0: command})
    scene.play(29, {0: FIRE})
    assert (scene.me().ammo, scene.me().ready_in) == (13, 0)
    scene.play(1, {0: FIRE})
    assert scene.me().ammo == 12


def test_recoil_climbs_then_sways_and_each_shot_goes_where_the_snapshot_said():
    scene, kicks = alone("rifle"), []
    for _ in range(30):
        scene.play(round(scene.me().ready_in * 64), {0: FIRE})
        kicks.append((scene.me().recoil_yaw, scene.me().recoil_pitch))
        scene.play(1, {0: FIRE})
        assert math.dist(shot_error(scene), kicks[-1]) <= 0.15 + 0.03
    assert kicks[:9] == [(0, pytest.approx(0.6 * shot)) for shot in range(9)]
    assert {pitch for _, pitch in kicks[9:]} == {5}
    assert min(kicks)[0] < -1.5 < 1.5 < max(kicks)[0]
    assert (scene.me().yaw, scene.me().pitch) == (180, 0)
    scene.play(90)
    assert (scene.me().recoil_yaw, scene.me().recoil_pitch) == (0, 0)


@pytest.mark.parametrize(
    ("weapon", "gait", "cone"),
    [
        ("rifle", {}, 0.15),
        ("rifle", {"move_x": 1, "crouch": True}, 0.15),
        ("rifle", {"move_x": 1, "walk": True}, 1.51),
        ("rifle", {"move_x": 1}, 5.15),
        ("rifle", {"jump": True}, 7.15),
        ("pistol", {}, 0.3),
        ("pistol", {"move_x": 1}, 2.8),
    ],
)
def test_spread_grows_with_speed_and_in_the_air(weapon, gait, cone):
    scene, strays = alone(weapon), []
    scene.play(64, {0: Command(**gait)})
    for _ in range(40):
        scene.place(0, 40, 6, yaw=180)
        scene.players[0].ammo = [9, 9, 9]
        scene.play(20 if "jump" in gait else 44, {0: Command(**gait)})  # starting to move is a jolt, which must pass
        scene.play(1, {0: Command(fire=True, **gait)})
        strays.append(math.hypot(*shot_error(scene)))
    assert cone * 0.75 < max(strays) <= cone + 0.05


@pytest.mark.parametrize(("before", "after"), [({"move_x": 1}, {}), ({}, {"crouch": True}), ({"crouch": True}, {})])
def test_spread_lingers_after_a_change_of_speed_or_stance(before, after):
    scene = alone("rifle")
    scene.play(64, {0: Command(**before)})
    cones = [scene.play(1, {0: Command(**after)}) or scene.look(0).status.spread for _ in range(96)]
    assert (scene.me().vx, cones[-1]) == (0, 0.15)
    assert min(cones[:14]) > 0.5  # by then the feet have stopped, or the eye has


@pytest.mark.parametrize("rhythm", [(1, 1, -1, -1), (1, 1, 0, -1, -1, 0), (0.5, 0.5, 0.5, -0.5, -0.5, -0.5)])
def test_dodging_spreads_shots_however_slow_the_steps(rhythm):
    scene, cones = alone("rifle"), []
    for stick in rhythm * 6:
        scene.play(4, {0: Command(move_x=stick * tuning.CROUCH_SPEED / tuning.RUN_SPEED)})
        cones.append(scene.look(0).status.spread)
    assert min(cones[-len(rhythm) :]) > 2


def test_a_miss_is_nobodys_event():
    scene = alone("rifle")
    scene.play(64, {0: FIRE})
    assert kinds(scene.news(0) + scene.news(1)) == []
