"""Matches played by a small seeded script, in integers only. It reads nothing but each seat's own view.

The determinism pins depend on every line here. It is compiled, so that a million ticks take seconds.
"""

import numpy as np
from scenes import ARRAYS, drawn

from fusewire.games.defusal import codes
from fusewire.games.defusal.game import Defusal
from fusewire.jit import kernel, rule
from fusewire.protocol import MatchSettings
from fusewire.protocol.defusal import SCHEMA
from fusewire.protocol.defusal.geometry import limit, sector
from fusewire.protocol.game import SPECTATOR
from fusewire.protocol.integers import root
from fusewire.protocol.rows import NONE, idle_commands

COURT = drawn(
    "TT....#.....AAA...",
    "TT....#..c..AAA.H.",
    "TT..........AAA...",
    "TT..123m..........",
    "......#...##....DD",
    "..k...#...#.....DD",
    "....c.....#.BBB.DD",
    "._..........BBB.DD",
)
WARREN = drawn(
    "TTTT....#.......123321......#.....",
    "TTTT....#.......123321......#..H..",
    "TTTT........cc..............#.....",
    "TTTT....#...cc....AAAAA...........",
    "........#.........AAAAA.....#.DDDD",
    "###.#####...m.....AAAAA.....#.DDDD",
    "........#...m...............#.DDDD",
    "..kk............###.###.....#.DDDD",
    "..kk....1.......#BBBBB#...........",
    "........2...__...BBBBB....c...#...",
    "........3...__..#BBBBB#.......#...",
    cell=0.5,
    B=0.3,
)

ROAM, FIGHT, FLAIL = range(3)  # move about; play the round, noisily; press everything at random
# What each round of a fight is about, in turn, so that every ending comes up.
BRAWL, TRUCE, RETAKE, NO_DEFUSE, NO_PLANT = range(5)
_ROUNDS = (BRAWL, TRUCE, RETAKE, BRAWL, NO_DEFUSE, BRAWL, RETAKE, BRAWL, BRAWL, NO_PLANT, BRAWL)
_DICE, _EAST, _NORTH, _UNTIL = range(4)
_SLOW_SEAT, _SLOW_TICKS = 1, 1 << 14  # this seat acknowledges so seldom that it loses events


@rule
def _roll(mind, sides):
    mind[_DICE] = mind[_DICE] * 48_271 % 2_147_483_647
    return mind[_DICE] % sides


@rule
def _fidget(mind, tick, command):
    if tick >= mind[_UNTIL] or _roll(mind, 40) == 0:
        mind[_EAST], mind[_NORTH], mind[_UNTIL] = _roll(mind, 201) - 100, _roll(mind, 201) - 100, tick + 100
    command.move_x, command.move_y = mind[_EAST], mind[_NORTH]
    command.walk, command.crouch, command.jump = _roll(mind, 9) == 0, _roll(mind, 9) == 0, _roll(mind, 12) == 0
    command.yaw = _roll(mind, 36_000) if _roll(mind, 6) == 0 else NONE
    command.pitch = _roll(mind, 3_001) - 1_500 if _roll(mind, 6) == 0 else NONE


@rule
def _fumble(mind, rarity, command):
    command.buy_rifle, command.buy_armour, command.buy_kit = (
        _roll(mind, 9) == 0,
        _roll(mind, 40) == 0,
        _roll(mind, 40) == 0,
    )
    command.reload, command.drop = _roll(mind, rarity) == 0, _roll(mind, rarity) == 0
    command.weapon = _roll(mind, 3) if _roll(mind, rarity) == 0 else NONE
    command.radio = _roll(mind, 1 << 31) if _roll(mind, 20) == 0 else NONE
    # These take no roll of their own, which would change what the first behaviour's corpus does.
    command.buy_smoke, command.buy_flash = mind[_DICE] % 97 == 0, mind[_DICE] % 89 == 0
    command.throw = mind[_DICE] % 2 if mind[_DICE] % 41 == 0 else NONE


