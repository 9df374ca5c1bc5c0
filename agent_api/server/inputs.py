"""The commands on their way into the game: what is held, what acts once, and what has gone stale."""

import numpy as np

from fusewire.protocol import Schema
from fusewire.protocol.game import Seats
from fusewire.protocol.rows import NONE, Rows, as_matrix, idle_commands
from fusewire.protocol.session import STALE_TICKS


class Inputs:
    def __init__(self, schema: Schema, seats: int) -> None:
        fields = [field for field in schema.command.fields for _ in range(field.count)]
        self._presses = np.array([field.press for field in fields])
        self._latching = np.array([field.press or field.kind == "flag" for field in fields])
        self._rows = idle_commands(schema, seats)
        self._next = as_matrix(self._rows)
        self._idle = self._next[0].copy()
        self._newest = self._next.copy()
        self._fresh: set[int] = set()  # seats with a command that has not yet entered the game
        self._stale_at = np.zeros(seats, np.int64)
        self._named = np.full(seats, NONE, np.int32)
        self.last_command = self._named.copy()

    def submit(self, seats: Seats, commands: Rows, answered: int, tick: int) -> None:
        """Two commands between ticks merge, so that neither a press nor a tap of a held button is lost."""
        self._newest[seats] = merged = as_matrix(commands)
        if not self._fresh.isdisjoint(numbers := seats.tolist()):
            merged = np.where(self._latching & (merged == self._idle), self._next[seats], merged)
        self._next[seats], self._named[seats], self._stale_at[seats] = merged, answered, tick + STALE_TICKS
        self._fresh.update(numbers)

    def release(self, seats: Seats) -> None:
        """Stand still from the next tick on, after any command that is already waiting."""
        self._stale_at[seats] = 0

    def take(self, tick: int) -> Rows:
        """The rows for the step that starts at this tick. They are good until the next call of any method."""
        if len(self._fresh) < len(self._next):
            resting = self._presses | (self._stale_at <= tick)[:, np.newaxis]
            waiting = np.zeros((len(self._next), 1), np.bool_)
            waiting[list(self._fresh)] = True
            np.copyto(self._next, np.where(resting, self._idle, self._newest), where=~waiting)
        self._fresh.clear()
        self.last_command[:] = self._named
        return self._rows
