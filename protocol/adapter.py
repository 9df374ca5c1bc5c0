"""Starting a game's match. A `Simulation` gets its rows, event numbers and saved state here."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

import msgspec
import numpy as np

from fusewire.protocol.errors import FusewireError
from fusewire.protocol.game import SPECTATOR, Cursors, Game, GameSpec, MatchSettings, Outcome, Seats, Setup, Stage
from fusewire.protocol.rows import NONE, Rows, as_matrix, converter_for
from fusewire.protocol.simulation import EVENT_BACKLOG, EVENT_NUMBERS, EVENTS, Dice, NumberedEvent, Simulation


def new_game(spec: GameSpec, settings: MatchSettings, seed: int) -> Game:
    create = resolve_name(spec.create)
    simulated = isinstance(create, type) and issubclass(create, Simulation)
    return SimulatedGame(spec, create, settings, seed) if simulated else create(settings, seed)


class _EventLog(msgspec.Struct):
    """One viewer's latest events, as cells."""

    total: int = 0
    kept: list[list[int]] = msgspec.field(default_factory=list)


class SimulatedGame:
    """A `Simulation` as a `Game`. Each viewer's one cursor is the number of its next event."""

    def __init__(self, spec: GameSpec, kind: type[Simulation], settings: MatchSettings, seed: int) -> None:
        spec.check_seats(settings.seats)
        self._spec, self._converter = spec, converter_for(spec.schema)
        self._events = next((block for block in spec.schema.blocks if block.name == EVENTS), None)
        self._logs = [_EventLog() for _ in range(settings.seats + 1)]  # the last is the spectators'
        self._saved: Any = tuple[kind, list[_EventLog]]  # type: ignore[valid-type]
        self.simulation = kind(seats=settings.seats, dice=Dice.seeded(seed))
        self.simulation.start(settings)
        self._settle()

    @property
    def tick(self) -> int:
        return self.simulation.tick

    @property
    def finished(self) -> bool:
        return self._placements is not None

    def setup(self) -> Setup:
        return Setup(facts=self.simulation.setup())

    def step(self, commands: Rows, ticks: int) -> None:
        rows = as_matrix(commands).tolist()
        for done in range(ticks):
            if self.finished:
                return
            if done < 2:  # as they were sent, and then as they are held
                records = [self._converter.command(row, presses=not done) for row in rows]
            self.simulation.tick += 1
            self.simulation.step(records)
            self._settle()

    def marks(self, viewers: Seats) -> Cursors:
        # What `start` emitted is news to those who are there for the first tick.
        return np.array([self._logs[viewer].total if self.tick else 0 for viewer in viewers], np.int64).reshape(-1, 1)

    def view(self, viewers: Seats, sent: Cursors, acknowledged: Cursors, rows: Rows) -> None:
        matrix = as_matrix(rows)
        for index, viewer in enumerate(viewers.tolist()):
            ready, seat = {}, None if viewer == SPECTATOR else viewer
            if self._events:
                log = self._logs[viewer]
                oldest = log.total - len(log.kept)
                first = min(max(int(acknowledged[index, 0]), oldest), log.total)
                owed = log.kept[first - oldest :][: self._events.most]
                ready[EVENTS], sent[index, 0] = owed, first + len(owed)
            blocks = self._converter.blocks("spectator" if seat is None else "seat", self.simulation.view(seat), ready)
            matrix[index] = [self.tick, NONE if seat is None else seat, NONE, *blocks]

    def stages(self, start: int) -> list[Stage]:
        return []

    def outcome(self) -> Outcome:
        return self._outcome([range(self.simulation.seats)] if self._placements is None else self._placements)

    def _outcome(self, groups: Sequence[Sequence[int]]) -> Outcome:
        simulation, seats = self.simulation, range(self.simulation.seats)
        try:
            placements = [sorted(group) for group in groups]
        except TypeError:
            raise FusewireError(f"the placements are {groups}: give groups of seats, as in [[1], [0]]") from None
        score = simulation.score()
        if score is None:
            place = {seat: number for number, group in enumerate(placements) for seat in group}
            teams = self._spec.seats_by_team(len(seats))
            best = [min(place.get(seat, len(placements)) for seat in team) for team in teams]
            score = [sum(own < other for other in best) for own in best]
        return Outcome(list(score), placements, [dict(simulation.tallies(seat)) for seat in seats], {})

    def save(self) -> bytes:
        # Read back first, so that a float field which holds the integer 0 saves the same before and after a restore.
        return msgspec.msgpack.encode(self._load(msgspec.msgpack.encode((self.simulation, self._logs))))

    def restore(self, saved: bytes) -> None:
        simulation, logs = self._load(saved)
        if simulation.seats != self.simulation.seats:
            raise ValueError(f"this is not the saved state of a match with {self.simulation.seats} seats")
        self.simulation, self._logs = simulation, logs
        self._settle()

    def _load(self, saved: bytes) -> tuple[Simulation, list[_EventLog]]:
        try:
            return msgspec.msgpack.decode(saved, type=self._saved)  # type: ignore[no-any-return]
        except msgspec.DecodeError as error:
            raise ValueError(f"the state is not as {type(self.simulation).__name__} declares it: {error}") from None

    def _settle(self) -> None:
        """Log what the simulation emitted, and learn whether it is over."""
        simulation = self.simulation
        for event, seats in simulation.emitted:
            if self._events is None or not isinstance(event, NumberedEvent):
                raise TypeError(f"to emit, declare a block called {EVENTS}, of records that subclass NumberedEvent")
            if seats is not None and not set(seats) <= set(range(simulation.seats)):
                raise ValueError(f"an event is for {sorted(seats)}, and the seats are 0 to {simulation.seats - 1}")
            for viewer in (*(range(simulation.seats) if seats is None else set(seats)), SPECTATOR):
                log = self._logs[viewer]
                numbered = msgspec.structs.replace(event, number=log.total % EVENT_NUMBERS)
                log.kept.append(self._converter.cells(EVENTS, numbered))
                log.total += 1
                del log.kept[:-EVENT_BACKLOG]
        simulation.emitted.clear()
        placements = simulation.placements()
        if placements is not None:  # now, so that no result, replay or ranking is made from a wrong one
            self._spec.check_outcome(self._outcome(placements), simulation.seats)
        self._placements = placements
