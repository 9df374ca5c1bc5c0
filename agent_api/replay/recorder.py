"""A room's watcher that records each of its matches."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

import numpy as np

from fusewire.agent_api.replay.content import Closing, Opening
from fusewire.agent_api.replay.writer import Debug, Frames, Hash, Opener, Step, Writer
from fusewire.agent_api.server import Match, RoomSettings, Watcher
from fusewire.agent_api.server.feeds import Broadcast, seat_array
from fusewire.agent_api.server.match import state_digest
from fusewire.agent_api.server.messages import setup_message
from fusewire.codec.arrays import array_codec_for
from fusewire.protocol.game import SPECTATOR

DEBUG_ALLOWANCE = 16 * 1024 * 1024  # for a seat in one match, so that one bot cannot fill the disk
_SPECTATOR = seat_array([SPECTATOR])


class Recorder(Watcher):
    """`open_file` and `on_error` are called from a writer's thread."""

    def __init__(self, room: RoomSettings, open_file: Opener, on_error: Callable[[str], None]) -> None:
        self._room, self._open_file, self._on_error = room, open_file, on_error

    def started(self, match: Match) -> None:
        self._codec = array_codec_for(match.spec.schema)
        self._writer = Writer(self._open_file, self._opening(match), self._on_error)
        self._marks, self._row = match.game.marks(_SPECTATOR), np.zeros(1, self._codec.snapshot_dtype)
        self._debug_bytes = Counter[int]()
        self._next_hash = 0
        self._look(match)

    def stepped(self, match: Match, commands: Sequence[bytes], ticks: int) -> None:
        tick = match.game.tick
        self._writer.add(Step(tick - ticks, ticks, list(commands)))
        if tick % match.step == 0 or match.game.finished:
            self._look(match)

    def showed(self, match: Match, audience: Broadcast, snapshots: Sequence[bytes]) -> None:
        seats, marks = audience.viewers, audience.marks()
        if SPECTATOR in seats:  # the replay has a spectator's view of its own, with no gaps
            kept = [index for index, seat in enumerate(seats) if seat != SPECTATOR]
            seats, snapshots = [seats[n] for n in kept], [snapshots[n] for n in kept]
            marks = marks[0][kept], marks[1][kept]
        self._writer.add(Frames(match.game.tick, seats, snapshots, marks))

    def noted(self, match: Match, seat: int, tick: int, debug: bytes) -> None:
        self._debug_bytes[seat] += len(debug)
        if self._debug_bytes[seat] <= DEBUG_ALLOWANCE:
            self._writer.add(Debug(tick, seat, debug))

    def ended(self, match: Match) -> None:
        outcome = match.game.outcome()
        closing = Closing(
            finished=match.game.finished,
            ticks=match.game.tick,
            state_hash=match.state_hash(),
            score=list(outcome.score),
            placements=[list(group) for group in outcome.placements],
            details=dict(outcome.details),
            names=dict(match.names),
            debug_cut=sorted(seat for seat, size in self._debug_bytes.items() if size > DEBUG_ALLOWANCE),
            forfeits=list(match.forfeits.values()),
            digest=b"",
        )
        self._writer.close(closing)

    def _look(self, match: Match) -> None:
        tick, before = match.game.tick, self._marks.copy()
        match.game.view(_SPECTATOR, self._marks, before, self._row)
        self._writer.add(Frames(tick, [SPECTATOR], self._codec.encode(self._row), (before, before)))
        if tick >= self._next_hash:
            self._writer.add(Hash(tick, state_digest(match.game)))
            self._next_hash = tick + match.spec.tick_rate

    def _opening(self, match: Match) -> Opening:
        spec, settings = match.spec, match.settings
        return Opening(
            game=spec.key,
            behaviour_version=spec.behaviour_version,
            schema_json=spec.schema.to_json(),
            setup=setup_message(match.game.setup(), layout=True).SerializeToString(),
            room=self._room.name,
            began=datetime.now(UTC).isoformat(timespec="seconds"),
            seed=str(match.seed),
            seats=settings.seats,
            teams=[spec.team_of(seat, settings.seats) for seat in range(settings.seats)],
            map=settings.map,
            rounds=settings.rounds,
            motor_seats=sorted(settings.motor_seats),
            tick_rate=spec.tick_rate,
            step=match.step,
            realtime=self._room.realtime,
            layout=self._room.layout,
            names=dict(match.names),
            ranked=self._room.ranked,
        )
