"""The server's side of one Play stream, with no I/O: it checks each message and passes it to a room."""

import logging
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol, TypeVar

from google.protobuf.message import DecodeError as ProtobufError
from google.protobuf.message import Message

from fusewire.agent_api.server import messages
from fusewire.agent_api.server.members import Claim, Member
from fusewire.agent_api.server.room import Fault, FaultKind, Room
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.protocol import API_VERSION, ErrorCode, SessionError
from fusewire.protocol.session import (
    JOIN_SECONDS,
    MAX_NAME_LENGTH,
    MAX_REPEATS,
    MAX_REQUEST_BYTES,
    READY_SECONDS,
    TRANSITIONS,
    State,
)

log = logging.getLogger("fusewire.server")
Request = TypeVar("Request", bound=Message)
Admit = Callable[[pb.Join, float], tuple[Room, Claim | None]]


class Transport(Protocol):
    """A transport carries a session's responses to its client."""

    @property
    def backlog(self) -> int: ...

    def send(self, response: pb.PlayResponse) -> None: ...

    def end(self, error: SessionError | None) -> None:
        """Finish the call after what has been sent, with the error's status."""


@contextmanager
def contained(room: Room) -> Iterator[None]:
    """Make a fault of ours or the game's end this room and no other."""
    try:
        yield
    except Exception:
        _end_for_fault(room)


def _end_for_fault(room: Room) -> None:
    log.exception("fault", extra={"facts": {"room": room.settings.name}})
    try:
        room.close(SessionError(ErrorCode.INTERNAL, "a fault in the game or the server ended this room"))
    except Exception:  # its members are already told; only a watcher can have failed again
        log.exception("fault while closing", extra={"facts": {"room": room.settings.name}})


class Session:
    """A session is the server's side of one Play stream."""

    def __init__(self, transport: Transport, admit: Admit, forget: Callable[["Session"], None], now: float) -> None:
        self._transport, self._admit, self._forget = transport, admit, forget
        self.send = transport.send
        self.state, self.deadline = State.CONNECTED, now + JOIN_SECONDS
        self.room: Room | None = None
        self.error: SessionError | None = None  # why it ended early
        self._member: Member | None = None
        self._repeats, self._repeats_until = 0, now

    @property
    def backlog(self) -> int:
        return self._transport.backlog

    @property
    def wake_at(self) -> float:
        return min(self.deadline, self.room.wake_at) if self.room else self.deadline

    def receive(self, data: bytes, now: float) -> None:
        if self.state is State.CLOSED:
            return
        try:
            self._handle(data, now)
        except SessionError as error:
            self._depart(f"was refused: {error}", error, now, hold_seats=True)
        except Exception:
            if self.room is None:
                raise
            _end_for_fault(self.room)

    def drop(self, now: float) -> None:
        """The client has gone without a word."""
        self._depart("lost its connection", None, now, hold_seats=True)

    def advance(self, now: float) -> None:
        if now >= self.deadline:
            missing, seconds = ("Join", JOIN_SECONDS) if self.state is State.CONNECTED else ("Ready", READY_SECONDS)
            error = SessionError(ErrorCode.TIMED_OUT, f"no {missing} came within {seconds:.0f} s")
            self._depart(f"was refused: {error}", error, now, hold_seats=False)

    def close(self, error: SessionError | None) -> None:
        """End the stream. A room calls this for members that it has already let go."""
        if self.state is not State.CLOSED:
            self.state, self.deadline, self._member, self.error = State.CLOSED, math.inf, None, error
            if error:
                self.send(messages.goodbye(error))
            self._transport.end(error)
            self._forget(self)

    def _depart(self, why: str, error: SessionError | None, now: float, *, hold_seats: bool) -> None:
        member, fault = self._member, Fault(FaultKind.REFUSED if error else FaultKind.GONE, why)
        self.close(error)
        if member and self.room:
            with contained(self.room):
                self.room.leave(member, fault, now, hold_seats=hold_seats)

    def _handle(self, data: bytes, now: float) -> None:
        if len(data) > MAX_REQUEST_BYTES:
            raise SessionError(ErrorCode.TOO_LARGE, f"the request takes {len(data)} bytes, over {MAX_REQUEST_BYTES}")
        request = parse(pb.PlayRequest, data)
        kind = request.WhichOneof("message")
        if kind is None:
            raise SessionError(ErrorCode.BAD_MESSAGE, "the request holds none of join, ready, commands and leave")
        if (self.state, kind) not in TRANSITIONS:
            expected = " or ".join(legal for state, legal in TRANSITIONS if state is self.state)
            raise SessionError(ErrorCode.OUT_OF_ORDER, f"got {kind}, and expected {expected}")
        if kind == "leave":
            self._depart("left the match", None, now, hold_seats=False)
            return
        self.state = TRANSITIONS[self.state, kind]
        room, member = self.room, self._member
        if room is None or member is None:
            self._join(request.join, now)
        elif member.feed is None:
            self.deadline = math.inf
            room.ready(member, now)
        else:
            if request.commands.tick == member.feed.answered:
                self._count_repeat(now)
            room.receive(member.feed, request.commands, now)

    def _join(self, join: pb.Join, now: float) -> None:
        if join.api_version != API_VERSION:
            detail = f"api_version is {join.api_version}, and this server speaks {API_VERSION}"
            raise SessionError(ErrorCode.UNSUPPORTED_VERSION, detail)
        if len(join.name) > MAX_NAME_LENGTH or not join.name.isprintable():
            raise SessionError(ErrorCode.BAD_MESSAGE, f"a name is at most {MAX_NAME_LENGTH} printable characters")
        if join.encoding not in pb.Encoding.values():
            raise SessionError(ErrorCode.BAD_MESSAGE, f"{join.encoding} is not an encoding")
        self.room, claim = self._admit(join, now)
        if claim:
            claim.name = join.name or claim.name
        self.deadline = math.inf if self.room.strict else now + READY_SECONDS
        member = self.room.join(self, claim, now, as_json=join.encoding == pb.ENCODING_JSON)
        self._member = None if self.state is State.CLOSED else member  # its arrival may have ended the match

    def _count_repeat(self, now: float) -> None:
        """First answers cannot outrun the frames, so only repeats need a limit."""
        if now >= self._repeats_until:
            self._repeats, self._repeats_until = 0, now + 1
        self._repeats += 1
        if self._repeats > MAX_REPEATS:
            raise SessionError(ErrorCode.TOO_FAST, f"over {MAX_REPEATS} repeated answers in a second")


def parse(request_type: type[Request], data: bytes) -> Request:
    try:
        return request_type.FromString(data)
    except ProtobufError:
        raise SessionError(ErrorCode.BAD_MESSAGE, f"the request is not a {request_type.DESCRIPTOR.full_name}") from None
