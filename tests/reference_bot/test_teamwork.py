"""What seats do together, on Kiln. Site A is west and B east; attackers start south."""

import math
from itertools import combinations

import pytest

from fusewire.agent_api import Bot
from fusewire.agent_api.defusal import DefusalBot, Point
from fusewire.matches.scenarios import Bomb, Player, Scenario
from fusewire.protocol.defusal import Command
from fusewire.reference_bot import ReferenceBot
from fusewire.reference_bot.perception import Topic

A, B = (11, 58), (72, 57)
CORRIDORS = {"alley": (5, 41), "catwalk": (21, 46), "link": (59, 55), "connector": (61.5, 47), "tunnel": (80, 42)}
OUT_OF_THE_WAY = [Player(at=(40 + n, 81)) for n in range(5)]  # a defender's spawn
both_ways = pytest.mark.parametrize("layout", [True, False], ids=["plan", "no_plan"])


class Logged(ReferenceBot):
    def on_start(self):
        super().on_start()
        self.log = []

    def act(self, seen):
        self.log.append(seen)
        return super().act(seen)

    @property
    def me(self):
        return self.log[-1].me

    def metres_to(self, place):
        return math.dist((self.me.x, self.me.y), place)

    def first_near(self, place, metres):
        """The second at which it first came so near, or infinity."""
        near = (seen.tick / 64 for seen in self.log if math.dist((seen.me.x, seen.me.y), place) < metres)
        return next(near, math.inf)

    def corridor(self):
        return next(name for name, place in CORRIDORS.items() if self.first_near(place, 4) < math.inf)


def with_voice(seat, *calls):
    """One seat stands still, and says (second, topic, place) in place of playing."""

    class Voiced(Logged):
        def act(self, seen):
            if seen.seat != seat:
                return super().act(seen)
            for second, topic, place in calls:
                if seen.tick == second * 64:
                    self.say(topic, Point(*place))
            return Command()

    return Voiced


def test_attacks_use_both_sites_and_several_routes_with_flankers_apart_from_the_carrier():
    attack, used = Scenario(attackers=[Player()] * 3, defenders=OUT_OF_THE_WAY[:1], phase="buy", clock=2, step=8), set()
    for seed in range(6):
        carrier, entry, flank = attack.run(Logged, seed=seed, seconds=17).bots
        assert carrier.corridor() == entry.corridor() != flank.corridor()
        site = A if carrier.corridor() in ("alley", "catwalk") else B
        assert flank.metres_to(site) < 16
        used.add(carrier.corridor())
    assert len(used) >= 3
    assert {"catwalk", "alley"} & used
    assert used - {"catwalk", "alley"}


def test_attackers_gather_and_the_entry_goes_in_before_the_bomb():
    class ForA(Logged):
        def on_round_start(self, seen):
            self.random.choice = lambda options: options[0]  # site A, by the catwalk
            super().on_round_start(seen)

    ahead = Scenario(attackers=[Player(at=(42, 26)), Player(at=(42, 4))], defenders=OUT_OF_THE_WAY[:1])
    carrier, entry = ahead.run(ForA, seconds=16).bots
    assert carrier.first_near((29.5, 42.5), 4) < 5
    assert entry.first_near(A, 12) < carrier.first_near(A, 12) < math.inf


def test_the_nearest_fetch_a_dropped_bomb_and_the_rest_carry_on():
    team = [Player(at=at) for at in ((20, 12), (44, 4), (42, 30), (46, 4))]
    match = Scenario(attackers=team, defenders=OUT_OF_THE_WAY[:1]).start(Logged)
    for _ in range(24):
        match.advance()
    match.game.state.players[0].health, bomb = 0, match.game.state.bomb
    bomb.phase, bomb.carrier, bomb.x, bomb.y = 1, -1, 6_000, 400
    for _ in range(3):
        match.advance()
    assert [bot.purpose for bot in match.bots[1:4]] == ["fetch", "approach", "fetch"]


def test_with_no_floor_plan_attackers_fan_out():
    unknown = Scenario(layout=False, attackers=[Player()] * 5, step=8)
    places = [(each.x, each.y) for each in unknown.run(ReferenceBot, seconds=7).players]
    assert max(math.dist(*pair) for pair in combinations(places, 2)) > 30


@both_ways
def test_defenders_cover_both_sites(layout):
    holding = Scenario(side="defend", layout=layout, defenders=[Player()] * 4, step=8)
    bots = holding.run(Logged, seconds=22).bots
    assert [sum(bot.metres_to(site) < 12 for bot in bots) for site in (A, B)] == [2, 2]


def test_two_on_a_site_hold_still_with_each_attackers_door_in_their_sights():
    anchor, _, partner, _ = Scenario(side="defend", defenders=[Player()] * 4, step=8).run(Logged, seconds=16).bots
    for bot, door in ((anchor, (5, 48)), (partner, (21, 50))):
        assert len({(seen.me.x, seen.me.y, seen.motor.newest_yaw) for seen in bot.log[-16:]}) == 1
        to_door = math.degrees(math.atan2(door[1] - bot.me.y, door[0] - bot.me.x))
        assert abs((to_door - bot.me.yaw + 180) % 360 - 180) < 25


