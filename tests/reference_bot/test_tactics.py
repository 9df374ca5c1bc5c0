"""These test its grenades, its footwork and its styles, on Kiln. Site A is west and B east; attackers start south."""

import math

import pytest

from fusewire.agent_api import Bot
from fusewire.agent_api.defusal import DefusalBot, Point
from fusewire.games.bumper import SPEC as BUMPER
from fusewire.games.defusal import SPEC
from fusewire.matches.entrants import find_entrant
from fusewire.matches.runner import resolve_bot
from fusewire.matches.scenarios import Player, Scenario
from fusewire.matches.skills import STYLES, with_skill
from fusewire.protocol import FusewireError
from fusewire.protocol.defusal import Command
from fusewire.reference_bot import ReferenceBot, profiles
from fusewire.reference_bot.perception import Topic, bearing, turn

A = (11, 58)
FAR_OFF = [Player(at=(40, 81))]


class Logged(ReferenceBot):
    """It attacks site A, and keeps each snapshot and purpose."""

    def on_start(self):
        super().on_start()
        self.log, self.purposes = [], set()
        self.random.choice = lambda options: options[0]

    def act(self, seen):
        self.log.append(seen)
        command = super().act(seen)
        self.purposes.add(self.purpose)
        return command

    @property
    def blindest(self):
        return max(seen.status.blind for seen in self.log)


class Watcher(Bot):
    blindest = 0

    def act(self, seen):
        self.blindest = max(self.blindest, seen.status.blind)
        return Command()


def played(scenario, bot, opponent, seconds, seed=0):
    match = scenario.start(bot, opponent, seed=seed)
    while match.game.tick < seconds * 64 and not match.game.finished:
        match.advance()
    return match


def test_it_flashes_a_site_before_going_in_and_its_team_keeps_its_sight():
    team = [Player(at=(5 + n, 38), grenades=["flash"]) for n in range(2)]
    entry = Scenario(attackers=team, defenders=[Player(at=(13, 62), yaw=240)], clock=30)
    blinded = 0
    for seed in range(4):
        *attackers, defender = played(entry, Logged, Watcher, 6, seed).bots[:3]
        assert [bot.blindest for bot in attackers] == [0, 0]
        blinded += defender.blindest > 1.5
    assert blinded >= 3


def test_once_on_a_site_it_smokes_the_defenders_way_in():
    team = [Player(at=(42, 4)), Player(at=(44, 4), grenades=["smoke"]), Player(at=(40, 4), grenades=["smoke"])]
    report = Scenario(attackers=team, defenders=FAR_OFF, step=8).run(Logged, seconds=24)
    [smoke, *_] = report.bots[0].log[-1].smokes
    assert 5 < math.dist((smoke.x, smoke.y), A) < 22
    assert smoke.y > A[1]


def test_it_stands_and_waits_for_a_runner_whom_it_hears():
    class Pacer(Bot):
        def act(self, seen):
            return Command(move_y=1 if seen.tick // 48 % 2 else -1)

    walled_off = Scenario(attackers=[Player(at=(28, 43))], defenders=[Player(at=(36, 44))])
    heard, unheard = (walled_off.run(Logged, each, seconds=2).bots[0].log[-1].me for each in (Pacer, Watcher))
    assert (heard.vx, heard.vy) == (0, 0) != (unheard.vx, unheard.vy)


@pytest.mark.parametrize(("style", "leaves"), [("rush", True), ("balanced", False)])
def test_a_lone_defender_falls_back_from_a_crowd_if_that_is_its_style(style, leaves):
    class Warned(Logged):
        def act(self, seen):
            if seen.seat == 4 and seen.tick == 64:
                self.say(Topic.ENEMIES, Point(5, 41))
            return super().act(seen)

    Warned.style = style
    alone = Scenario(side="defend", defenders=[Player(at="A"), Player(at="B"), Player(at=(70, 57))])
    me = alone.run(Warned, seconds=5).bots[0].log[-1].me
    assert (math.dist((me.x, me.y), A) > 11) == leaves


def test_two_defenders_of_a_site_mostly_stand_in_a_crossfire():
    holding, crossfires = Scenario(side="defend", defenders=[Player()] * 4, step=8), 0
    for seed in range(4):
        one, _, other, _ = (bot.log[-1].me for bot in holding.run(Logged, seed=seed, seconds=14).bots)
        crossfires += any(turn(bearing(door, one), bearing(door, other)) > 25 for door in (Point(5, 48), Point(21, 50)))
    assert crossfires >= 3


def test_it_shoots_a_defuser_who_hides_in_smoke():
    class Hider(DefusalBot):
        def act(self, seen):
            return Command(use=True)

    hidden = Scenario(
        bomb={"at": (11.5, 58.5), "fuse": 30},
        smokes=[{"at": (11.5, 58.5)}],
        attackers=[Player(at=(21, 58.5), yaw=180, weapon="rifle")],
        defenders=[Player(at=(11.5, 59.2), kit=True)],
    )
    report = hidden.run(Logged, Hider, seconds=5)
    assert report.passed
    assert any(seen.me.rifle_ammo < 30 and not seen.enemies for seen in report.bots[0].log[:16])


def test_a_rush_is_on_the_site_long_before_a_hold_leaves_its_approach():
    attack = Scenario(attackers=[Player()] * 3, defenders=FAR_OFF, step=8)
    rush, hold = (attack.run(with_skill(Logged, style), seconds=20) for style in ("rush", "hold"))
    assert (rush.planted, hold.planted) == (True, False)
    assert "lurk" in hold.bots[0].purposes


@pytest.mark.parametrize("style", STYLES)
def test_a_style_is_named_as_a_skill_is(style):
    assert style in profiles.STYLES
    [source] = (word for word in find_entrant(f"Reference:{style.upper()}", SPEC).command if "@" in word)
    assert (resolve_bot(source).style, resolve_bot(source).skill) == (style, 1)
    assert Scenario(opponent=f"reference:{style}").start(Watcher).bots[-1].style == style
    with pytest.raises(FusewireError, match=f"has no style '{style}'"):
        find_entrant(f"reference:{style}", BUMPER)


def test_an_unknown_style_is_refused():
    with pytest.raises(FusewireError, match="or one of the styles rush and hold"):
        find_entrant("reference:camp", SPEC)
    with pytest.raises(ValueError, match="balanced, rush, hold, not 'camp'"):
        Scenario().start(type("Camper", (ReferenceBot,), {"style": "camp"}))
