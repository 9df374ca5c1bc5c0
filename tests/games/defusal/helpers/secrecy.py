"""Taking moments from real matches, and changing in them all that one seat may not know."""

import random
from dataclasses import dataclass
from functools import cache

import eyesight
import numpy as np
from scenes import ARRAYS, view_rows
from scripted import COURT, FIGHT, WARREN, Scripted

from fusewire.games.defusal import codes
from fusewire.games.defusal.game import Defusal
from fusewire.games.defusal.maps import read_map
from fusewire.games.defusal.state import MATCH, NOBODY, inbox_of
from fusewire.jit.structs import view
from fusewire.matches.local import LocalMatch
from fusewire.protocol.defusal.terrain import floor_under
from fusewire.protocol.floor_plan import WALL
from fusewire.protocol.rows import NONE
from fusewire.reference_bot import ReferenceBot

# What a look at a body tells. Every other field of an enemy is secret, including any that is added later.
ON_SHOW = ("x", "y", "z", "vx", "vy", "vz", "yaw", "pitch", "crouched", "airborne", "weapon", "activity")
WITHIN_TOUCH = 150  # a defender feels a planted bomb this near: `can_use`


@dataclass
class Moment:
    game: Defusal  # shared by the moments of one match
    saved: bytes
    marks: np.ndarray  # from a little earlier, so that there are sounds, events and radio to tell

    @property
    def state(self):
        return view(MATCH, np.frombuffer(self.saved, np.uint8), 0)

    def bytes_for(self, seat):
        """Of the game as it is now."""
        marks = self.marks[seat : seat + 1]
        return ARRAYS.encode(view_rows(self.game, [seat], marks.copy(), marks))[0]


def _sample(game, advance, every):
    seats = np.arange(game.state.seats)
    moments = [Moment(game, game.save(), game.marks(seats))]
    while not game.finished:
        for _ in range(every - 4):
            game.finished or advance()
        marks = game.marks(seats)
        for _ in range(4):
            game.finished or advance()
        moments.append(Moment(game, game.save(), marks))
    return moments


@cache
def real_moments():
    """From scripted matches that go past the swap, and from the reference bot's play on the competitive map."""
    scripted = [
        Scripted(COURT, 6, 1, FIGHT, rounds=14),
        Scripted(WARREN, 10, 2, FIGHT, rounds=14),
        Scripted(read_map("generated:5"), 16, 3, FIGHT, rounds=1),
    ]
    moments = [moment for match in scripted for moment in _sample(match.game, match.advance, 31)]
    bots = LocalMatch([ReferenceBot, ReferenceBot], seed=1, rounds=1, step=8)
    return moments + _sample(bots.game, bots.advance, 41)


