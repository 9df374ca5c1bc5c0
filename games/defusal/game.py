"""Defusal behind the `Game` interface, which is how a room runs it."""

import hashlib
import struct
from typing import Any

import numpy as np

from fusewire.games.defusal import SPEC, codes, tick, views
from fusewire.games.defusal.arena import Arena, arena_for
from fusewire.games.defusal.maps import DEFAULT_MAP, read_map
from fusewire.games.defusal.signals import log_of
from fusewire.games.defusal.state import CURSOR, LONG_AGO, MATCH, MatchState, blank_states
from fusewire.games.defusal.values import values_text
from fusewire.jit.structs import view
from fusewire.protocol import FusewireError, MatchSettings, Outcome, Setup, Stage
from fusewire.protocol.defusal import SCHEMA, Reason
from fusewire.protocol.defusal.behaviours import NEWEST, facts_of, rules_of
from fusewire.protocol.defusal.terrain import floor_under
from fusewire.protocol.game import SPECTATOR, Cursors, Seats
from fusewire.protocol.rows import NONE, Rows, idle_commands, record_dtype, snapshot_dtype

_TALLIES = ("kills", "deaths", "damage", "plants", "defuses")
_COMMAND, _SNAPSHOT = record_dtype(SCHEMA.whole_command), snapshot_dtype(SCHEMA)
_TICK, _PHASE, _ROUNDS_DONE = (MATCH.offset(name) // 4 for name in ("tick", "phase", "rounds_done"))


class Defusal:
    """One match. `state` is the live record, for tests and scenarios to read and set."""

    def __init__(self, settings: MatchSettings, seed: int) -> None:
        SPEC.check_seats(settings.seats)
        self._arena = arena_for(settings.map or read_map(DEFAULT_MAP))
        check_room(self._arena, settings.seats)
        self._seats, self._behaviour = settings.seats, settings.behaviour or NEWEST
        self._viewers = frozenset({SPECTATOR, *range(settings.seats)})
        self._level, self._states = self._arena.level(self._behaviour), blank_states(1, settings.seats)
        self._words: memoryview = self._states[0].view(np.int32).data  # a tenth of the cost of reading `state`
        self.state = view(MATCH, self._states, 0)
        begin_match(self.state, settings, seed)
        self.step(idle_commands(SCHEMA, settings.seats), 0)

    @property
    def tick(self) -> int:
        return self._words[_TICK]

    @property
    def finished(self) -> bool:
        return self._words[_PHASE] == codes.FINISHED

    def setup(self) -> Setup:
        return Setup(self._arena.map.plan, facts_of(self._behaviour))

    def step(self, commands: Rows, ticks: int) -> None:
        # Kernels check no bounds.
        if commands.shape != (self._seats,) or commands.dtype != _COMMAND:
            raise ValueError(f"step needs {self._seats} command rows")
        tick.step(self._states, 0, self._level, commands, ticks)

    def marks(self, viewers: Seats) -> Cursors:
        state, marks = self.state, CURSOR.zeros(len(viewers)).view(np.int64)
        for index, viewer in enumerate(viewers.tolist()):
            cursor = view(CURSOR, marks, index)
            cursor.tick = state.tick
            if state.tick:  # the first round's start is news to those who are there for it
                cursor.events = log_of(state, viewer).total
                cursor.radio = 0 if viewer == SPECTATOR else state.radio[state.players[viewer].team].total
        return marks

    def view(self, viewers: Seats, sent: Cursors, acknowledged: Cursors, rows: Rows) -> None:
        alike = len(viewers) == len(sent) == len(acknowledged) == len(rows) and rows.dtype == _SNAPSHOT
        if not alike or not self._viewers.issuperset(viewers.tolist()):
            raise ValueError("view needs seats of this match, with two marks and a snapshot row for each")
        views.write_views(self._states, 0, self._level, viewers, sent, acknowledged, rows)

    def stages(self, start: int) -> list[Stage]:
        if start >= self._words[_ROUNDS_DONE]:
            return []
        score, stages = [0, 0], []
        for number, result in enumerate(self._rounds(), 1):
            score[result["winner"]] += 1
            stages.append(Stage(f"Round {number}", result["winner"], _story(result), tuple(score)))
        return stages[start:]

    def outcome(self) -> Outcome:
        score, players = [*self.state.score], self.state.players[: self._seats]
        placements = [
            [player.seat for player in players if score[player.team] == won] for won in sorted(set(score), reverse=True)
        ]
        scoreboard = [{name: getattr(player, name) for name in _TALLIES} for player in players]
        return Outcome(score, placements, scoreboard, {"map": self._arena.map.name, "rounds": self._rounds()})

    def values(self) -> bytes:
        return values_text(self.state, rules_of(self._behaviour))

    def save(self) -> bytes:
        return self._states.tobytes()

    def restore(self, saved: bytes) -> None:
        states = np.frombuffer(saved, np.uint8)[np.newaxis]
        if states.shape != self._states.shape or not self._fits(view(MATCH, states, 0)):
            raise ValueError(f"this is not the saved state of a defusal match with {self._seats} seats on this map")
        self._states[:] = states

    def _fits(self, state: MatchState) -> bool:
        plan = self._arena.map.plan
        return state.seats == self._seats and all(
            floor_under(plan.heights, plan.cell, player.x, player.y) <= player.z
            for player in state.players[: self._seats]
        )

    def _rounds(self) -> list[dict[str, Any]]:
        return [
            {
                "attackers": result.attackers,
                "winner": result.winner,
                "planted": bool(result.planted),
                "reason": list(Reason)[result.reason].value,
            }
            for result in self.state.rounds[: self.state.rounds_done]
        ]


def check_room(arena: Arena, seats: int) -> None:
    if min(map(len, arena.map.spawns)) < seats // 2:
        raise FusewireError(f"map {arena.map.name!r} has no room for {seats} players: use fewer seats")


def key_for(seed: int) -> tuple[int, ...]:
    """Hashed, so that small seeds make full keys."""
    return struct.unpack_from("<4I", hashlib.sha256(f"defusal {seed}".encode()).digest())


def begin_match(state: MatchState, settings: MatchSettings, seed: int) -> None:
    """Fill a zeroed record. The step kernel then starts its first round."""
    most_rounds = 2 * rules_of(settings.behaviour or NEWEST).HALF_ROUNDS
    state.key, state.order = [*key_for(seed)], [*range(settings.seats)]
    state.seats, state.last_round = settings.seats, min(settings.rounds or most_rounds, most_rounds)
    for seat, player in enumerate(state.players):
        player.seat, player.turn, player.radio_waiting, player.radio_tick = seat, seat, NONE, LONG_AGO
        player.team, player.under_motor = seat >= settings.seats // 2, seat in settings.motor_seats


def _story(result: dict[str, Any]) -> str:
    side = "attackers" if result["winner"] == result["attackers"] else "defenders"
    how = {
        Reason.EXPLODED: "the bomb exploded",
        Reason.DEFUSED: "the bomb was defused",
        Reason.ELIMINATED: "by elimination, after the plant" if result["planted"] else "by elimination",
        Reason.TIME: "time ran out",
    }
    return f"as {side}: {how[result['reason']]}"
