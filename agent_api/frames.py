"""The frames that a client has received and not yet handed over. There is no I/O here, and the time is an argument."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import codec_for
from fusewire.protocol import Schema
from fusewire.protocol.session import IN_FLIGHT_SECONDS

_PATIENCE_SECONDS = 2 * IN_FLIGHT_SECONDS  # for a fresher frame, which a server that has stalled may never send


@dataclass(frozen=True, slots=True)
class Frame:
    """A frame is one tick, as each of the stream's seats sees it."""

    tick: int
    snapshots: list[Any]
    skipped: int  # frames since the previous one that the server or the client left out
    data: Sequence[bytes]  # the snapshots as they travelled
    received: Sequence[tuple[int, Sequence[bytes]]] = ()  # the tick and data of each frame merged into this, in order


def window_for(tick_rate: int, step: int) -> int:
    """Return how many frames may be unanswered before the server skips."""
    return max(round(IN_FLIGHT_SECONDS * tick_rate / step), 1)


class FrameBuffer:
    """Merges frames into the newest, and knows whether that is worth handing over.

    In real time, the newest frame at hand can be old: the server stops once its window is full, and a caller that
    keeps the processor leaves frames unread. So a frame is fresh only if its tick shows that it was made after the
    caller asked for it.
    """

    def __init__(self, schema: Schema, rules: pb.Rules) -> None:
        self._decode, self._tick_rate = codec_for(schema).decode, rules.tick_rate if rules.realtime else 0
        self._window = window_for(rules.tick_rate, max(rules.step, 1))
        self._fleeting = [block for block in schema.blocks if block.fleeting and block.many]
        self._most_events = next((block.most for block in schema.blocks if block.name == "events" and block.many), 0)
        self.names: dict[int, str] = {}  # by seat, which only a spectator is sent
        self._newest: Frame | None = None
        self._unanswered = 0  # of the frames that are merged into it
        self._events: list[list[Any]] = []  # by snapshot: acknowledged, so the server will not repeat them
        self._taken_tick, self._taken_at = 0, math.inf
        self._wanted_tick, self._give_up_at = -math.inf, math.inf

    def ask(self, now: float) -> None:
        """The caller wants a frame. If it gave up a wait and asks again, it keeps its place, or it might get none."""
        if self._newest is None and self._taken_at <= now:
            self._wanted_tick = self._taken_tick + (now - self._taken_at) * self._tick_rate
            self._give_up_at = now + _PATIENCE_SECONDS

    def add(self, frame: pb.Frame) -> None:
        data, older, skipped = frame.snapshots[:], self._newest, frame.skipped
        snapshots = list(map(self._decode, data))
        received = [*(older.received if older else ()), (frame.tick, data)]
        if frame.names:
            self.names.update(frame.names)
        if older:
            skipped += older.skipped + (frame.tick > older.tick)
            for passed_over, snapshot in zip(older.snapshots, snapshots, strict=True):
                self._carry_over(passed_over, snapshot)
        self._newest = Frame(frame.tick, snapshots, skipped, data, received)
        self._unanswered += 1
        for more in frame.overflow:
            self._events = self._all_events(self._newest)
            self.add(more)

    @property
    def is_fresh(self) -> bool:
        return self._newest is not None and self._newest.tick >= self._wanted_tick and not self._has_more_events

    def patience(self, now: float) -> float | None:
        """Return how long to wait for a fresher frame, or None to wait for ever while there is none at all."""
        return None if self._newest is None else min(max(self._give_up_at - now, 0), _PATIENCE_SECONDS)

    def tick_to_acknowledge(self) -> int | None:
        """Return the newest frame's tick if the server waits for its acknowledgement, and keep its events."""
        if not self._newest or not self._unanswered or (self._unanswered < self._window and not self._has_more_events):
            return None
        self._unanswered, self._events = 0, self._all_events(self._newest)
        return self._newest.tick

    def take(self, now: float) -> Frame | None:
        frame, self._newest, self._unanswered = self._newest, None, 0
        if frame:
            self._taken_tick, self._taken_at = frame.tick, now
            if self._events:
                for snapshot, events in zip(frame.snapshots, self._all_events(frame), strict=True):
                    snapshot.events = events
                self._events = []
        return frame

    @property
    def _has_more_events(self) -> bool:
        """After a long gap, a full block means that the server may hold more."""
        frame, most = self._newest, self._most_events
        if not (frame and most and self._tick_rate and frame.skipped >= self._window):
            return False
        return any(len(getattr(snapshot, "events", ())) == most for snapshot in frame.snapshots)

    def _all_events(self, frame: Frame) -> list[list[Any]]:
        if not self._most_events or not all(hasattr(snapshot, "events") for snapshot in frame.snapshots):
            return []
        return [
            kept + [event for event in snapshot.events if event not in kept]
            for kept, snapshot in zip(self._events or [[]] * len(frame.snapshots), frame.snapshots, strict=True)
        ]

    def _carry_over(self, older: Any, newer: Any) -> None:
        """The server does not repeat sounds or radio, so those of a frame that is passed over move on."""
        for block in self._fleeting:
            if getattr(older, block.name, None):
                setattr(newer, block.name, (getattr(older, block.name) + getattr(newer, block.name))[-block.most :])
