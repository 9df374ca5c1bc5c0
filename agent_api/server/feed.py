"""The frames of one stream: which are in flight, and what each would confirm."""

from collections import deque
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.protocol import ErrorCode, SessionError
from fusewire.protocol.game import Marks, Seats


class Link(Protocol):
    """The way out to a client."""

    @property
    def backlog(self) -> int:
        """Messages that the transport has not yet taken."""

    def send(self, response: pb.PlayResponse) -> None: ...

    def close(self, error: SessionError | None) -> None:
        """End the stream after what has been sent, with a goodbye if there is an error."""


@dataclass(eq=False)
class Feed:
    link: Link
    viewers: Seats
    slots: Seats  # where the match keeps these viewers' marks
    as_json: bool
    heard_at: float
    in_flight: deque[tuple[int, Marks]] = field(default_factory=deque)
    newest_sent: int = -1
    answered: int = -1
    skipped: int = 0  # since the last frame sent
    misses: int = 0  # lockstep deadlines in a row

    @property
    def spectating(self) -> bool:
        return bool(self.viewers[0] < 0)

    def has_room(self, window: int) -> bool:
        # A client can acknowledge frames that it has not read, so the transport's queue counts too.
        return len(self.in_flight) < window and self.link.backlog < window

    def acknowledge(self, tick: int, may_repeat: bool) -> Marks | None:
        """The marks that a frame confirms, or None if it was confirmed before."""
        if may_repeat and tick == self.answered:
            return None
        flight = self.in_flight
        while flight and flight[0][0] < tick:
            flight.popleft()
        if not flight or flight[0][0] != tick:
            why = f"tick {self.answered} is already answered" if tick <= self.answered else "no frame had that tick"
            raise SessionError(ErrorCode.BAD_TICK, f"cannot answer tick {tick}: {why}")
        self.answered, self.misses = tick, 0
        return flight.popleft()[1]


def seat_array(seats: object) -> Seats:
    return np.array(seats, np.int64)
