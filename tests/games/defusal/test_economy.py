import pytest
from scenes import BUY, PAUSE, ROUND, USE, Scene

from fusewire.protocol.defusal import Command

EVERYTHING = Command(buy_rifle=True, buy_armour=True, buy_kit=True)


def belongings(me):
    return me.has_rifle, me.armour, me.has_kit, me.money


def equipped():
    scene = Scene(buying=True)
    scene.players[0].money = scene.players[1].money = 5_000
    scene.play(BUY, {0: EVERYTHING, 1: EVERYTHING})
    return scene


def test_everyone_starts_with_800_and_a_pistol():
    scene = Scene(buying=True)
    assert {(*belongings(scene.me(seat)), scene.me(seat).weapon) for seat in (0, 1)} == {
        (False, 0, False, 800, "pistol")
    }


@pytest.mark.parametrize(
    ("money", "after"),
    [
        (399, (False, 0, False, 399)),
        (400, (False, 0, True, 0)),
        (999, (False, 0, True, 599)),
        (1_000, (False, 100, False, 0)),
        (2_699, (False, 100, True, 1_299)),
        (2_700, (True, 0, False, 0)),
        (9_000, (True, 100, True, 4_900)),
    ],
)
def test_a_rifle_costs_2700_armour_1000_and_a_kit_400_bought_in_that_order_and_once(money, after):
    scene = Scene(buying=True)
    scene.players[1].money = money
    for _ in range(2):
        scene.play(4, {1: EVERYTHING})
        assert belongings(scene.me(1)) == after


def test_a_bought_rifle_is_drawn_loaded_and_attackers_get_no_kit():
    me = equipped().me(0)
    assert (me.weapon, me.rifle_ammo, me.rifle_reserve, me.has_kit, me.money) == ("rifle", 30, 90, False, 1_300)


@pytest.mark.parametrize(("wait", "sold"), [(BUY - 1, True), (BUY, False)])
def test_the_shop_closes_with_the_buy_phase(wait, sold):
    scene = Scene(buying=True)
    scene.play(wait)
    scene.play(1, {1: EVERYTHING})
    assert scene.me(1).has_kit == sold


def test_a_win_pays_3250_and_losses_1400_rising_by_500_to_3400_until_a_win():
    scene, paid = Scene(), []
    for winner in (1, 1, 1, 1, 1, 1, 0, 1):
        scene.players[0].money = scene.players[1].money = 0
        if winner:
            scene.play(ROUND + PAUSE + BUY)
        else:
            scene.win_round(0)
        paid.append((scene.me(0).money, scene.me(1).money))
    streak = [(loss, 3_250) for loss in (1_400, 1_900, 2_400, 2_900, 3_400, 3_400)]
    assert paid == [*streak, (3_250 + 300, 1_400), (1_400, 3_250)]


def test_a_kill_a_plant_and_a_defuse_each_pay_300_to_whoever_did_it():
    scene = Scene(seats=4)
    scene.plant()
    scene.kill(2, 0)
    assert [scene.me(seat).money for seat in range(4)] == [1_100, 800, 1_100, 800]
    scene.place(3, 11, 8)
    scene.play(640, {3: USE})
    assert [scene.me(seat).money for seat in range(4)] == [2_500, 2_200, 4_350, 4_350]


def test_money_stops_at_16000():
    scene = Scene()
    scene.players[0].money = 15_900
    scene.win_round(0)
    assert scene.me(0).money == 16_000


def test_survivors_keep_what_they_bought_and_the_dead_lose_it():
    scene = equipped()
    scene.win_round(1)
    assert (belongings(scene.me(0))[:3], scene.me(0).weapon) == ((False, 0, False), "pistol")
    assert (belongings(scene.me(1))[:3], scene.me(1).ammo) == ((True, 100, True), 30)


def test_the_swap_resets_money_belongings_and_losing_streaks():
    scene = equipped()
    for _ in range(12):
        scene.win_round(1)
    assert {belongings(scene.me(seat)) for seat in (0, 1)} == {(False, 0, False, 800)}
    scene.win_round(1)
    assert scene.me(0).money == 800 + 1_400
