import json
import math
from itertools import combinations

import msgspec
import pytest

from fusewire.agent_api import Bot, Idle
from fusewire.codec import decode
from fusewire.codec.budget import budget_for
from fusewire.games.bumper import SPEC, Command
from fusewire.games.bumper.bot import PracticeBot
from fusewire.games.bumper.physics import Body
from fusewire.games.bumper.simulation import Bumper
from fusewire.matches.local import LocalMatch
from fusewire.matches.skills import with_skill
from fusewire.protocol import Dice, MatchSettings

STILL, EAST = Command(), Command(move_x=1)


def arena(*balls, tick=0):
    """Each ball is x, y and perhaps vx, vy."""
    bodies = [Body(seat, x, y, 0.0, *velocity) for seat, (x, y, *velocity) in enumerate(balls)]
    return Bumper(seats=len(balls), dice=Dice.seeded(0), tick=tick, bodies=bodies)


def run(game, ticks, *commands):
    for _ in range(ticks):
        if game.placements() is None:
            game.tick += 1
            game.step([*commands, *[STILL] * 4])
    return [event for event, _ in game.emitted]


def speed(body):
    return math.hypot(body.vx, body.vy)


@pytest.mark.parametrize(("stick", "push"), [((1, 0), 16), ((1, -1), 16), ((0.3, 0.4), 8)])
def test_the_stick_is_clamped_to_the_unit_circle(stick, push):
    run(game := arena((0, 0), (0, 6)), 1, Command(move_x=stick[0], move_y=stick[1]))
    assert speed(game.bodies[0]) == pytest.approx(push / 60 * math.exp(-0.3 / 60))


def test_the_stick_reaches_top_speed_and_no_more():
    game, speeds = arena((-8, 0), (0, 6)), []
    for _ in range(90):
        run(game, 1, EAST)
        speeds.append(speed(game.bodies[0]))
    assert 6.95 < speeds[-1] <= max(speeds) <= 7


@pytest.mark.parametrize(("command", "drag"), [(STILL, 1.4), (EAST, 0.3)])
def test_a_ball_over_top_speed_slows_by_its_drag(command, drag):
    run(game := arena((-8, 0, 12, 0), (0, 6)), 60, command)
    assert speed(game.bodies[0]) == pytest.approx(12 * math.exp(-drag))


@pytest.mark.parametrize(("closing", "kick"), [(0.1, 2.2), (6, 6 * math.exp(-1.4 / 60))])
def test_touching_balls_part_with_at_least_the_least_kick(closing, kick):
    (bump,) = run(game := arena((1.701, 0), (0, 0, closing, 0)), 1)
    hit, hitter = game.bodies
    assert (bump.kind, bump.seat, bump.other, bump.kick) == ("bump", 1, 0, pytest.approx(kick))
    assert (hit.vx, hit.x - hitter.x) == (pytest.approx(kick), pytest.approx(1.7))
    assert hit.vx + hitter.vx == pytest.approx(closing * math.exp(-1.4 / 60))
    assert run(arena((1.71, 0), (0, 0)), 1) == []


def test_balls_on_one_spot_come_apart():
    run(game := arena(*[(0, 0)] * 4), 30)
    assert all(math.dist((a.x, a.y), (b.x, b.y)) > 1.69 for a, b in combinations(game.bodies, 2))


@pytest.mark.parametrize(("seconds", "radius"), [(0, 9), (25, 9), (42.5, 7), (60, 5)])
def test_the_platform_shrinks(seconds, radius):
    assert arena((0, 0), (3, 0), tick=int(seconds * 60)).view(0)["arena"].radius == radius


def test_a_pushed_ball_falls_then_splashes_and_its_pusher_is_credited():
    events = run(game := arena((6, 0, 6, 0), (8, 0)), 200)
    assert [(each.kind, each.seat, each.other) for each in events] == [
        ("bump", 0, 1),
        ("fall", 1, 0),
        ("splash", 1, None),
    ]
    assert (game.placements(), game.tallies(0)["knockouts"], game.bodies[1].state) == ([[0], [1]], 1, "out")


def test_survivors_share_first_place_and_the_rest_rank_by_how_long_they_lasted():
    run(game := arena((8, 0), (4.9, 0), (0, 6), (0, -4)), 9999)
    assert (game.tick, game.placements()) == (3600, [[1, 3], [2], [0]])
    run(game := arena((8, 0), (-8, 0)), 9999)
    assert game.placements() == [[0, 1]]


def test_a_winner_who_rolls_off_before_the_last_splash_has_still_won():
    run(game := arena((8.8, 0), (-9.1, 0)), 200, EAST)
    assert ([body.state for body in game.bodies], game.placements()) == (["out", "out"], [[0], [1]])


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_balls_start_evenly_around_a_ring_that_the_seed_turns(seats):
    starts = set()
    for seed in range(3):
        (game := Bumper(seats=seats, dice=Dice.seeded(seed))).start(MatchSettings(seats))
        spots = [(body.x, body.y) for body in game.bodies]
        assert [math.hypot(*spot) for spot in spots] == pytest.approx([4.5] * seats)
        assert min(math.dist(*pair) for pair in combinations(spots, 2)) == pytest.approx(9 * math.sin(math.pi / seats))
        starts.add(spots[0])
    assert len(starts) == 3


class Rammer(Bot):
    def act(self, seen):
        me, rival = seen.balls[seen.seat], seen.balls[seen.seat - 1]
        x, y = (min(max(each, -1), 1) for each in (rival.x - 2 * me.x, rival.y - 2 * me.y))
        return Command(move_x=x, move_y=y)


def test_a_match_is_the_same_on_every_machine():
    """If this changes on purpose, raise behaviour_version."""
    match = LocalMatch([Rammer, Rammer, Rammer, Idle], game="bumper", seed=2**100, step=3)
    assert sum(line["bumps"] for line in match.run().scoreboard) > 20
    assert (SPEC.behaviour_version, match.match.state_hash()[:16]) == (1, "5c41d7112bbc5d44")


def test_a_real_match_has_every_event_in_at_most_100_bytes_where_json_takes_400():
    match = LocalMatch([PracticeBot, Idle, Idle, Idle], game="bumper", step=3)
    sent = []
    while not match.game.finished:
        match.advance()
        sent += match.snapshots
    assert {event.kind for data in sent for event in decode(data).events} == {"bump", "fall", "splash"}
    assert max(map(len, sent)) <= budget_for(SPEC, 4).snapshot_bytes <= 100
    plain = [decode(data) for data in sent if len(data) == 66]
    assert 380 < len(json.dumps(msgspec.to_builtins(plain[len(plain) // 2]), separators=(",", ":"))) < 450


@pytest.mark.parametrize(("better", "worse"), [(1, 0.5), (0.5, 0)])
def test_more_skill_wins_more(better, worse):
    bots = [with_skill(PracticeBot, skill) for skill in (worse, better)]
    scores = [LocalMatch(bots, game="bumper", seats=2, seed=seed).run().score for seed in range(6)]
    assert scores.count([0, 1]) >= 4
