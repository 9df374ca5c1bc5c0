"""A small match to set situations up in. Commands go in, and snapshots come out, as real bytes."""

import math

import numpy as np

from fusewire.codec import decode, encode
from fusewire.codec.arrays import array_codec_for
from fusewire.games.defusal.game import Defusal
from fusewire.games.defusal.movement import face
from fusewire.protocol import MatchSettings
from fusewire.protocol.defusal import SCHEMA, Command, Weapon
from fusewire.protocol.defusal.terrain import floor_under
from fusewire.protocol.game import SPECTATOR

ARRAYS = array_codec_for(SCHEMA)
BUY, ROUND, PAUSE, PLANT, FUSE = (seconds * 64 for seconds in (5, 115, 2, 3, 40))
USE, FIRE = Command(use=True), Command(fire=True)

FLOORS = {".": 0, "1": 0.45, "2": 0.9, "3": 1.35, "k": 0.46, "c": 1.0, "m": 1.4, "H": 2.2, "_": -3}
ZONES = {"T": "attack_spawn", "D": "defend_spawn", "A": "site_a", "B": "site_b"}


def drawn(*rows, cell=1.0, **heights):
    """A map's text from its rows, north first. Keywords give characters other heights."""
    legend = [
        f'"{mark}" = {{ height = {height}' + (f', zone = "{ZONES[mark]}" }}' if mark in ZONES else " }")
        for mark, height in (FLOORS | dict.fromkeys(ZONES, 0) | heights).items()
    ]
    return "\n".join(['name = "test"', f"cell = {cell}", 'grid = """', *rows, '"""', "[legend]", *legend])


def yard(*rows, cell=1.0):
    """Any ground, with its south-west corner at the origin. The zones are walled off north of it."""
    rows = ["TTTTTTTTABDDDDDDDD", "#", *rows]
    return drawn(*(row.ljust(max(map(len, rows)), "#") for row in rows), cell=cell)


# 100 m by 12 m, open and level. Site A is x 10 to 14 and B x 20 to 24, both y 7 to 10.
_OPEN, _SITES = "TT" + "." * 96 + "DD", "TT........AAAA......BBBB" + "." * 74 + "DD"
HALL = drawn(*[_OPEN] * 2, *[_SITES] * 3, *[_OPEN] * 7)


def view_rows(game, viewers, sent, acknowledged):
    rows = np.zeros(len(viewers), ARRAYS.snapshot_dtype)
    game.view(np.array(viewers, np.int64), sent, acknowledged, rows)
    return rows


class Scene:
    """Team 0 attacks. Unless `buying`, the buy phase is over. Places are in metres."""

    def __init__(self, ground=HALL, *, seats=2, seed=0, motor=False, rounds=None, buying=False, behaviour=None):
        motor_seats = frozenset(range(seats) if motor else ())
        self.game = Defusal(MatchSettings(seats, ground, rounds, motor_seats, behaviour), seed)
        self.state, self.seats = self.game.state, seats
        self.players = self.state.players
        self._sent = {viewer: self.game.marks(np.array([viewer])) for viewer in (SPECTATOR, *range(seats))}
        self._acknowledged = {viewer: marks.copy() for viewer, marks in self._sent.items()}
        if not buying:
            self.play(BUY)

    def play(self, ticks=1, commands=None):
        """One step, with commands by seat. Other seats stand still."""
        data = [encode((commands or {}).get(seat, Command())) for seat in range(self.seats)]
        self.game.step(ARRAYS.decode_commands(data), ticks)

    def bytes_for(self, viewer, *, acknowledge=True):
        rows = view_rows(self.game, [viewer], self._sent[viewer], self._acknowledged[viewer])
        if acknowledge:
            self._acknowledged[viewer] = self._sent[viewer].copy()
        return ARRAYS.encode(rows)[0]

    def look(self, viewer=SPECTATOR, *, acknowledge=True):
        return decode(self.bytes_for(viewer, acknowledge=acknowledge))

    def me(self, seat=0):
        return self.look(seat, acknowledge=False).me

    def trace(self, ticks, commands, seat=0):
        """A seat's own player after each of some ticks, with the commands sent anew for each."""
        return [self.play(1, commands) or self.me(seat) for _ in range(ticks)]

    def news(self, viewer):
        """All the events that a viewer has not yet acknowledged."""
        events = []
        while batch := self.look(viewer).events:
            events += batch
        return events

    def catch_up(self):
        for viewer in self._sent:
            self.news(viewer)

    def place(self, seat, x, y, yaw=0):
        player, plan = self.players[seat], self.game.setup().floor_plan
        player.x, player.y, player.vx, player.vy = round(x * 100), round(y * 100), 0, 0
        player.z = floor_under(plan.heights, plan.cell, player.x, player.y)
        face(player, round(yaw * 100))

    def arm(self, seat, weapon):
        player = self.players[seat]
        player.weapon = list(Weapon).index(weapon)
        if weapon == "rifle":
            player.has_rifle, player.ammo[player.weapon], player.reserve[player.weapon] = 1, 30, 90

    def shot_at(self, seat, target, height=1.2, **more):
        """The command that fires at a height on another player."""
        me, other = self.me(seat), self.me(target)
        dx, dy, dz = other.x - me.x, other.y - me.y, other.z + height - me.z - me.eye
        yaw, pitch = math.degrees(math.atan2(dy, dx)), math.degrees(math.atan2(dz, math.hypot(dx, dy)))
        return Command(yaw=yaw, pitch=pitch - me.recoil_pitch, fire=True, **more)

    def line_up(self, killer, victim):
        """Stand a rested killer 2 m east of the victim, and return the command that kills on the next tick."""
        self.place(killer, self.me(victim).x + 2, self.me(victim).y)
        self.players[killer].cooldown = 0
        return self.shot_at(killer, victim, 1.65)

    def kill(self, killer, victim):
        self.play(1, {killer: self.line_up(killer, victim)})
        assert not self.me(victim).alive

    def carry_to_site(self):
        """Seat 0 stands at (12, 8) in the hall's site A, with the bomb."""
        self.state.bomb.carrier = 0
        self.place(0, 12, 8)

    def plant(self):
        self.carry_to_site()
        self.play(PLANT, {0: USE})
        assert self.look().bomb.planted

    def win_round(self, team):
        """In a 1v1, from the live phase to the next."""
        self.place(1 - team, 50, 5)
        self.kill(team, 1 - team)
        self.play(PAUSE + BUY)

    def ending(self):
        """The winner and the reason, or None while the round is live."""
        match = self.look(acknowledge=False).match
        return None if match.phase == "live" else (match.winner, match.reason)


def kinds(records):
    return [record.kind for record in records]


def seats_in(records):
    return [record.seat for record in records]
