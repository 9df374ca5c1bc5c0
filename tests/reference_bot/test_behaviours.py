"""What one seat does by itself. Teamwork is in test_teamwork.py."""

import math

import pytest

from fusewire.agent_api import Bot, Idle
from fusewire.agent_api.defusal import read_marks
from fusewire.matches.scenarios import DRILLS, Bomb, Player, Scenario
from fusewire.matches.skills import with_skill
from fusewire.protocol.defusal import Command
from fusewire.reference_bot import ReferenceBot, profiles

RANGE = Scenario.load("aim_duel").map  # its hall runs from x = 1 to 29, between y = 5 and 9
DUEL = Scenario(
    map=RANGE,
    goal="eliminate",
    attackers=[Player(at=(5, 7), yaw=0, weapon="rifle")],
    defenders=[Player(at=(25, 7), yaw=180, armour=100)],
)
both_ways = pytest.mark.parametrize("layout", [True, False], ids=["plan", "no_plan"])


class Strafer(Bot):
    def act(self, seen):
        return Command(move_y=1 if seen.tick // 32 % 2 else -1, walk=True)


def shots(match, seat, seconds):
    """The tick and speed of each decision in which a seat fired."""
    player, fired = match.game.state.players[seat], {}
    while match.game.tick < seconds * 64 and not match.game.finished:
        match.advance()
        if player.shot.tick > 0:
            fired.setdefault(int(player.shot.tick), math.hypot(player.vx, player.vy) / 100)
    return fired


@pytest.mark.parametrize("drill", DRILLS)
def test_it_passes_the_drills(drill):
    assert Scenario.load(drill).run(ReferenceBot).passed


@pytest.mark.parametrize("settings", [{"step": 1}, {"step": 4}, {"step": 16}, {"motor": False}], ids=str)
def test_it_kills_an_enemy_who_crosses_its_view(settings):
    assert DUEL.but(**settings).run(ReferenceBot, Strafer, seconds=5).passed


def test_it_stops_to_shoot():
    round_the_corner = DUEL.but(attackers=[Player(at=(13, 2), yaw=0)], defenders=[Player(at=(24, 8), armour=100)])
    match = round_the_corner.but(bomb=Bomb(at=(27, 7))).start(ReferenceBot)
    fired = shots(match, 0, 3)
    assert match.game.state.players[0].x > 1_500
    assert fired[min(fired)] == 0


def test_it_steps_out_when_only_a_shoulder_shows():
    peeking = DUEL.but(
        attackers=[Player(at=(5.5, 11.5), yaw=-70, weapon="rifle")], defenders=[Player(at=(8.03, 7.3), yaw=0)]
    )
    assert peeking.run(ReferenceBot, seconds=1.4).passed


def test_it_falls_back_on_the_pistol_and_then_the_knife():
    assert DUEL.but(attackers=[Player(at=(15, 7), yaw=0, weapon="rifle", ammo=0)]).run(ReferenceBot, seconds=2.4).passed
    match = DUEL.start(ReferenceBot)
    match.game.state.players[0].ammo = match.game.state.players[0].reserve = [0, 0, 0]
    shots(match, 0, 10)
    assert match.game.state.players[1].health == 0


def test_it_reloads_in_a_lull():
    match = Scenario(attackers=[Player(weapon="rifle", ammo=5)]).start(ReferenceBot)
    shots(match, 0, 3)
    assert match.game.state.players[0].ammo[2] == 30


@pytest.mark.parametrize(("noise", "turns"), [(True, True), (False, False)])
def test_it_turns_on_an_enemy_heard_behind_it(noise, turns):
    class SkyShooter(Bot):
        def act(self, seen):
            return Command(pitch=60, fire=noise and seen.tick > 8)

    walking_away = DUEL.but(
        attackers=[Player(at=(10, 7), yaw=0, weapon="rifle")], defenders=[Player(at=(2, 7))], bomb=Bomb(at=(28, 7))
    )
    assert walking_away.run(ReferenceBot, SkyShooter, seconds=2.5).passed == turns


@both_ways
@pytest.mark.parametrize("spot", [(1.3, 16.7), (5.7, 13.2), (1.5, 13.5)])
def test_it_finds_and_defuses_a_bomb_knowing_only_the_site(spot, layout):
    hidden = Scenario(map=RANGE, side="defend", layout=layout, bomb=Bomb(at=spot, fuse=17))
    assert hidden.but(attackers=[Player(at=(14.5, 11.5))]).run(ReferenceBot).reason == "defused"


def test_it_goes_for_a_defuser_that_it_hears_but_cannot_see():
    class Defuser(Bot):
        def act(self, seen):
            return Command(use=True)

    guarding = Scenario(
        bomb=Bomb(at=(6.5, 58.5), fuse=30),
        attackers=[Player(at=(20.5, 66.5), yaw=90)],
        defenders=[Player(at=(6.5, 59.3))],
    )
    report = guarding.run(ReferenceBot, Defuser, seconds=5)
    assert report.passed
    assert "stop the defuse" in " ".join(mark.text for _, _, data in report.debug for mark in read_marks(data))


@pytest.mark.parametrize(("weapon", "saves"), [("rifle", True), ("pistol", False)])
@pytest.mark.parametrize("side", ["attack", "defend"])
def test_outnumbered_and_far_off_it_keeps_a_rifle_and_risks_a_pistol(side, weapon, saves):
    alone, many = [Player(at=(42, 30), weapon=weapon)], [Player(at=(40 + n, 80)) for n in range(3)]
    if side == "attack":
        lost = Scenario(attackers=alone, defenders=many)
    else:
        lost = Scenario(side=side, attackers=many, defenders=alone, bomb=Bomb(at="A", fuse=40))
    [player] = lost.run(ReferenceBot, seconds=2).players
    assert (math.dist((player.x, player.y), (42, 30)) < 1) == saves


@pytest.mark.parametrize(
    ("attackers", "opponent", "clock", "spared"),
    [(4, Idle, 60, True), (4, Strafer, 60, False), (4, Idle, 10, False), (3, Idle, 60, False)],
)
def test_far_ahead_it_leaves_a_defender_who_sits_still_until_the_plant(attackers, opponent, clock, spared):
    team = [Player(at=(10 + n, 6), yaw=0, weapon="rifle") for n in range(attackers)]
    report = DUEL.but(attackers=team, clock=clock, goal="plant").run(ReferenceBot, opponent, seconds=15)
    assert (report.planted, report.opponents[0].health > 0) == (spared, spared)


@pytest.fixture
def weak_in(monkeypatch):
    """A bot that is the weakest in one respect, and the best in the rest."""

    def bot(respect):
        monkeypatch.setattr(profiles, "WORST", profiles.BEST._replace(**{respect: getattr(profiles.WORST, respect)}))
        return with_skill(ReferenceBot, 0)

    return bot


def test_low_skill_aims_worse(weak_in):
    weak, best = (
        sum(DUEL.run(bot, seed=seed, seconds=5).seconds for seed in range(6))
        for bot in (weak_in("aim_error"), ReferenceBot)
    )
    assert weak > 1.5 * best


def test_low_skill_reacts_later(weak_in):
    weak, best = (min(shots(DUEL.start(bot), 0, 2)) for bot in (weak_in("reaction"), ReferenceBot))
    assert weak >= best + 16


@pytest.mark.parametrize("respect", ["hesitation", "pace"])
def test_low_skill_gets_there_later(weak_in, respect):
    weak, best = (Scenario.load("recover_the_bomb").run(bot).seconds for bot in (weak_in(respect), ReferenceBot))
    assert weak > best + 1


def test_a_skill_out_of_range_is_refused():
    with pytest.raises(ValueError, match="from 0 to 1, not 35"):
        DUEL.start(type("Percent", (ReferenceBot,), {"skill": 35}))