def test_a_holder_turns_to_the_route_on_which_it_hears_an_enemy():
    class SkyShooter(Bot):
        def act(self, seen):
            return Command(fire=seen.tick > 12 * 64, pitch=80)

    behind = Scenario(side="defend", attackers=[Player(at=(13, 72.5))], defenders=[Player(), Player()], step=8)
    anchor, _ = behind.run(Logged, SkyShooter, seconds=13.5).bots
    before = next(seen.me for seen in anchor.log if seen.tick == 12 * 64)
    assert math.sin(math.radians(before.yaw)) < 0 < math.sin(math.radians(anchor.me.yaw))


@pytest.mark.parametrize(("topic", "leaving"), [(None, []), (Topic.ENEMY, [2]), (Topic.ENEMIES, [0, 2])])
def test_one_enemy_at_the_other_site_draws_the_rotator_and_several_the_anchor_too(topic, leaving):
    posted = Scenario(side="defend", defenders=[Player(at="A"), Player(at="B"), Player(at="A"), Player(at="B")])
    calls = [] if topic is None else [(1, topic, (80, 42))]
    bots = posted.run(with_voice(5, *calls), seconds=6).bots
    assert [seat for seat in (0, 2) if bots[seat].metres_to(A) > 15] == leaving


def test_it_calls_out_whom_it_sees():
    class Listener(Logged):
        def on_call(self, seen, call):
            self.heard = call

    facing = Scenario(
        side="defend",
        attackers=[Player(at=(9, 52)), Player(at=(13, 52)), Player(at=(14, 52))],
        defenders=[Player(at=(10, 58), yaw=270), Player(at="B")],
    )
    assert facing.run(Listener, seconds=0.2).bots[1].heard[1:] == (Topic.ENEMIES, (9, 52))


def test_a_defender_who_sees_the_bomb_tells_one_who_cannot_where_it_is():
    planted = Scenario(side="defend", bomb=Bomb(at=(6.5, 58.5), fuse=40))
    near_and_far = [Player(at=(11, 58.5), yaw=180), Player(at=(42, 79))]
    _, far = planted.but(defenders=near_and_far).run(Logged, seconds=0.5).bots
    assert far.tactics.order(far.log[-1]).goal == (6.5, 58.5)


def test_defenders_wait_for_each_other_to_retake_unless_the_fuse_is_short():
    apart = Scenario(side="defend", defenders=[Player(at=(26, 74), kit=True), Player(at=(55, 77))])
    patient, hurried = (
        apart.but(bomb=Bomb(at="A", fuse=fuse)).run(Logged, seconds=8).bots[0].first_near(A, 10) for fuse in (40, 18)
    )
    assert hurried + 2 < patient < math.inf


@pytest.mark.parametrize(("falls", "trades"), [(True, True), (False, False)])
def test_it_leaves_its_post_to_trade_a_teammate(falls, trades):
    class Killer(DefusalBot):
        def act(self, seen):
            victims = [enemy for enemy in seen.enemies if enemy.seat == 3 and falls]
            return self.shoot_at(seen, victims[0]) if victims else Command()

    corner = Scenario(
        side="defend",
        goal="eliminate",
        attackers=[Player(at=(4.5, 40), yaw=90, weapon="rifle")],
        defenders=[Player(at=(11, 52), yaw=90, weapon="rifle"), Player(at=(4.5, 51), yaw=270, health=1)],
    )
    assert corner.run(with_voice(3), Killer, seconds=3).passed == trades


@both_ways
def test_attackers_guard_the_bomb_from_posts_round_it(layout):
    team = [Player(at=(9 + n, 57)) for n in range(3)]
    planted = Scenario(bomb=Bomb(at=(11.5, 58.5), fuse=40), attackers=team, defenders=OUT_OF_THE_WAY[:1], layout=layout)
    assert all(1.5 < bot.metres_to((11.5, 58.5)) < 10 and not bot.me.vx for bot in planted.run(Logged, seconds=6).bots)


def test_it_waits_beside_a_planter_who_fills_the_way():
    class Planter(Logged):
        def act(self, seen):
            return Command(use=True) if seen.me.has_bomb else super().act(seen)

    team = [Player(at=(11.5, 57.5)), Player(at=(11, 57.5))]
    _, escort = Scenario(attackers=team, defenders=OUT_OF_THE_WAY[:1]).run(Planter, seconds=2.5).bots
    assert escort.metres_to((11.5, 57.5)) < 1.5


@pytest.mark.parametrize(
    ("moneys", "bought"),
    [
        ((800, 800, 800), (0, 0, 1)),
        ((2_700, 2_700, 800), (1, 0, 0)),
        ((3_700, 2_700, 800), (1, 100, 0)),
        ((4_300, 2_700, 800), (1, 100, 1)),
        ((4_100, 2_000, 2_000), (0, 0, 0)),  # the team is poor, so it saves with them
        ((7_200, 2_000, 2_000), (1, 100, 1)),  # unless it can afford this round and the next
    ],
)
def test_it_buys_or_saves_with_its_team(moneys, bought):
    buying = Scenario(side="defend", phase="buy", defenders=[Player(money=money) for money in moneys])
    me = buying.run(Logged, seconds=1.5).bots[0].me
    assert (me.has_rifle, me.armour, me.has_kit) == bought
