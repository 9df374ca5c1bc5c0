import pytest
from scenes import FUSE, PLANT, USE, Scene, drawn, kinds, yard

from fusewire.protocol.defusal import Command

DROP = Command(drop=True)


def test_one_attacker_starts_with_the_bomb_and_it_may_be_any():
    carriers = set()
    for seed in range(25):
        scene = Scene(seats=6, seed=seed, buying=True)
        assert [seat for seat in range(6) if scene.me(seat).has_bomb] == [scene.look(0).bomb.carrier]
        carriers.add(scene.look(0).bomb.carrier)
    assert carriers == {0, 1, 2}


def test_attackers_follow_the_carried_bomb_and_defenders_are_told_nothing():
    scene = Scene(seats=4)
    scene.carry_to_site()
    scene.place(2, 15, 8, yaw=180)
    scene.play(10, {0: USE})
    bomb = scene.look(1).bomb
    assert (bomb.phase, bomb.carrier, bomb.x, bomb.y, bomb.site, bomb.fuse) == ("carried", 0, 12, 8, None, None)
    assert bomb.plant_left == (PLANT - 10) / 64
    seen = scene.look(2)
    assert seen.enemies[0].activity == "planting"
    assert {getattr(seen.bomb, name) for name in seen.bomb.__struct_fields__} == {None}


def test_the_carrier_drops_it_at_will_and_retakes_it_only_after_stepping_away():
    scene = Scene()
    scene.place(0, 50, 5)
    scene.play(20, {0: DROP})
    bomb = scene.look(0).bomb
    assert (bomb.phase, bomb.carrier, bomb.x, bomb.y, bomb.since) == ("dropped", None, 50, 5, 19 / 64)
    scene.play(30, {0: Command(move_x=1)})
    assert not scene.me().has_bomb
    scene.play(40, {0: Command(move_x=-1)})
    assert scene.me().has_bomb


def test_the_carrier_drops_it_on_death():
    scene = Scene(seats=4)
    scene.carry_to_site()
    scene.kill(2, 0)
    bomb = scene.look(1).bomb
    assert (bomb.phase, bomb.x, bomb.y) == ("dropped", 12, 8)


def test_a_bomb_dropped_in_the_air_lies_on_the_floor():
    scene = Scene()
    scene.play(15, {0: Command(jump=True)})
    scene.play(1, {0: DROP})
    assert scene.me().z > 0.9
    assert scene.look(0).bomb.z == 0


@pytest.mark.parametrize(("seat", "distance", "taken"), [(1, 1.0, True), (1, 1.01, False), (2, 0.5, False)])
def test_any_attacker_within_a_metre_picks_it_up_and_no_defender_does(seat, distance, taken):
    scene = Scene(seats=4)
    scene.carry_to_site()
    scene.place(seat, 12 + distance, 8)
    scene.play(2, {0: DROP})
    assert scene.me(seat).has_bomb == taken


@pytest.mark.parametrize(("ledge", "taken"), [(1.5, True), (1.51, False)])
def test_it_is_reached_from_at_most_a_metre_and_a_half_above(ledge, taken):
    scene = Scene(drawn("TTABDD", ".x####", x=ledge), seats=4)
    scene.state.bomb.carrier = 0
    scene.place(0, 0.3, 0.5)
    scene.place(1, 1.1, 0.5)
    scene.play(2, {0: DROP})
    assert scene.me(1).has_bomb == taken


@pytest.mark.parametrize(("between", "taken"), [(".", True), ("#", False)])
def test_it_cannot_be_reached_through_a_wall(between, taken):
    scene = Scene(yard(f".{between}.", cell=0.5), seats=4)
    scene.state.bomb.carrier = 0
    scene.place(0, 0.27, 0.25)
    scene.place(1, 1.23, 0.25)
    scene.play(2, {0: DROP})
    assert scene.me(1).has_bomb == taken


@pytest.mark.parametrize(("yaw", "place"), [(180, (12, 8, 0)), (0, (None, None, None))])
@pytest.mark.parametrize("action", [DROP, USE])
def test_a_defender_gets_its_position_only_while_it_lies_in_sight(action, yaw, place):
    scene = Scene()
    scene.carry_to_site()
    scene.place(1, 20, 8, yaw)
    scene.play(PLANT, {0: action})
    bomb = scene.look(1).bomb
    assert (bomb.x, bomb.y, bomb.z) == place
    assert (bomb.phase, bomb.site, bomb.fuse) == (("planted", "A", 40) if action.use else (None, None, None))


