import math
import random
import re

import pytest

from fusewire.agent_api import Idle
from fusewire.agent_api.defusal import DefusalBot, Point, throwing
from fusewire.codec import decode
from fusewire.games.defusal import codes
from fusewire.games.defusal.grenades import place_of
from fusewire.matches.local import LocalMatch
from fusewire.matches.scenarios import Player, Scenario, Smoke
from fusewire.protocol.declare import code
from fusewire.protocol.defusal import Command, GrenadeKind, tuning
from support import ROOT

# Its hall runs from x = 1 to 29, between y = 5 and 9. There is cover at (9, 12.5), and a sealed cell at (14.5, 11.5).
RANGE = Scenario.load("aim_duel").but(opponent="idle", goal="win", clock=30, defenders=[Player(at=(14.5, 11.5))])
NEAR = throwing.TOLERANCE / 100


def holding(at, yaw=0, **changes):
    return RANGE.but(attackers=[Player(at=at, yaw=yaw, grenades=["smoke", "flash"])], **changes)


def thrown(scenario, place, kind, run_up=0):
    """Return where the server let the grenade off, or None if the bot gave up, and each of `throw_at`'s answers."""
    answers = []

    class Throwing(DefusalBot):
        def act(self, seen):
            if seen.tick < run_up:
                return Command(move_x=1)
            answers.append(self.throw_at(seen, Point(*place), kind))
            return answers[-1] or Command()

    match = scenario.start(Throwing)
    state = match.game.state
    while not answers or answers[-1] or state.flying:
        match.advance()
        assert not match.game.finished
    grenade = state.players[0].grenades[code(GrenadeKind(kind))]
    return None if grenade.held else [each / 100 for each in place_of(grenade)[:2]], answers


@pytest.mark.parametrize("kind", ["smoke", "flash"])
@pytest.mark.parametrize("settings", [{"step": 1}, {"step": 16}, {"motor": False}, {"layout": False}], ids=str)
def test_a_grenade_goes_off_at_any_place_in_the_open(kind, settings):
    draw = random.Random(f"{kind} {settings}")
    for _ in range(4):
        place = draw.uniform(2, 22 if kind == "smoke" else 15), draw.uniform(5.6, 8.4)
        scenario = holding((4, 7), draw.uniform(0, 360), **settings)
        landed, _ = thrown(scenario, place, kind, run_up=draw.choice((0, 16)))
        assert math.dist(landed, place) <= NEAR


@pytest.mark.parametrize(("at", "place"), [((6.5, 11.5), (11, 13.5)), ((12, 6), (5.5, 11))], ids=["cover", "corner"])
def test_a_smoke_goes_over_cover_and_round_a_corner(at, place):
    assert math.dist(thrown(holding(at), place, "smoke")[0], place) <= NEAR


@pytest.mark.parametrize("layout", [True, False])
@pytest.mark.parametrize("place", [(14.5, 11.5), (14, 10), (-3, 7), (300, 7)], ids=["sealed", "wall", "off", "far"])
def test_a_place_out_of_reach_gives_none_at_once(place, layout):
    assert thrown(holding((4, 7), layout=layout), place, "smoke") == (None, [None])


def test_there_is_no_throw_without_the_grenade_or_of_an_unknown_kind():
    assert thrown(RANGE.but(attackers=[Player(at=(4, 7), grenades=["smoke"])]), (10, 7), "flash")[1] == [None]
    with pytest.raises(ValueError, match="'frag' is not a valid GrenadeKind"):
        thrown(holding((4, 7)), (10, 7), "frag")


def test_a_decision_flies_a_bounded_number_of_ticks_however_many_places_it_asks_about(monkeypatch):
    class Greedy(DefusalBot):
        def act(self, seen):
            flown.append(0)
            for x in range(10, 26, 2):
                self.throw_at(seen, Point(x, 7), "smoke")
            return Command()

    def counted(*arguments, fly=throwing.fly):
        flown[-1] += 1
        return fly(*arguments)

    flown, match = [], holding((4, 7), 180, step=1).start(Greedy)
    monkeypatch.setattr(throwing, "fly", counted)
    for _ in range(64):
        match.advance()
    assert throwing.WORK_A_TICK <= max(flown) <= throwing.WORK_A_TICK + tuning.SMOKE_FUSE_TICKS
    assert flown[-1] == 0


@pytest.mark.parametrize(("layout", "clear"), [(True, True), (False, None)])
def test_sight_remembers_a_smoke_until_it_clears(layout, clear):
    class Turning(DefusalBot):
        def act(self, seen):
            shot = self.line_of_sight(seen.me, Point(25, 7), through_smoke=True)
            answers[seen.tick] = len(seen.smokes), self.line_of_sight(seen.me, Point(25, 7)), shot
            return Command(yaw=180)

    answers = {}
    holding((4, 7), layout=layout, smokes=[Smoke(at=(15, 7), left=2)]).run(Turning, seconds=3)
    assert [answers[tick] for tick in (0, 124, 128)] == [(1, False, clear), (0, False, clear), (0, clear, clear)]


def test_a_blind_bot_remembers_its_enemy_and_walks_on():
    class Dazzled(DefusalBot):
        def act(self, seen):
            heard.update(sound.kind for sound in seen.sounds)
            if seen.status.blind:
                blind.append((seen.enemies, self.last_known[1].x, seen.me.x))
                return self.go_to(seen, self.last_known[1])
            return self.throw_at(seen, Point(8, 7), "flash") or Command(yaw=0, pitch=0)

    blind, heard = [], set()
    holding((4, 7), defenders=[Player(at=(25, 7))]).run(Dazzled, seconds=4)
    assert {(len(enemies), x) for enemies, x, _ in blind} == {(0, 25)}
    assert blind[-1][2] > 8
    assert "flash" in heard


def test_the_pages_example_buys_a_smoke_and_lands_it_on_the_site():
    code_blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/helpers.md").read_text(), re.DOTALL)
    exec(code_blocks[0] + code_blocks[1], names := {})
    match = LocalMatch([names["Smoker"], Idle], seats=2, rounds=1, step=8)
    while not match.game.state.smoking and match.game.state.phase != codes.FINISHED:
        match.advance()
    match.advance()
    seen = decode(match.snapshots[0])
    assert math.dist((seen.smokes[0].x, seen.smokes[0].y), (seen.sites[0].x, seen.sites[0].y)) <= NEAR + 0.1
