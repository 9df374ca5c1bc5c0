"""What a check works with: the room on offer, and streams into it whose seats are given back afterwards."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import grpc

from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import codec_for
from fusewire.conformance.codec.drafts import pack_command
from fusewire.conformance.report import BrokenRuleError, require
from fusewire.conformance.server.stream import Stream
from fusewire.protocol import API_VERSION, DecodeError, Schema

Kind = Literal["lockstep", "deadline", "real-time"]


@dataclass(frozen=True)
class Target:
    address: str
    rooms: tuple[str, ...]
    token: str = field(default="", repr=False)  # a player's
    spectator_token: str = field(default="", repr=False)


@dataclass(frozen=True)
class Offer:
    """A room, as its Welcome describes it."""

    name: str
    rules: pb.Rules
    schema: Schema

    @property
    def kind(self) -> Kind:
        return "real-time" if self.rules.realtime else "deadline" if self.rules.deadline_ms else "lockstep"

    @property
    def idle(self) -> bytes:
        return pack_command(self.schema, {})

    def decode(self, data: bytes) -> Any:
        try:
            return codec_for(self.schema).decode(data)
        except DecodeError as error:
            raise BrokenRuleError(f"a snapshot does not decode: {error}") from None


class Visit:
    def __init__(self, channel: grpc.Channel, target: Target, room: str, timeout: float) -> None:
        self.target, self.timeout = target, timeout
        self._channel, self._room = channel, room
        self._streams: list[Stream] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """The seats of a stream that was refused or dropped are held, so resume each and leave."""
        held = {stream.welcome.resume_token for stream in self._streams} - {""}
        for token in held - {stream.welcome.resume_token for stream in self._streams if stream.has_left}:
            with contextlib.suppress(BrokenRuleError):
                self.joined(token=token).leave()
        for stream in self._streams:
            stream.drop()
        for stream in self._streams:
            stream.join()

    def open(self) -> Stream:
        self._streams.append(Stream(self._channel, self.timeout))
        return self._streams[-1]

    def request(self, **changes: Any) -> pb.Join:
        usual = {"api_version": API_VERSION, "room": self._room, "token": self.target.token, "name": "conformance"}
        return pb.Join(**{**usual, **changes})

    def joining(self, **changes: Any) -> Stream:
        stream = self.open()
        stream.send(join=self.request(**changes))
        return stream

    def joined(self, **changes: Any) -> Stream:
        stream = self.joining(**changes)
        stream.welcomed()
        return stream

    def playing(self, **changes: Any) -> tuple[Stream, pb.Frame]:
        """A stream that is ready, and its first frame."""
        stream = self.joined(**changes)
        stream.send(ready=pb.Ready())
        return stream, stream.frame()


@dataclass(frozen=True)
class Check:
    name: str
    rule: str
    run: Callable[[Visit], object]
    slow: bool = False  # it waits out a long timer


def taken(room: Offer, stream: Stream, tick: int) -> pb.Frame:
    """Acknowledge frames up to the first whose snapshots say that the commands for `tick` entered the game."""
    frames = stream.frames(f"one with last_command {tick}")
    while True:
        frame = next(frames)
        named = {room.decode(data).last_command for data in frame.snapshots}
        if named == {tick}:
            return frame
        require(room.kind != "lockstep", f"the frame after the answer to tick {tick} has last_command {named}")
        stream.answer(frame.tick)
