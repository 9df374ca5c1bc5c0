"""The frames of one stream: which are in flight, and what each would confirm."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from fusewire.agent_api.ranked import ALLOWANCE_SECONDS
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.protocol import ErrorCode, SessionError
from fusewire.protocol.game import SPECTATOR, Seats


class Link(Protocol):
    """The way out to a client."""

    @property
    def backlog(self) -> int:
        """Messages that the transport has not yet taken."""

    def send(self, response: pb.PlayResponse) -> None: ...

    def close(self, error: SessionError | None) -> None:
        """End the stream after what has been sent, with a goodbye if there is an error."""


@dataclass(eq=False, slots=True)
class Feed:
    link: Link
    viewers: tuple[int, ...]  # its seats, or SPECTATOR alone
    sent: bytes  # its viewers' marks
    acknowledged: bytes
    as_json: Callable[[bytes], str] | None  # for a stream that takes its snapshots so
    decode_commands: Callable[[Sequence[bytes]], object]  # one for each of its seats
    heard_at: float
    in_flight: deque[tuple[int, bytes]] = field(default_factory=deque)
    newest_sent: int = -1
    answered: int = -1
    skipped: int = 0  # since the last frame sent
    misses: int = 0  # lockstep deadlines in a row
    human: bool = False
    allowance: float = ALLOWANCE_SECONDS  # the thinking time that it has left, in a strict room

    @property
    def spectating(self) -> bool:
        return self.viewers[0] == SPECTATOR

    def has_room(self, window: int) -> bool:
        # A client can acknowledge frames that it has not read, so the transport's queue counts too.
        return len(self.in_flight) < window and self.link.backlog < window

    def send(self, tick: int, snapshots: list[bytes], marks: bytes) -> None:
        response = pb.PlayResponse()
        frame = response.frame
        frame.tick, frame.skipped = tick, self.skipped
        if self.as_json:
            frame.snapshots_json.extend(map(self.as_json, snapshots))
        else:
            frame.snapshots.extend(snapshots)
        self.in_flight.append((tick, marks))
        self.sent, self.newest_sent, self.skipped = marks, tick, 0
        self.link.send(response)

    def acknowledge(self, tick: int, may_repeat: bool) -> None:
        if may_repeat and tick == self.answered:
            return
        flight = self.in_flight
        while flight and flight[0][0] < tick:
            flight.popleft()
        if not flight or flight[0][0] != tick:
            why = f"tick {self.answered} is already answered" if tick <= self.answered else "no frame had that tick"
            raise SessionError(ErrorCode.BAD_TICK, f"cannot answer tick {tick}: {why}")
        (self.answered, self.acknowledged), self.misses = flight.popleft(), 0


def seat_array(seats: object) -> Seats:
    return np.array(seats, np.int64)
