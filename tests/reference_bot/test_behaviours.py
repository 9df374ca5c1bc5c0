import math

import pytest

from fusewire.agent_api import Bot, Idle
from fusewire.games.defusal import codes
from fusewire.protocol.defusal import Command
from fusewire.reference_bot import ReferenceBot


class Strafer(Bot):
    def act(self, seen):
        return Command(move_y=1 if seen.tick // 80 % 2 else -1)


def metres_to(player, x, y):
    return math.hypot(player.x / 100 - x, player.y / 100 - y)


@pytest.mark.parametrize(
    ("money", "rifle", "armour", "kit"), [(800, 0, 0, 1), (2_700, 1, 0, 0), (3_700, 1, 100, 0), (4_100, 1, 100, 1)]
)
def test_a_defender_buys_what_it_can_afford_in_order(scene, money, rifle, armour, kit):
    match = scene([Idle, ReferenceBot], seats=2)
    player = match.players[1]
    player.money = money
    match.wait(1)
    assert (player.has_rifle, player.armour, player.has_kit) == (rifle, armour, kit)


@pytest.mark.parametrize("settings", [{"step": 1}, {"step": 4}, {"step": 16}, {"motor": False}], ids=str)
def test_it_kills_an_enemy_who_runs_across_its_view(scene, settings):
    match = scene([Strafer, ReferenceBot], seats=2, **settings).go_live()
    match.put(0, 2.5, 9.5)
    match.put(1, 11.5, 5.5)
    assert match.until(lambda: match.players[0].health == 0, 4)


def test_it_stands_still_to_shoot(scene):
    match = scene([Idle, ReferenceBot], seats=2).go_live()
    match.put(0, 15.5, 2.5)
    shooter = match.players[1]
    assert match.until(lambda: shooter.shot.tick > 0, 3)
    assert (shooter.vx, shooter.vy) == (0, 0)


def test_it_turns_on_an_enemy_heard_behind_it(scene):
    class SkyShooter(Bot):
        def act(self, seen):
            return Command(pitch=60, fire=seen.tick > 48)

    match = scene([SkyShooter, ReferenceBot], seats=2).go_live()
    match.put(0, 28.5, 9.5)
    match.put(1, 2.5, 5.5)  # its way leads due east
    match.wait(0.6)
    match.put(0, 1.5, 5.5)
    match.wait(0.15)
    assert not match.bots[1].senses.enemies
    assert match.until(lambda: match.players[0].health < 100, 2)


def test_it_falls_back_on_the_knife(scene):
    match = scene([Idle, ReferenceBot], seats=2).go_live()
    match.put(0, 20.5, 2.5)
    match.players[1].ammo[:] = match.players[1].reserve[:] = 0
    assert match.until(lambda: match.players[0].health == 0, 10)


@pytest.mark.parametrize("layout", [True, False])
def test_defenders_cover_both_sites(scene, layout):
    match = scene([Idle, ReferenceBot], map="kiln", layout=layout, seats=8).go_live()
    match.wait(25)
    for box in match.game._arena.map.sites:
        x, y = (box[0] + box[3]) / 200, (box[1] + box[4]) / 200
        assert sum(metres_to(player, x, y) < 15 for player in match.players[4:8]) == 2


@pytest.mark.parametrize("layout", [True, False])
@pytest.mark.parametrize("spot", [(22.5, 8.4), (17.2, 9.7), (26.8, 5.3)])
def test_it_finds_and_defuses_a_bomb_knowing_only_the_site(scene, spot, layout):
    match = scene([Idle, ReferenceBot], seats=4, layout=layout).go_live()
    match.plant(*spot, fuse=18)
    assert match.ending() == "defused"


def test_attackers_guard_the_bomb_from_posts_in_sight_of_it(scene):
    match = scene([ReferenceBot, Idle], seats=6).go_live()
    match.plant(19.5, 6.5)
    match.wait(10)
    assert all(2 < metres_to(player, 19.5, 6.5) < 14 and not player.vx for player in match.players[:3])


def test_a_last_outnumbered_attacker_saves_its_rifle(scene):
    match = scene([ReferenceBot, Idle], seats=8)
    match.players[0].money = 2_700
    match.wait(1)
    match.go_live()
    match.bots[0].senses.provoked = True
    match.players[1].health = match.players[2].health = match.players[3].health = 0
    match.lay_bomb(codes.DROPPED, 8.5, 5.5)
    match.state.clock = 15 * 64
    assert match.ending() == "time"
    assert match.players[0].has_rifle
