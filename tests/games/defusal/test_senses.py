import math

import pytest
from scenes import FIRE, PLANT, USE, Scene, kinds, seats_in, yard

from fusewire.protocol.defusal import Command


def apart(distance, seats=2):
    """The first defender is that far east of seat 0, and faces west."""
    scene = Scene(seats=seats)
    scene.place(0, 12, 8)
    scene.place(seats // 2, 12 + distance, 8, yaw=180)
    scene.catch_up()
    return scene


@pytest.mark.parametrize(("yaw", "pitch"), [(53, 0), (-53, 0), (0, 36.5), (0, -38)])
@pytest.mark.parametrize(("further", "seen"), [(0, True), (0.02, False)])
def test_the_view_is_106_degrees_across_and_74_high(yaw, pitch, further, seen):
    scene = apart(60)
    scene.play(1, {0: Command(yaw=yaw * (1 + further), pitch=pitch * (1 + further))})
    assert bool(scene.look(0).bodies) == seen


@pytest.mark.parametrize(
    ("cover", "crouch", "seen"),
    [("#", False, False), ("H", False, False), ("m", False, True), ("m", True, False), ("c", True, True)],
)
def test_cover_hides_whoever_is_lower_than_it(cover, crouch, seen):
    scene = Scene(yard(f"........{cover}."))
    scene.place(0, 0.5, 0.5)
    scene.place(1, 9.5, 0.5)
    scene.play(30, {1: Command(crouch=crouch)})
    assert bool(scene.look(0).bodies) == seen


@pytest.mark.parametrize(("y", "seen"), [(1.1, True), (1.3, False)])
def test_a_shoulder_past_a_corner_is_enough(y, seen):
    scene = Scene(yard("......#.", "........"))
    scene.place(0, 0.5, 0.99)
    scene.place(1, 7.5, y)
    assert bool(scene.look(0).bodies) == seen


def test_feet_alone_in_the_corner_of_the_view_are_enough():
    scene = Scene()
    scene.place(0, 50, 2)
    scene.place(1, 53, 6.38)
    scene.play(1, {0: Command(pitch=-14)})
    assert seats_in(scene.look(0).bodies) == [1]


def test_a_body_shows_its_pose_and_only_a_teammate_its_health():
    scene = apart(5, seats=4)
    scene.place(1, 17, 5)
    scene.arm(2, "rifle")
    scene.play(23, {2: Command(move_y=1, crouch=True, fire=True, yaw=91, pitch=10.5)})
    (mate, enemy, _), truth = scene.look(0).bodies, scene.me(2)
    assert (mate.seat, mate.health, enemy.seat, enemy.team, enemy.health) == (1, 100, 2, 1, None)
    assert (enemy.x, enemy.y, enemy.z, enemy.vy, enemy.yaw, enemy.pitch) == (truth.x, truth.y, 0, 1.85, 91.5, 11)
    assert (enemy.weapon, enemy.crouched, enemy.firing, mate.firing) == ("rifle", True, True, False)


def test_each_living_teammate_is_in_sight_or_on_the_radar_and_no_enemy_is_on_it():
    scene = apart(-3, seats=8)
    scene.place(1, 15, 8)
    scene.place(2, 5, 3, yaw=45)
    scene.players[2].health, scene.players[3].health = 60, 0
    seen = scene.look(0)
    assert [body.seat for body in seen.bodies if body.team == 0] == [1]
    assert [(blip.seat, blip.x, blip.y, blip.yaw, blip.health) for blip in seen.radar] == [(2, 5, 3, 45, 60)]
    assert 4 not in seats_in(seen.bodies)


def test_a_dead_seat_has_the_eyes_and_ears_of_the_next_living_teammate():
    scene = apart(8, seats=6)
    scene.place(4, 60, 2)
    scene.place(5, 70, 2)
    scene.players[5].health = 0
    scene.state.bomb.carrier = 0
    scene.play(1, {0: Command(fire=True, drop=True, pitch=45)})
    dead, living = scene.look(5), scene.look(3)
    assert (dead.spectating.seat, living.spectating, dead.me.alive, dead.me.x) == (3, None, False, 70)
    for block in ("bodies", "bomb", "surroundings", "sounds"):
        assert getattr(dead, block) == getattr(living, block)
    assert (0 in seats_in(dead.bodies), dead.bomb.x, kinds(dead.sounds)) == (True, 12, ["pistol"])
    assert seats_in(dead.radar) == [3, 4]


def test_a_dead_seat_senses_nothing_once_no_teammate_lives():
    scene = Scene(motor=True)
    scene.plant()
    scene.players[0].health = 0
    scene.place(1, 15, 8)
    scene.play(70, {1: FIRE})
    seen = scene.look(0)
    assert (seen.spectating.seat, seen.motor, seen.bodies, seen.radar, seen.sounds) == (None, None, [], [], [])


def test_the_dead_cannot_act():
    scene = apart(5, seats=4)
    scene.kill(2, 0)
    corpse = scene.me(0)
    scene.play(30, {0: Command(move_x=1, fire=True, jump=True, use=True, yaw=9, weapon="knife")})
    assert scene.me(0) == corpse


def test_every_viewer_gets_both_sites():
    scene = Scene()
    for viewer in (0, 1, -1):
        boxes = [(s.letter, s.min_x, s.max_x, s.min_y, s.max_y, s.min_z, s.max_z) for s in scene.look(viewer).sites]
        assert boxes == [("A", 10, 14, 7, 10, 0, 2), ("B", 20, 24, 7, 10, 0, 2)]


@pytest.mark.parametrize("cell", [0.5, 1.0])
def test_surroundings_give_the_walk_to_the_first_wall_or_high_step_on_each_bearing(cell):
    rest = "." * 60
    scene = Scene(yard("....k" + rest, "....." + rest, "_321." + rest, "....." + rest, cell=cell))
    scene.place(0, 4.2 * cell, 1.7 * cell)
    around = scene.look(0).surroundings
    east, north, west, south = around.ranges[::15]
    assert (around.cell, east) == (cell, 25.5)
    assert (north, west, south) == pytest.approx((1.5 * cell, 4.5 * cell, 1.5 * cell), abs=0.051)
    assert around.ranges[55] == pytest.approx(1.5 * cell / math.sin(math.radians(30)), abs=0.051)


@pytest.mark.parametrize(
    ("kind", "weapon", "command", "earshot"),
    [
        ("rifle", "rifle", Command(fire=True, pitch=60), 60),
        ("pistol", "pistol", Command(fire=True, pitch=60), 50),
        ("knife", "knife", FIRE, 8),
        ("reload", "pistol", Command(reload=True), 10),
        ("planting", "pistol", USE, 20),
        ("landing", "pistol", Command(jump=True), 20),
    ],
)
@pytest.mark.parametrize("beyond", [0, 0.01])
def test_each_sound_carries_its_own_distance_and_not_to_its_maker(kind, weapon, command, earshot, beyond):
    scene = apart(earshot + beyond)
    scene.arm(0, weapon)
    scene.players[0].ammo[1] = 12
    scene.play(45, {0: command})
    heard = [(sound.kind, sound.teammate, sound.bearing, sound.distance) for sound in scene.look(1).sounds]
    assert heard == ([] if beyond else [(kind, False, 180, earshot)])
    assert scene.look(0).sounds == []


def test_a_planted_bomb_beeps_each_second_and_a_defuse_is_heard_as_it_starts():
    scene = apart(1)
    scene.play(PLANT - 1, {0: USE})
    scene.catch_up()
    heard = [scene.play(1, {0: USE, 1: USE}) or kinds(scene.look(0).sounds) for _ in range(130)]
    expected = {0: ["beep"], 1: ["defusing"], 64: ["beep"], 128: ["beep"]}
    assert {tick: sounds for tick, sounds in enumerate(heard) if sounds} == expected


def test_sounds_cover_every_tick_since_the_previous_snapshot_and_are_sent_once():
    scene = apart(5)
    scene.play(1, {0: Command(fire=True, yaw=90)})
    scene.play(100, {0: Command(reload=True)})
    assert kinds(scene.look(1, acknowledge=False).sounds) == ["pistol", "reload"]
    assert scene.look(1).sounds == []


def test_a_sound_is_not_undone_by_a_later_one_out_of_earshot():
    scene = apart(-10)
    scene.play(200, {0: Command(move_x=1)})
    assert scene.me(0).x > 25
    assert kinds(scene.look(1).sounds) == ["footstep"]


def test_a_sound_out_of_earshot_is_not_heard_by_arriving_later():
    scene = apart(12)
    scene.play(1, {0: Command(weapon="knife")})
    scene.play(40, {0: FIRE})
    scene.play(100, {1: Command(move_x=-1)})
    assert scene.me(1).x < 17
    assert scene.look(1).sounds == []


def test_a_beep_is_heard_even_if_the_bomb_is_defused_before_the_next_snapshot():
    scene = apart(1)
    scene.plant()
    scene.play(570, {1: USE})
    scene.catch_up()
    scene.play(70, {1: USE})
    assert (scene.ending(), kinds(scene.look(0).sounds)) == ((1, "defused"), ["beep"])


def test_only_the_eight_loudest_are_sent_loudest_first():
    scene = Scene(seats=12)
    scene.place(0, 10, 5)
    for seat in range(1, 12):
        scene.place(seat, 10 + 4 * (seat * 5 % 12), 5)
    scene.play(1, dict.fromkeys(range(1, 12), Command(fire=True, pitch=90)))
    sounds = scene.look(0).sounds
    assert [sound.distance for sound in sounds] == [4, 8, 12, 16, 20, 24, 28, 32]
    assert [sound.teammate for sound in sounds] == [place * 5 % 12 < 6 for place in range(1, 9)]


def test_spectators_get_every_player_the_scoreboard_and_each_new_shot():
    scene = apart(5, seats=4)
    scene.players[3].health = 0
    scene.play(5, {0: scene.shot_at(0, 2)})
    seen = scene.look()
    assert [(body.seat, body.health) for body in seen.players] == [(0, 100), (1, 100), (2, 65)]
    assert [(line.seat, line.ammo, line.damage) for line in seen.scoreboard[::2]] == [(0, 12, 35), (2, 13, 0)]
    (shot,) = seen.shots
    assert (shot.seat, shot.hit, shot.from_x, shot.from_z) == (0, True, 12, 1.65)
    assert (shot.to_x, shot.to_y, shot.to_z) == pytest.approx((16.78, 8, 1.22), abs=0.04)
    assert scene.look().shots == []
