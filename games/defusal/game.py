"""Defusal behind the `Game` interface: the batch kernels, with a batch of one."""

import hashlib
import struct
from typing import Any

import numpy as np

from fusewire.games.defusal import SPEC, codes, kernels
from fusewire.games.defusal.arena import Arena, arena_for
from fusewire.games.defusal.maps import DEFAULT_MAP, read_map
from fusewire.games.defusal.notices import SPECTATORS
from fusewire.games.defusal.state import LONG_AGO, MARK, MATCH, MatchState
from fusewire.protocol import FusewireError, MatchSettings, Outcome, Setup, Stage
from fusewire.protocol.defusal import SCHEMA, Reason
from fusewire.protocol.defusal.behaviours import NEWEST, facts_of
from fusewire.protocol.defusal.terrain import floor_under
from fusewire.protocol.defusal.tuning import MAX_ROUNDS
from fusewire.protocol.game import SPECTATOR, Marks, Seats
from fusewire.protocol.rows import NONE, Rows, idle_commands, record_dtype, snapshot_dtype

_TALLIES = ("kills", "deaths", "damage", "plants", "defuses")
_COMMAND, _SNAPSHOT = record_dtype(SCHEMA.whole_command), snapshot_dtype(SCHEMA)


class Defusal:
    """One match. `state` is the live record, for tests and scenarios to read and set."""

    def __init__(self, settings: MatchSettings, seed: int) -> None:
        SPEC.check_seats(settings.seats)
        self._arena = arena_for(settings.map or read_map(DEFAULT_MAP))
        check_room(self._arena, settings.seats)
        self._seats, self._behaviour = settings.seats, settings.behaviour or NEWEST
        self._viewers = frozenset({SPECTATOR, *range(settings.seats)})
        self._matches = np.zeros(1, MATCH)
        self._ground = (self._matches, self._arena.map.plan.heights, self._arena.landmarks)
        # Reading a field of a record costs a microsecond; these views cost a tenth of that.
        self._tick, self._phase, self._rounds_done = (self._matches[name] for name in ("tick", "phase", "rounds_done"))
        self.state: MatchState = self._matches[0]
        begin_match(self.state, settings, seed)
        self.step(idle_commands(SCHEMA, settings.seats), 0)

    @property
    def tick(self) -> int:
        return int(self._tick.item())

    @property
    def finished(self) -> bool:
        return bool(self._phase.item() == codes.FINISHED)

    def setup(self) -> Setup:
        return Setup(self._arena.map.plan, facts_of(self._behaviour))

    def step(self, commands: Rows, ticks: int) -> None:
        # Kernels check no bounds.
        if commands.shape != (self._seats,) or commands.dtype != _COMMAND:
            raise ValueError(f"step needs {self._seats} command rows")
        kernels.step(*self._ground, commands[np.newaxis], ticks)

    def marks(self, viewers: Seats) -> Marks:
        state, marks = self.state, np.zeros((len(viewers), 1), MARK)
        for mark, viewer in zip(marks[:, 0], viewers.tolist(), strict=True):
            mark.tick = state.tick
            if state.tick:  # the first round's start is news to those who are there for it
                mark.events = state.events[SPECTATORS if viewer == SPECTATOR else viewer].total
                mark.radio = 0 if viewer == SPECTATOR else state.radio[state.players[viewer].team].total
        return marks.view(np.int64)

    def view(self, viewers: Seats, sent: Marks, acknowledged: Marks, rows: Rows) -> None:
        alike = len(viewers) == len(sent) == len(acknowledged) == len(rows) and rows.dtype == _SNAPSHOT
        if not alike or not self._viewers.issuperset(viewers.tolist()):
            raise ValueError("view needs seats of this match, with two marks and a snapshot row for each")
        kernels.view(*self._ground, self._arena.ranges, viewers, sent, acknowledged, rows)

    def stages(self, start: int) -> list[Stage]:
        if start >= self._rounds_done.item():
            return []
        score, stages = [0, 0], []
        for number, result in enumerate(self._rounds(), 1):
            score[result["winner"]] += 1
            stages.append(Stage(f"Round {number}", result["winner"], _story(result), tuple(score)))
        return stages[start:]

    def outcome(self) -> Outcome:
        score, players = [int(won) for won in self.state.score], self.state.players[: self._seats]
        placements = [
            [int(player.seat) for player in players if score[player.team] == won]
            for won in sorted(set(score), reverse=True)
        ]
        scoreboard = [{name: int(getattr(player, name)) for name in _TALLIES} for player in players]
        return Outcome(score, placements, scoreboard, {"map": self._arena.map.name, "rounds": self._rounds()})

    def save(self) -> bytes:
        return self._matches.tobytes()

    def restore(self, saved: bytes) -> None:
        if len(saved) != MATCH.itemsize or not self._fits(np.frombuffer(saved, MATCH)[0]):
            raise ValueError(f"this is not the saved state of a defusal match with {self._seats} seats on this map")
        self._matches[:] = np.frombuffer(saved, MATCH)

    def _fits(self, state: MatchState) -> bool:
        plan = self._arena.map.plan
        return state.seats == self._seats and all(
            floor_under(plan.heights, plan.cell, player.x, player.y) <= player.z
            for player in state.players[: self._seats]
        )

    def _rounds(self) -> list[dict[str, Any]]:
        return [
            {
                "attackers": int(result.attackers),
                "winner": int(result.winner),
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
    state.key[:] = key_for(seed)
    state.seats, state.last_round = settings.seats, min(settings.rounds or MAX_ROUNDS, MAX_ROUNDS)
    for seat, player in enumerate(state.players[: settings.seats]):
        player.seat, player.team = seat, SPEC.team_of(seat, settings.seats)
        player.under_motor = seat in settings.motor_seats
        player.radio_waiting, player.radio_tick = NONE, LONG_AGO


def _story(result: dict[str, Any]) -> str:
    side = "attackers" if result["winner"] == result["attackers"] else "defenders"
    how = {
        Reason.EXPLODED: "the bomb exploded",
        Reason.DEFUSED: "the bomb was defused",
        Reason.ELIMINATED: "by elimination, after the plant" if result["planted"] else "by elimination",
        Reason.TIME: "time ran out",
    }
    return f"as {side}: {how[result['reason']]}"
