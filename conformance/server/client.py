"""The client with which a check talks to a server.

It will send anything, waits for nothing longer than its timeout, and gives back its seats afterwards.
"""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any, Literal, Self

import grpc
from google.protobuf import message as protobuf

from fusewire.agent_api.channels import PLAY_METHOD
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import codec_for
from fusewire.conformance.raw_messages import pack_command
from fusewire.conformance.report import BrokenRuleError, require
from fusewire.protocol import API_VERSION, DecodeError, ErrorCode, Schema

RoomKind = Literal["lockstep", "deadline", "real-time"]

_JOIN_SECONDS = 1.0


class MatchEndedError(BrokenRuleError):
    """A Result came in place of what a check waited for. That is no fault the first time."""


class SilenceError(BrokenRuleError):
    """Nothing came for the whole timeout."""


class BlockingCall:
    """A Play call through grpcio's ordinary blocking client, and the threads that serve it."""

    def __init__(self, channel: grpc.Channel) -> None:
        self.requests: SimpleQueue[bytes | None] = SimpleQueue()  # None is the last
        self.ended = threading.Event()
        self._threads: list[threading.Thread] = []
        play: Any = channel.stream_stream(PLAY_METHOD)
        self.responses = play(self._outgoing())
        if not self.responses.add_callback(self._on_end):
            self.ended.set()

    def cancel(self) -> None:
        self.responses.cancel()
        self.requests.put(None)

    def join(self) -> None:
        """Wait for the threads, once every call on the channel is over, since they share one.

        Python's exit freezes a daemon thread where it is. If one held the call's lock, its finaliser would hang.
        """
        self.ended.wait(_JOIN_SECONDS)
        for thread in self._threads:
            thread.join(_JOIN_SECONDS)

    # gRPC calls each of these on a thread of its own, which it gives no other way to wait for.

    def _outgoing(self) -> Iterator[bytes]:
        self._threads.append(threading.current_thread())
        yield from iter(self.requests.get, None)

    def _on_end(self) -> None:
        self._threads.append(threading.current_thread())
        self.ended.set()


class Stream:
    """One Play stream. A method that expects a response raises BrokenRuleError if another comes."""

    def __init__(self, channel: grpc.Channel, timeout: float) -> None:
        self.timeout = timeout
        self.welcome = pb.Welcome()
        self.has_left = False
        self._blocking = BlockingCall(channel)
        self._requests, self._call = self._blocking.requests, self._blocking.responses
        self._reader = ThreadPoolExecutor(1)
        self._next: Future[bytes | None] = self._reader.submit(self._read)

    def send(self, **message: Any) -> None:
        self.send_bytes(pb.PlayRequest(**message).SerializeToString())

    def send_bytes(self, data: bytes) -> None:
        self._requests.put(data)

    def answer(self, tick: int, **parts: Any) -> None:
        self.send(commands=pb.Commands(tick=tick, **parts))

    def half_close(self) -> None:
        self._requests.put(None)

    def drop(self) -> None:
        self._blocking.cancel()
        self._reader.shutdown(wait=False)

    def join(self) -> None:
        self._blocking.join()

    def is_silent_for(self, seconds: float) -> bool:
        return not wait([self._next], seconds).done

    def welcomed(self) -> pb.Welcome:
        self.welcome = self._expect("welcome", "a Welcome").welcome
        return self.welcome

    def frame(self) -> pb.Frame:
        return self._expect("frame", "a frame").frame

    def frames(self, until: str, seconds: float | None = None) -> Iterator[pb.Frame]:
        """Yield frames until the caller has what it waits for. If it never does, the rule is broken."""
        give_up = time.monotonic() + (seconds := seconds or self.timeout)
        while time.monotonic() < give_up:
            yield self.frame()
        raise BrokenRuleError(f"frames came for {seconds:g} s, and never {until}")

    def refused(self, code: ErrorCode) -> None:
        """Expect a Goodbye with exactly this code, after any frames, and then exactly its status."""
        wanted = f"a Goodbye with {code.name}"
        goodbye = self._expect("goodbye", wanted, past_frames=True).goodbye
        require(goodbye.code == code.number, f"expected {wanted}, and got {_described(goodbye)}")
        self.ends(code.status)

    def ends(self, status: str, *, past_frames: bool = False) -> None:
        self._expect(None, f"the status {status}", past_frames=past_frames)
        require(self._call.code().name == status, f"expected the status {status}, and got {self._status()}")

    def leave(self) -> None:
        self.send(leave=pb.Leave())
        self.ends("OK", past_frames=True)
        self.has_left = True

    def receive(self, wanted: str, *, past_frames: bool = False) -> pb.PlayResponse | None:
        """Return the next response of a known kind, or None once the stream has ended."""
        give_up = time.monotonic() + self.timeout
        while (left := give_up - time.monotonic()) > 0 and not self.is_silent_for(left):
            if (data := self._next.result()) is None:
                return None
            self._next = self._reader.submit(self._read)
            try:
                response = pb.PlayResponse.FromString(data)
            except protobuf.DecodeError:
                raise BrokenRuleError(f"expected {wanted}, and got bytes that are no PlayResponse") from None
            if response.WhichOneof("message") not in ((None, "frame") if past_frames else (None,)):
                return response
        raise SilenceError(f"expected {wanted}, and none came in {self.timeout:g} s")

    def described(self, response: pb.PlayResponse | None) -> str:
        if response is None:
            return f"the end of the stream, with status {self._status()}"
        if response.HasField("goodbye"):
            return _described(response.goodbye)
        return f"a {str(response.WhichOneof('message')).title()}"

    def _expect(self, kind: str | None, wanted: str, *, past_frames: bool = False) -> pb.PlayResponse:
        response = self.receive(wanted, past_frames=past_frames)
        found = None if response is None else response.WhichOneof("message")
        if found == "welcome":  # even one that should not have come holds seats, which must be given back
            assert response
            self.welcome = response.welcome
        if found != kind:
            error = MatchEndedError if found == "result" else BrokenRuleError
            raise error(f"expected {wanted}, and got {self.described(response)}")
        return response or pb.PlayResponse()

    def _read(self) -> bytes | None:
        try:
            return bytes(next(self._call))
        except (StopIteration, grpc.RpcError):
            return None

    def _status(self) -> str:
        details = self._call.details()
        return f"{self._call.code().name}{f' ({details[:200]})' if details else ''}"