@rule
def _pursue(mind, seen, plan, command):
    me, bomb = seen.me, seen.bomb
    site = seen.sites[int(seen.match["round"]) % 2 if bomb.site == NONE else int(bomb.site)]
    x, y = (int(site.min_x) + int(site.max_x)) * 5, (int(site.min_y) + int(site.max_y)) * 5
    if bomb.x != NONE and bomb.phase != codes.CARRIED and (me.attacking != 0) == (bomb.site == NONE):
        x, y = int(bomb.x), int(bomb.y)
    if (int(seen.tick) // 64 + int(seen.seat)) % 3:  # one second in three it wanders, which gets it round walls
        east, north = limit(x - int(me.x), y - int(me.y), 100)
        command.move_x, command.move_y = east, north
    command.use = me.can_use != 0 and plan != (NO_PLANT if me.attacking else NO_DEFUSE) and _roll(mind, 400) > 0


@rule
def _attack(mind, seen, command):
    me = seen.me
    for index in range(seen.bodies_count):
        body = seen.bodies[index]
        if body.team != me.team:
            dx, dy = int(body.x) - int(me.x), int(body.y) - int(me.y)
            dz = int(body.z) + 40 + _roll(mind, 130) - int(me.z) - int(me.eye)
            command.yaw = sector(dx, dy, 3_600) * 10
            command.pitch = (sector(root(dx * dx + dy * dy), dz, 3_600) * 10 + 18_000) % 36_000 - 18_000
            command.fire = 1
            return


@kernel
def decide(rows, minds, style, commands):
    for seat in range(len(commands)):
        seen, mind, command = rows[seat], minds[seat], commands[seat]
        _fidget(mind, int(seen.tick), command)
        command.fire = 0
        if style == FLAIL:
            _fumble(mind, 12, command)
            command.fire, command.use = _roll(mind, 2), _roll(mind, 4) == 0
            command.pitch = max(-9_000, min(_roll(mind, 24_000) - 12_000, 9_000))
        elif style == FIGHT:
            plan = _ROUNDS[(int(seen.match["round"]) - 1) % len(_ROUNDS)]
            _fumble(mind, 150, command)
            _pursue(mind, seen, plan, command)
            if plan == BRAWL or (plan == RETAKE and seen.bomb.site != NONE):
                _attack(mind, seen, command)


class Scripted:
    """`rows` holds the latest view of each seat, then the spectators'."""

    def __init__(self, ground, seats, seed, style, rounds=None, behaviour=None):
        motor_seats = frozenset(seat for seat in range(seats) if (seat + seed) % 3)
        self.settings = MatchSettings(seats, ground, rounds, motor_seats, behaviour)
        self.game, self.style = Defusal(self.settings, seed), style
        self.viewers = np.array([*range(seats), SPECTATOR], np.int64)
        self.sent = self.game.marks(self.viewers)
        self.acknowledged = self.sent.copy()
        self.rows = np.zeros(seats + 1, ARRAYS.snapshot_dtype)
        self.commands = idle_commands(SCHEMA, seats)
        self._minds = np.array([[1 + seed * 7_919 + seat * 104_729, 0, 0, 0] for seat in range(seats)], np.int64)
        self._decisions = 0

    def advance(self):
        """Look, decide, and step by 1 to 16 ticks in turn."""
        self.game.view(self.viewers, self.sent, self.acknowledged, self.rows)
        self.acknowledged[:_SLOW_SEAT] = self.sent[:_SLOW_SEAT]
        prompt = _SLOW_SEAT + (self.game.tick % _SLOW_TICKS < _SLOW_TICKS - 512)
        self.acknowledged[prompt:] = self.sent[prompt:]
        decide(self.rows, self._minds, self.style, self.commands)
        self.game.step(self.commands, self._decisions % 16 + 1)
        self._decisions += 1

    def steps(self, ticks=1 << 30):
        """Advance until a tick or the end, pausing after each step."""
        while self.game.tick < ticks and not self.game.finished:
            self.advance()
            yield self
