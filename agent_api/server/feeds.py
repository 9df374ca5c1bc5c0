"""Frames on their way out: what each stream has in flight, and how one tick's snapshots are made for many."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec.arrays import ArrayCodec
from fusewire.protocol import ErrorCode, Game, SessionError
from fusewire.protocol.game import SPECTATOR, Cursors, Seats
from fusewire.protocol.rows import NONE
from fusewire.protocol.session import ALLOWANCE_SECONDS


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
    spectating: bool = field(init=False)

    def __post_init__(self) -> None:
        self.spectating = self.viewers[0] == SPECTATOR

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


class Broadcast:
    def __init__(self, game: Game, codec: ArrayCodec, feeds: list[Feed]) -> None:
        self._game, self.feeds = game, feeds
        self.viewers = [viewer for feed in feeds for viewer in feed.viewers]
        seats, rows = seat_array(self.viewers), np.zeros(len(self.viewers), codec.snapshot_dtype)
        self._mark_bytes = memoryview(bytearray(2 * sum(len(feed.sent) for feed in feeds)))  # sent, then acknowledged
        self._last_command = rows["last_command"]
        self._view_arguments, self._encode = (seats, *self._as_marks(self._mark_bytes), rows), codec.encoder(rows)

    def marks(self) -> tuple[Cursors, Cursors]:
        """Those that the latest snapshots were made from."""
        return self._as_marks(self._marks_before)

    def show(self, tick: int, last_command: Sequence[int]) -> list[bytes]:
        """Send each feed its frame. Returns every viewer's snapshot."""
        feeds, marks = self.feeds, self._mark_bytes
        marks[:] = self._marks_before = b"".join([feed.sent for feed in feeds] + [feed.acknowledged for feed in feeds])
        self._game.view(*self._view_arguments)
        self._last_command[:] = [NONE if viewer == SPECTATOR else last_command[viewer] for viewer in self.viewers]
        snapshots, first, at = self._encode(), 0, 0
        for feed in feeds:
            last, end = first + len(feed.viewers), at + len(feed.sent)
            feed.send(tick, snapshots[first:last], marks[at:end].tobytes())
            first, at = last, end
        return snapshots

    def _as_marks(self, data: bytes | memoryview) -> tuple[Cursors, Cursors]:
        marks = np.frombuffer(data, np.int64)
        marks = marks.reshape(2, len(self.viewers), len(marks) // 2 // len(self.viewers))
        return marks[0], marks[1]
