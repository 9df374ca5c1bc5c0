import re

import pytest
from pydantic import ValidationError

from fusewire.agent_api import Idle
from fusewire.agent_api.defusal import DefusalBot, Point, read_marks
from fusewire.agent_api.server import RoomSettings
from fusewire.codec import decode
from fusewire.matches.scenarios import DRILLS, GRENADE_DRILLS, Bomb, Player, Scenario, Smoke
from fusewire.protocol import FusewireError
from fusewire.protocol.defusal import Command, tuning
from support import ROOT

RANGE = str(ROOT / "matches/drills/maps/range.toml")
PAGE = (ROOT / "docs/scenarios.md").read_text()


class Able(DefusalBot):
    def act(self, seen):
        if seen.enemies:
            return self.shoot_at(seen, seen.enemies[0])
        if seen.me.can_use:
            return Command(use=True)
        return self.go_to(seen, seen.sites[0] if seen.me.has_bomb or seen.bomb.x is None else seen.bomb)


def first_snapshots(scenario):
    match = scenario.start(Idle, Idle)
    match.advance()
    return [decode(data) for data in match.snapshots]


@pytest.mark.parametrize("name", ["deliver", "aim duel", "Retake", "recover-the-bomb"])
def test_a_drill_is_passed_by_a_bot_that_tries_and_by_no_other(name):
    drill = Scenario.load(name)
    assert [drill.run(Able, seed=seed).passed for seed in range(2)] == [True, True]
    assert not drill.run(Idle).passed


@pytest.mark.parametrize("name", ["deliver", "recover_the_bomb"])
def test_a_planting_drill_can_be_passed_at_the_other_site_too(name):
    class AtB(Able):
        def go_to(self, seen, goal):
            return super().go_to(seen, seen.sites[1] if seen.me.has_bomb else goal)

    report = Scenario.load(name).run(AtB)
    assert (report.passed, report.players[0].x > 24, report.opponents[0].health) == (True, True, 100)


@pytest.mark.parametrize("layout", [True, False])
def test_the_smoke_drill_is_passed_only_with_the_smoke(layout):
    class Hasty(DefusalBot):
        def act(self, seen):
            return Command(use=True) if seen.me.can_use else self.go_to(seen, seen.bomb)

    class Smoker(Hasty):
        def act(self, seen):
            waiting = Command() if seen.tick < 3 * tuning.TICK_RATE and not seen.smokes else None
            return self.throw_at(seen, Point(8.5, 15), "smoke") or waiting or super().act(seen)

    drill = Scenario.load("smoke_defuse").but(layout=layout)
    unarmed = drill.but(defenders=[drill.defenders[0].model_copy(update={"grenades": ()})])
    for seed in range(3):
        assert drill.run(Smoker, seed=seed).reason == "defused"
        assert not any(
            each.run(bot, seed=seed).passed for each, bot in ((unarmed, Smoker), (drill, Hasty), (drill, Able))
        )


def test_grenades_are_held_and_a_placed_smoke_hides_until_it_clears():
    scenario = Scenario(
        map=RANGE,
        attackers=[Player(at=(5, 7), yaw=0, grenades=["Flash"])],
        defenders=[Player(at=(25, 7), yaw=180, grenades=["smoke", "flash"])],
        smokes=[Smoke(at=(15, 7), left=1), Smoke(at="A")],
        step=16,
    )
    attacker, defender = first_snapshots(scenario)
    assert [(each.status.has_smoke, each.status.has_flash) for each in (attacker, defender)] == [(0, 1), (1, 1)]
    assert [(each.x, each.y, each.z, each.left) for each in defender.smokes] == [(15, 7, tuning.SMOKE_RISE / 100, 1)]
    match, sighted = scenario.start(Idle, Idle), []
    for _ in range(6):
        match.advance()
        sighted.append(len(decode(match.snapshots[0]).enemies))
    assert sighted == [0, 0, 0, 0, 1, 1]


def test_the_page_lists_the_drills_and_its_examples_run(tmp_path):
    listed = re.findall(r"^\| `(\w+)` \| [A-Z][^|]* \|$", PAGE.split("## ")[1], re.MULTILINE)
    assert sorted(listed) == sorted(DRILLS + GRENADE_DRILLS)
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names := {})
    names["test_a_kit_beats_a_short_fuse"]()
    text = re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1]
    (tmp_path / "clean.toml").write_text(text)
    (tmp_path / "saved.toml").write_text(
        text.replace("rifle", "Rifle").replace('"A"', '"a"'), "utf-8-sig", None, "\r\n"
    )
    assert Scenario.load(tmp_path / "clean.toml") == Scenario.load(tmp_path / "saved.toml")
    assert Scenario.load(tmp_path / "clean.toml").run(Idle, seconds=1).seconds == 1


def test_the_first_snapshot_shows_all_that_was_set():
    attacker = Player(at=(8.25, 12.5), yaw=-90, health=7, armour=30, weapon="rifle", ammo=3, money=1234)
    defenders = [Player(at="B", weapon="knife", kit=True)]
    first, second, defender, absent = first_snapshots(
        Scenario(map=RANGE, attackers=[attacker, Player()], defenders=defenders, bomb=Bomb(carrier=1), clock=9.5)
    )
    me = first.me
    assert (me.x, me.y, me.z, me.yaw, me.health, me.armour, me.money) == (8.25, 12.5, 1, 270, 7, 30, 1234)
    assert (me.weapon, me.ammo, me.rifle_reserve, me.has_bomb, second.me.has_bomb) == ("rifle", 3, 90, False, True)
    assert (first.match.phase, first.match.clock, first.match.living(1), absent.me.alive) == ("live", 9.5, [2], False)
    assert (defender.me.weapon, defender.me.has_kit, first.sites[1].contains(defender.me)) == ("knife", True, True)


