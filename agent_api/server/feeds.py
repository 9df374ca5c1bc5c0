"""Frames on their way out: what each stream has in flight, and how one tick's snapshots are made for many."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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
    """A room sends to a client through this, which is its session."""

    @property
    def backlog(self) -> int:
        """This counts the messages that the transport has not yet taken."""

    def send(self, response: pb.PlayResponse) -> None: ...

    def close(self, error: SessionError | None) -> None:
        """End the stream after what has been sent, with a goodbye if there is an error."""


@dataclass(eq=False, slots=True)
class Feed:
    """The frames of one stream: which are in flight, and what acknowledging each would confirm."""

    link: Link
    viewers: tuple[int, ...]  # its seats, or SPECTATOR alone
    sent: bytes  # its viewers' cursors
    acknowledged: bytes
    as_json: Callable[[bytes], str] | None  # for a stream that takes its snapshots so
    decode_commands: Callable[[Sequence[bytes]], object]  # one for each of its seats
    heard_at: float
    names: Mapping[int, str]  # the match's own, which a spectator is sent whenever they change
    names_sent: Mapping[int, str] = field(default_factory=dict)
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

    def send(self, tick: int, snapshots: list[bytes], cursors: bytes, overflow: Iterable[list[bytes]] = ()) -> None:
        response = pb.PlayResponse()
        frame = response.frame
        frame.tick, frame.skipped = tick, self.skipped
        self._fill(frame, snapshots)
        if self.spectating and self.names != self.names_sent:
            self.names_sent = dict(self.names)
            frame.names.update(self.names)
        for more in overflow:
            self._fill(frame.overflow.add(tick=tick), more)
        self.in_flight.append((tick, cursors))
        self.sent, self.newest_sent, self.skipped = cursors, tick, 0
        self.link.send(response)

    def _fill(self, frame: pb.Frame, snapshots: list[bytes]) -> None:
        if self.as_json:
            frame.snapshots_json.extend(map(self.as_json, snapshots))
        else:
            frame.snapshots.extend(snapshots)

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
    """Makes and sends one tick's snapshots for a set of feeds.

    Each tick finds the processor's caches cold, where every different NumPy call costs as much as a kernel. So the
    arrays are made once, and cursors go in and out of them as bytes.
    """

    def __init__(self, game: Game, codec: ArrayCodec, feeds: list[Feed]) -> None:
        self._game, self._codec, self.feeds = game, codec, feeds
        self.viewers = [viewer for feed in feeds for viewer in feed.viewers]
        seats, rows = seat_array(self.viewers), np.zeros(len(self.viewers), codec.snapshot_dtype)
        self._cursor_bytes = memoryview(bytearray(2 * sum(len(feed.sent) for feed in feeds)))  # sent, then acknowledged
        self._last_command = rows["last_command"]
        self._view_arguments, self._encode = (seats, *self._as_cursors(self._cursor_bytes), rows), codec.encoder(rows)

    def cursors(self) -> tuple[Cursors, Cursors]:
        """Return the sent and acknowledged cursors that the latest snapshots were made from."""
        return self._as_cursors(self._cursors_before)

    def show(self, tick: int, last_command: Sequence[int]) -> list[bytes]:
        """Send each feed its frame. Returns every viewer's snapshot."""
        feeds, cursors = self.feeds, self._cursor_bytes
        cursors[:] = self._cursors_before = b"".join(
            [feed.sent for feed in feeds] + [feed.acknowledged for feed in feeds]
        )
        self._game.view(*self._view_arguments)
        self._last_command[:] = [NONE if viewer == SPECTATOR else last_command[viewer] for viewer in self.viewers]
        snapshots, first, at = self._encode(), 0, 0
        for feed in feeds:
            last, end = first + len(feed.viewers), at + len(feed.sent)
            sent = cursors[at:end].tobytes()
            overflow = self._overflow(feed, sent, first) if feed.skipped and self._game.finished else ()
            feed.send(tick, snapshots[first:last], sent, overflow)
            first, at = last, end
        return snapshots

    def _overflow(self, feed: Feed, sent: bytes, first: int) -> Iterator[list[bytes]]:
        """Yield the snapshots that hold what a feed is still owed after a match's last frame.

        Each takes the place of a frame that was skipped, so the stream stays within the bandwidth cap.
        """
        seats, rows = seat_array(feed.viewers), np.zeros(len(feed.viewers), self._codec.snapshot_dtype)
        cursors = np.frombuffer(bytearray(sent), np.int64).reshape(len(seats), len(sent) // 8 // len(seats))
        for _ in range(feed.skipped):
            self._game.view(seats, cursors, before := cursors.copy(), rows)
            if np.array_equal(cursors, before):
                return
            rows["last_command"] = self._last_command[first : first + len(seats)]
            yield self._codec.encode(rows)

    def _as_cursors(self, data: bytes | memoryview) -> tuple[Cursors, Cursors]:
        cursors = np.frombuffer(data, np.int64)
        cursors = cursors.reshape(2, len(self.viewers), len(cursors) // 2 // len(self.viewers))
        return cursors[0], cursors[1]