def eyes_of(state, seat):
    """The seat's own player, the teammate that it follows when dead, or None."""
    size = state.seats // 2
    team = [state.players[seat // size * size + (seat + step) % size] for step in range(size)]
    return next((player for player in team if player.health), None)


class Disguise:
    """Rewrites the game's state. `changed` names the kinds of secret that it found to change."""

    def __init__(self, moment, seat, seed):
        moment.game.restore(moment.saved)
        self.state, self.plan = moment.game.state, moment.game.setup().floor_plan
        self.honest = moment.state
        self.dice, self.changed = random.Random(seed), set()
        self.eyes, self.me = eyes_of(self.state, seat), self.state.players[seat]
        self.enemies = [player for player in self.state.players[: self.state.seats] if player.team != self.me.team]
        self.noise = np.random.default_rng(seed)

    def apply(self):
        state = self.state
        for enemy in self.enemies:
            self._replace(enemy)
            inbox = inbox_of(state, enemy.seat)
            self._scramble(inbox.events.ring, inbox.from_things, *inbox.from_seats[: state.seats])
            inbox.events.total, inbox.sound_tick = self.noise.integers(1 << 20, size=2)
        radio = state.radio[1 - self.me.team]
        self._scramble(state.key, state.spectators.ring, radio.messages)
        state.spectators.total, radio.total = self.noise.integers(1 << 20, size=2)
        state.order = self.noise.permutation(state.seats)
        if self.me.team != state.attackers:
            self._hide_bomb()
        elif state.bomb.phase == codes.PLANTED:
            state.bomb.defuser = self.dice.choice([NOBODY, *(enemy.seat for enemy in self.enemies)])
            self.changed.add("defuser")
        return self.changed

    def _scramble(self, *sequences):
        for numbers in sequences:
            for place, number in enumerate(self.noise.integers(1 << 31, size=len(numbers))):
                numbers[place] = number

    def _hidden(self, thing, sees):
        return self.eyes is None or sees(self.state, self.plan, self.eyes, thing) is False

    def _replace(self, enemy):
        """With a player from some other moment, who keeps only what the seat may know."""
        before, hidden = self.honest.players[enemy.seat], enemy.health == 0 or self._hidden(enemy, eyesight.sees_body)
        other = self.dice.choice(real_moments()).state
        self.state.players[before.seat] = other.players[self.dice.randrange(other.seats)]
        for name in ("seat", "team", *(() if hidden else ON_SHOW)):
            enemy[name] = before[name]
        enemy.noise_tick = self.dice.randint(before.noise_tick, self.state.tick)  # it may have made unheard noise since
        self._keep_what_is_out(enemy, before)
        enemy.health = self.dice.randint(1, 100) if before.health else 0
        enemy.money, enemy.armour = self.dice.randint(0, 16_000), self.dice.randint(0, 100)
        if not hidden:
            self.changed.add("seen enemy")
        elif self._move(enemy, lambda: not before.health or self._hidden(enemy, eyesight.sees_body)):
            self.changed.add("unseen enemy")
        else:
            self.state.players[before.seat] = before

    def _keep_what_is_out(self, enemy, before):
        """An enemy's shot and grenades are things apart from it, which are changed only if they are hidden."""
        enemy.shot = before.shot
        if before.shot.landed and self._hidden(before.shot, eyesight.sees_impact):
            enemy.shot.landed = 0
            self.changed.add("impact")
        for kind, grenade in enumerate(before.grenades):
            enemy.grenades[kind], bit = grenade, 1 << 16 * kind + before.seat
            enemy.grenades[kind].held = self.dice.randint(0, 1)
            if self.state.flying & bit and self._hidden(grenade, eyesight.sees_grenade):
                self.state.flying ^= bit
                self.changed.add("grenade")
            if self.state.smoking & bit and self._hidden(grenade, eyesight.may_see_smoke):
                enemy.grenades[kind].timer = self.dice.randint(1, 900)
                self.changed.add("smoke")

    def _move(self, thing, is_hidden):
        rows, columns = self.plan.heights.shape
        for _ in range(12):
            thing.x, thing.y = (self.dice.randrange(cells * self.plan.cell) for cells in (columns, rows))
            thing.z = floor_under(self.plan.heights, self.plan.cell, thing.x, thing.y)
            if thing.z != WALL and is_hidden():
                return True
        return False

    def _hide_bomb(self):
        bomb, before = self.state.bomb, self.honest.bomb

        def is_hidden():
            in_touch = bomb.site != NONE and np.hypot(bomb.x - self.me.x, bomb.y - self.me.y) <= WITHIN_TOUCH
            return not in_touch and self._hidden(bomb, eyesight.sees_bomb)

        if bomb.site == NONE:
            bomb.phase_tick = self.dice.randint(0, self.state.tick)
        if bomb.phase != codes.CARRIED and not is_hidden():
            return
        if not self._move(bomb, is_hidden):
            self.state.bomb = before
        elif bomb.site != NONE:
            self.changed.add("planted bomb")
        else:
            carrier = self.dice.choice([NOBODY, *(enemy.seat for enemy in self.enemies if enemy.health)])
            bomb.phase, bomb.carrier = codes.DROPPED if carrier == NOBODY else codes.CARRIED, carrier
            self.changed.add("carrier")
