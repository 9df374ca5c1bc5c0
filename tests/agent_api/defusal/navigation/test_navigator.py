import math
import runpy
from itertools import pairwise

import numpy as np
import pytest

from fusewire.agent_api import Bot
from fusewire.agent_api.defusal import Navigator, Point
from fusewire.agent_api.defusal.navigation.grid import FLOOR, OPEN, NavGrid
from fusewire.matches.local import LocalMatch
from fusewire.protocol.defusal import Command
from support import ROOT

NASTY = runpy.run_path(str(ROOT / "tests/reference_bot/nasty_maps.py"))
both_ways = pytest.mark.parametrize("layout", [True, False], ids=["plan", "no_plan"])
both_cells = pytest.mark.parametrize("cell", [1.0, 0.5])
CORRIDOR = """
    ########################
    #TT..############..AA.D#
    #TT...................D#
    #....############..BB.D#
    ########################"""


class Walker(Bot):
    goal = None  # stands where it is, but makes way

    def on_start(self):
        self.navigator, self.trail = Navigator(self.briefing.floor_plan), []

    def act(self, seen):
        self.seen = seen
        self.trail.append(Point(seen.me.x, seen.me.y))
        east, north = self.navigator.steer(seen, self.goal or seen.me)
        return Command(move_x=east, move_y=north, jump=self.navigator.jump)


def start(rows, cell=1.0, seats=2, **settings):
    text = NASTY["toml"](rows.split() if isinstance(rows, str) else rows, cell)
    match = LocalMatch([Walker, Walker], map_text=text, seats=seats, **settings)
    match.game.state.clock = 1
    match.advance()
    return match


def put(match, seat, x, y):
    match.game.state.players[seat].x, match.game.state.players[seat].y = round(x * 100), round(y * 100)
    match.advance()  # past the snapshot that was already on its way


def walk(match, goals, seconds=20):
    """The seconds until every seat given a goal has arrived."""
    began = match.game.tick
    for seat, goal in goals.items():
        match.bots[seat].goal, match.bots[seat].trail = goal, []
    match.advance()
    while not all(match.bots[seat].navigator.arrived for seat in goals):
        assert match.game.tick < began + seconds * 64, [bot.trail[-1] for bot in match.bots]
        match.advance()
    return (match.game.tick - began) / 64


def site(match, index=0):
    return match.bots[0].seen.sites[index]


@both_ways
@pytest.mark.parametrize("step", [1, 4, 16])
@pytest.mark.parametrize("name", ["closet", "stairs", "drops", "hollow_sites"])
def test_it_ends_inside_each_site(name, step, layout):
    match = start(NASTY["DRAWN"][name], step=step, layout=layout)
    for index in (0, 1):
        walk(match, {0: site(match, index)}, 30)
        assert site(match, index).contains(match.bots[0].seen.me)


@both_ways
def test_it_crosses_open_ground_in_a_straight_line(layout):
    match = start(NASTY["yard"](40), layout=layout)
    walk(match, {0: Point(30.3, 24.6)})
    trail = match.bots[0].trail
    assert math.dist(trail[-1], (30.3, 24.6)) < 0.25
    assert sum(math.dist(*move) for move in pairwise(trail)) < 1.04 * math.dist(trail[0], trail[-1])


@both_ways
@pytest.mark.parametrize(("goal", "nearest"), [((10.5, 3.5), (10.5, 2.5)), ((-40, 2.5), (1.5, 2.5))])
def test_it_stops_as_near_as_it_can_to_a_goal_that_cannot_be_stood_on(goal, nearest, layout):
    match = start(CORRIDOR, layout=layout)
    walk(match, {0: Point(*goal)}, 60)
    assert math.dist(match.bots[0].trail[-1], nearest) < 1.2


def test_with_the_plan_it_walks_round_a_pit():
    match = start("############ #T...___.AD# #....___.B.# #..........# ############")
    walk(match, {0: site(match)})
    assert site(match).contains(match.bots[0].seen.me)


def test_it_remembers_dead_ends_from_round_to_round():
    match = start(NASTY["comb"](6, 12), layout=False, step=8)
    exploring = walk(match, {0: site(match)}, 60)
    match.game.state.clock = 1
    while (match.bots[0].seen.match.round, match.bots[0].seen.match.phase) != (2, "live"):
        match.advance()
    assert walk(match, {0: site(match)}) < exploring * 0.7


@both_cells
def test_all_that_it_learns_is_true(cell):
    match = start(NASTY["DRAWN"]["drops"], cell, layout=False)
    walk(match, {0: site(match, 1)})
    learnt, truth = match.bots[0].navigator._walker.grid, NavGrid.from_plan(match.game.setup().floor_plan)
    floors, barred = learnt.flat_ground == FLOOR, learnt.flat_steps != OPEN
    assert min(floors.sum(), barred.sum()) > 50
    assert np.all(truth.flat_ground[floors] == FLOOR)
    assert np.all(truth.flat_steps[barred] != OPEN)


@both_ways
@both_cells
@pytest.mark.parametrize("step", [4, 16])
def test_teammates_who_meet_in_a_one_cell_corridor_both_get_through(cell, step, layout):
    match = start(CORRIDOR, cell, seats=4, step=step, layout=layout)
    put(match, 0, 6.5 * cell, 2.5 * cell)
    put(match, 1, 15.5 * cell, 2.5 * cell)
    assert walk(match, {0: site(match), 1: Point(1.5 * cell, 1.5 * cell)}) < 12


@both_cells
def test_a_teammate_standing_in_a_door_makes_way(cell):
    match = start(CORRIDOR, cell, seats=4)
    put(match, 0, 16.5 * cell, 2.5 * cell)
    assert walk(match, {1: site(match)}) < 10


@both_ways
def test_it_takes_another_door_when_an_unseen_enemy_fills_the_nearest(layout):
    match = start(
        "############ #T..#....AD# #........BD# #...#......# #...#......# #..........# ############", layout=layout
    )
    put(match, 1, 4.5, 4.5)
    match.bots[1].act = lambda seen: Command()
    for intent in (match.game.state.players[0].newest, *match.game.state.players[0].delayed):
        intent.yaw = 18_000
    assert walk(match, {0: site(match)}) < 10


def test_distance_follows_the_way_and_not_the_crow():
    match = start(NASTY["serpentine"](20, 3, 1))
    bot = match.bots[0]
    put(match, 0, 1.5, 5.5)
    match.advance()
    assert bot.navigator.distance(bot.seen, Point(1.5, 3.5)) == pytest.approx(36)
    assert match.bots[1].navigator.distance(match.bots[1].seen, match.bots[1].seen.bomb) == math.inf