def _described(goodbye: pb.Goodbye) -> str:
    name = next((code.name for code in ErrorCode if code.number == goodbye.code), f"code {goodbye.code}")
    return f"a Goodbye with {name} ({goodbye.detail[:200]})"


@dataclass(frozen=True)
class Target:
    """The server under test, with its rooms and the tokens that it takes."""

    address: str
    rooms: tuple[str, ...]
    token: str = field(default="", repr=False)  # a player's
    spectator_token: str = field(default="", repr=False)


@dataclass(frozen=True)
class RoomInfo:
    """A room, as its Welcome describes it."""

    name: str
    rules: pb.Rules
    schema: Schema

    @property
    def kind(self) -> RoomKind:
        return "real-time" if self.rules.realtime else "deadline" if self.rules.deadline_ms else "lockstep"

    @property
    def idle(self) -> bytes:
        return pack_command(self.schema, {})

    def decode(self, data: bytes) -> Any:
        try:
            return codec_for(self.schema).decode(data)
        except DecodeError as error:
            raise BrokenRuleError(f"a snapshot does not decode: {error}") from None


class CheckClient:
    """The streams that one check opens into a room."""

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
        """Join and get ready, and return the stream with its first frame."""
        stream = self.joined(**changes)
        stream.send(ready=pb.Ready())
        return stream, stream.frame()


@dataclass(frozen=True)
class ServerCheck:
    """One rule for servers, and the function that raises BrokenRuleError if a server breaks it."""

    name: str
    rule: str
    run: Callable[[CheckClient], object]
    slow: bool = False  # it waits out a long timer


def taken(room: RoomInfo, stream: Stream, tick: int) -> pb.Frame:
    """Acknowledge frames up to the first whose snapshots say that the commands for `tick` entered the game."""
    frames = stream.frames(f"one with last_command {tick}")
    while True:
        frame = next(frames)
        named = {room.decode(data).last_command for data in frame.snapshots}
        if named == {tick}:
            return frame
        require(room.kind != "lockstep", f"the frame after the answer to tick {tick} has last_command {named}")
        stream.answer(frame.tick)