def test_the_bomb_may_lie_or_be_planted_and_the_round_may_start_with_buying():
    dropped = first_snapshots(Scenario(map=RANGE, bomb=Bomb(at=(20, 7)), phase="buy", clock=2))[0]
    assert (dropped.bomb.phase, dropped.bomb.x, dropped.match.phase, dropped.match.clock) == ("dropped", 20, "buy", 2)
    scenario = Scenario(map=RANGE, bomb=Bomb(at="B", fuse=1.5))
    bomb, report = first_snapshots(scenario)[1].bomb, scenario.run(Idle)
    assert (bomb.phase, bomb.site, bomb.fuse) == ("planted", "B", 1.5)
    assert (report.won, report.reason, report.seconds) == (True, "exploded", 1.5)
    assert not scenario.but(goal="eliminate").run(Idle).passed
    assert Scenario(map=RANGE, clock=0.001).run(Idle).reason == "time"


def test_a_run_repeats_and_reports_hooks_marks_and_players():
    class Noting(Able):
        def on_round_start(self, seen):
            self.debug.text("go")

        def on_round_end(self, seen, won):
            self.won = won

    report = Scenario.load("retake").run(Noting, seed=2)
    assert report == Scenario.load("retake").run(Noting, seed=2)
    assert (report.reason, [bot.won for bot in report.bots]) == ("defused", [True, True])
    assert [(tick, seat, read_marks(data)[0].text) for tick, seat, data in report.debug] == [(0, 2, "go"), (0, 3, "go")]
    assert ([each.health for each in report.opponents], sum(each.damage for each in report.players)) == ([0], 60)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("clok = 3", "'clok' is not a known key"),
        ("clock = nan", "'clock' is wrong"),
        ("clock = 116", "'clock' is wrong"),
        ("clock = ", "not valid TOML"),
        ("attackers = []", "'attackers' is wrong"),
        ("attackers = [{at = [1]}]", r"'attackers.0.at' is wrong: give \[x, y\]"),
        ("attackers = [{at = [inf, 1]}]", r"'attackers.0.at' is wrong: give \[x, y\]"),
        ("attackers = [{ammo = 14}]", "a pistol holds 13"),
        ("attackers = [{kit = true}]", "only defenders"),
        ("attackers = [{at = [-5, 3]}]", "attackers.0: -5, 3 is in a wall or off the map"),
        ("defenders = [{}, {at = [1.1, 7]}]", "defenders.1: 1.1, 7 is in a wall"),
        ("defenders = [{at = [5, 7]}, {at = [5.3, 7]}]", "defenders.1: another player stands"),
        ("attackers = [{grenades = ['frag']}]", "'attackers.0.grenades.0' is wrong"),
        ("attackers = [{grenades = ['smoke', 'Smoke']}]", "one of each kind"),
        ("smokes = [{left = 3}]", "smokes.0.at"),
        ("smokes = [{at = 'A', left = 600}]", "'smokes.0.left' is wrong"),
        ("smokes = [{at = [0.5, 3]}]", "smokes.0: 0.5, 3 is in a wall"),
        ("smokes = [" + "{at = 'A'}," * 15 + "]", "smokes.14: seats and smokes may be 16 in all"),
        ("bomb = {carrier = 1}", "counts the attackers from 0"),
        ("bomb = {carrier = 0, at = 'A'}", "not both"),
        ("bomb = {fuse = 3}", "say where"),
        ("bomb = {at = [5, 7], fuse = 3}", "bomb: 5, 7 is in no site"),
        ("bomb = {at = 'A', fuse = 3}\nphase = 'buy'", "no bomb is planted in the buy phase"),
        ("phase = 'buy'\nclock = 6", "lasts 5 s"),
        ("goal = 'plant'\nside = 'defend'", "needs attackers"),
    ],
)
def test_a_bad_file_is_refused_by_cause(tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(f"map = '{RANGE}'\n{text}")
    with pytest.raises(FusewireError, match=cause):
        Scenario.load(tmp_path / "bad.toml").run(Idle)


def test_an_unknown_drill_lists_the_known():
    with pytest.raises(FusewireError, match="give aim_duel, deliver, recover_the_bomb, retake"):
        Scenario.load("duel")


@pytest.mark.parametrize("key", ["scenario", "attackers", "bomb", "clock"])
def test_a_room_cannot_be_asked_for_one(key):
    with pytest.raises(ValidationError, match="Extra inputs"):
        RoomSettings(**{key: "retake"})


@pytest.mark.parametrize(("seconds", "ending"), [(0.5, (32, [0, 0], False)), (9, (64, [0, 1], True))])
def test_a_bot_is_told_the_result_once_even_if_the_run_stops_early(seconds, ending):
    class Learner(DefusalBot):
        def on_start(self):
            self.endings = []

        def act(self, seen):
            assert not self.endings
            return Command()

        def on_match_end(self, result):
            self.endings.append((result.ticks, result.score, result.finished))

    assert Scenario(clock=1).run(Learner, seconds=seconds).bots[0].endings == [ending]
