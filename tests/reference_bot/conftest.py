import runpy
from pathlib import Path

import pytest
from msgspec.structs import replace

from fusewire.games.defusal import codes
from fusewire.matches.local import LocalMatch

NASTY = runpy.run_path(str(Path(__file__).with_name("nasty_maps.py")))
# Two halls with a site each, and a long way round between them.
HALLS = """
    ##############################
    #TTT.........#...AAAAAAAAAA..#
    #TTT.........#...AAAAAAAAAA..#
    #............#...AAAAH#HAAA..#
    #............#...AAAAAAAAAA..#
    #................AAAAAAAAAA..#
    #............###########.#####
    #............#...BBB.......DD#
    #............#...BBB.......DD#
    #............#...BBB.......DD#
    ##############################"""


class Scene(LocalMatch):
    """One round, with ways to set it up and watch it."""

    def __init__(self, bots, **settings):
        halls = {} if {"map", "map_text"} & set(settings) else {"map_text": NASTY["toml"](HALLS.split(), 1.0)}
        super().__init__(bots, **{"rounds": 1, **halls, **settings})
        self.state, self.players = self.game.state, self.game.state.players

    def go_live(self):
        self.state.clock = 1
        self.advance()
        return self

    def without_a_fight(self):
        """Attackers see no enemy, so they cannot win except by finding a site."""
        for bot in self.bots[: len(self.bots) // 2]:
            bot.act = lambda seen, act=bot.act: act(replace(seen, bodies=[b for b in seen.bodies if not b.team]))
        return self

    def put(self, seat, x, y):
        self.players[seat].x, self.players[seat].y = round(x * 100), round(y * 100)

    def lay_bomb(self, phase, x, y):
        bomb = self.state.bomb
        bomb.phase, bomb.carrier, bomb.x, bomb.y, bomb.z = phase, -1, round(x * 100), round(y * 100), 0

    def until(self, happened, seconds):
        """Whether it happens in time."""
        end = self.game.tick + seconds * 64
        while not (happened() or self.game.finished or self.game.tick >= end):
            self.advance()
        return bool(happened())

    def wait(self, seconds):
        self.until(lambda: False, seconds)

    def plants(self, seconds=115):
        return self.until(lambda: self.state.bomb.phase == codes.PLANTED, seconds)


@pytest.fixture
def scene():
    return Scene


@pytest.fixture(scope="session")
def nasty():
    return NASTY["nasty_maps"](seed=3)