@pytest.mark.parametrize(("x", "letter"), [(12, "A"), (22, "B")])
def test_a_plant_takes_three_seconds_and_holds_the_planter_still(x, letter):
    scene = Scene()
    scene.place(0, x, 8)
    restless = {0: Command(use=True, move_x=1, jump=True, fire=True)}
    scene.play(PLANT // 2, restless)
    me = scene.me()
    assert (me.activity, me.progress, me.x, me.z, me.ammo) == ("planting", 0.5, x, 0, 13)
    scene.play(PLANT // 2 - 1, restless)
    assert not scene.look(0).bomb.planted
    scene.play(1, restless)
    bomb = scene.look(0).bomb
    assert (bomb.phase, bomb.site, bomb.fuse, bomb.x, scene.me().has_bomb) == ("planted", letter, 40, x, False)


def test_letting_go_starts_a_plant_again():
    scene = Scene()
    scene.carry_to_site()
    scene.play(PLANT - 1, {0: USE})
    scene.play(1)
    scene.play(PLANT - 1, {0: USE})
    assert scene.look(0).bomb.plant_left == 1 / 64


def test_only_the_carrier_plants_and_only_on_the_ground():
    scene = Scene(seats=4)
    scene.carry_to_site()
    scene.place(1, 13, 9)
    scene.play(1, {0: Command(jump=True)})
    scene.play(5, {0: USE, 1: USE})
    assert [(scene.me(seat).can_use, scene.me(seat).activity) for seat in (0, 1)] == [(False, "nothing")] * 2


@pytest.mark.parametrize("cell", [0.5, 1.0])
@pytest.mark.parametrize("outside", [0, 0.01])
@pytest.mark.parametrize("face", ["min_x", "max_x", "min_y", "max_y"])
def test_a_foot_on_the_face_of_the_box_on_the_wire_can_plant_and_one_centimetre_out_cannot(face, outside, cell):
    scene = Scene(drawn("T......", "..AA..B", "..AA...", "......D", cell=cell, A=0.13))
    site = scene.look(0).sites[0]
    edge = getattr(site, face) + (outside if face.startswith("max") else -outside)
    scene.place(0, *((edge, site.y) if face.endswith("x") else (site.x, edge)))
    assert site.contains(scene.me()) == scene.me().can_use == (not outside)
    scene.play(PLANT, {0: USE})
    assert scene.look(0).bomb.planted == (not outside)


@pytest.mark.parametrize(("floor", "inside"), [(2.0, True), (2.01, False), (0, True), (-0.01, False)])
def test_the_top_and_bottom_of_the_box_are_as_exact(floor, inside):
    scene = Scene(drawn("TAAB", "DAx.", x=floor))
    scene.place(0, 2.5, 0.5)
    assert scene.look(0).sites[0].contains(scene.me()) == inside
    scene.play(PLANT, {0: USE})
    assert scene.look(0).bomb.planted == inside


def test_the_fuse_is_forty_seconds():
    scene = Scene()
    scene.plant()
    scene.play(FUSE - 1)
    assert (scene.ending(), scene.look(1).bomb.fuse) == (None, 1 / 64)
    scene.play(1)
    assert (scene.ending(), scene.look(1).bomb.phase) == ((0, "exploded"), "exploded")


@pytest.mark.parametrize(("kit", "ticks"), [(0, 640), (1, 320)])
def test_a_defuse_takes_ten_seconds_or_five_with_a_kit(kit, ticks):
    scene = Scene()
    scene.plant()
    scene.place(1, 13, 8)
    scene.players[1].has_kit = kit
    scene.play(ticks - 1, {1: USE})
    assert (scene.ending(), scene.me(1).activity) == (None, "defusing")
    assert (scene.look(1).bomb.defuser, scene.look(1).bomb.defuse_left) == (1, 1 / 64)
    assert (scene.look(0).bomb.defuser, scene.look(0).bomb.defuse_left) == (None, None)
    scene.play(1, {1: USE})
    assert (scene.ending(), scene.look(0).bomb.phase) == ((1, "defused"), "defused")


@pytest.mark.parametrize(("distance", "reaches"), [(1.5, True), (1.51, False)])
def test_a_defuse_reaches_a_metre_and_a_half(distance, reaches):
    scene = Scene()
    scene.plant()
    scene.place(1, 12 + distance, 8)
    assert scene.me(1).can_use == reaches
    scene.play(1, {1: USE})
    assert (scene.me(1).activity == "defusing") == reaches


def test_one_defuses_at_a_time_and_the_next_starts_from_nothing():
    scene = Scene(seats=4)
    scene.plant()
    scene.place(2, 13, 8)
    scene.place(3, 11, 8)
    scene.play(1, {2: USE})
    scene.play(300, {2: USE, 3: USE})
    assert (scene.me(3).can_use, scene.me(3).activity) == (False, "nothing")
    scene.play(1, {1: scene.line_up(1, 2), 2: USE, 3: USE})
    scene.play(1, {3: USE})
    assert (scene.look(3).bomb.defuser, scene.look(3).bomb.defuse_left) == (3, 639 / 64)


def test_only_the_side_that_did_it_hears_of_drops_and_learns_who_planted_or_defused():
    scene = Scene(seats=4)
    scene.carry_to_site()
    scene.place(1, 12.5, 8)
    scene.place(2, 13.5, 8)
    scene.catch_up()
    scene.play(1, {0: DROP})
    scene.play(PLANT, {1: USE})
    scene.play(640, {2: USE})
    attacker, defender = scene.news(0), scene.news(3)
    assert kinds(attacker) == ["bomb_dropped", "bomb_picked_up", "planted", "defused", "round_end"]
    assert [event.actor for event in attacker] == [0, 1, 1, None, None]
    assert [(event.kind, event.actor) for event in defender] == [("planted", None), ("defused", 2), ("round_end", None)]
