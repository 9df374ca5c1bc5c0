"""The client's side of a Play stream, with no I/O. The blocking and asyncio clients are shells around it."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fusewire.agent_api.bot import Briefing, Result
from fusewire.agent_api.channels import DEFAULT_PORT
from fusewire.agent_api.frames import Frame, FrameBuffer
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import codec_for
from fusewire.protocol import API_VERSION, WIRE_VERSION, ErrorCode, FloorPlan, Record, Schema, SessionError
from fusewire.protocol.errors import printable
from fusewire.protocol.game import game_if_installed

_READY = pb.PlayRequest(ready=pb.Ready()).SerializeToString()
LEAVE = pb.PlayRequest(leave=pb.Leave()).SerializeToString()
RETRY_SECONDS = 0.2
LEAVE_SECONDS = 1.0


@dataclass(frozen=True, kw_only=True)
class Seating:
    """A seating says where to play. What is left out comes from the FUSEWIRE_* variables that a launched bot gets."""

    server: str | None = None
    room: str | None = None
    token: str | None = None
    seats: int | None = None
    team: int | None = None
    name: str = ""
    ca: str | None = None  # a PEM file to trust, for a server with a certificate of its own making
    patience: float = 5.0  # seconds to keep trying a server that is not there

    def __repr__(self) -> str:
        return f"Seating(server={self.address!r}, room={self.room!r})"  # never the token

    @property
    def address(self) -> str:
        return self.server or os.environ.get("FUSEWIRE_SERVER") or f"127.0.0.1:{DEFAULT_PORT}"

    def join(self) -> bytes:
        return pb.PlayRequest(join=self.request()).SerializeToString()

    def request(self) -> pb.Join:
        return pb.Join(
            api_version=API_VERSION,
            room=self.room or os.environ.get("FUSEWIRE_ROOM", ""),
            token=self.token or os.environ.get("FUSEWIRE_TOKEN", ""),
            seats=self.seats or int(os.environ.get("FUSEWIRE_SEATS") or 1),
            team=self.team,
            name=self.name,
        )


class Conversation:
    """Everything after the Welcome."""

    def __init__(self, response: pb.PlayResponse) -> None:
        _raise_goodbye(response)
        self.welcome = welcome = response.welcome
        self.schema = _schema(welcome)
        self.briefings = _briefings(welcome, self.schema)
        self.resume_token = welcome.resume_token
        self.realtime = welcome.rules.realtime
        self.result: Result | None = None
        self._codec = codec_for(self.schema)
        self.frames = FrameBuffer(self.schema, welcome.rules)
        self._broken: SessionError | None = None
        self._tick: int | None = None
        self._ready, self._answered = False, True

    def hear(self, responses: Sequence[pb.PlayResponse | SessionError]) -> None:
        """Take in some responses. One of them may set `result`. An error stands for the stream's breaking."""
        for response in responses:
            if isinstance(response, SessionError):
                self._broken = response
            elif response.HasField("frame"):
                self.frames.add(response.frame)
            elif response.HasField("result"):
                self.result = read_result(response.result)
            else:
                _raise_goodbye(response)

    @property
    def must_wait(self) -> bool:
        """This is true while there is no fresh frame, and one may still come."""
        return not (self.frames.is_fresh or self.result or self._broken)

    def take(self, now: float) -> Frame | None:
        """Hand over the newest frame, or None once they have run out."""
        if frame := self.frames.take(now):
            self._tick, self._answered = frame.tick, False
        elif self._broken and not self.result:
            raise self._broken
        return frame

    def answer(self, commands: Sequence[Record], debug: Sequence[bytes] = ()) -> bytes:
        if self._tick is None or (self._answered and not self.realtime):
            raise ValueError("send once for each frame, after it has come")
        if len(commands) not in (0, len(self.briefings)):
            raise ValueError(f"send a command for each of the {len(self.briefings)} seats, not {len(commands)}")
        encoded = [self._codec.encode_command(command) for command in commands]
        self._answered = True
        return pb.PlayRequest(commands=pb.Commands(tick=self._tick, commands=encoded, debug=debug)).SerializeToString()

    def owed(self) -> bytes | None:
        """Return what must be sent before waiting for a frame: Ready, or an acknowledgement of an unanswered one."""
        if not self._ready:
            self._ready = True
            return _READY
        if (tick := self.frames.tick_to_acknowledge()) is not None:
            self._tick, self._answered = tick, False
        return None if self._answered else self.answer(())


def parse_response(data: bytes) -> pb.PlayResponse | None:
    """Parse a response. None stands for a kind of message that a newer server knows and this client does not."""
    response = pb.PlayResponse.FromString(data)
    return response if response.WhichOneof("message") else None


def _raise_goodbye(response: pb.PlayResponse) -> None:
    if response.HasField("goodbye"):
        code = next((code for code in ErrorCode if code.number == response.goodbye.code), ErrorCode.INTERNAL)
        raise SessionError(code, printable(response.goodbye.detail))


def _schema(welcome: pb.Welcome) -> Schema:
    """An installed game's schema gives its own classes. Any other game is read from the Welcome's."""
    if welcome.wire_version != WIRE_VERSION:
        problem = f"the server writes wire version {welcome.wire_version}, and this client reads {WIRE_VERSION}"
        raise SessionError(ErrorCode.UNSUPPORTED_VERSION, f"{problem}: install the server's release")
    if (game := game_if_installed(welcome.game)) is None:
        return Schema.from_json(welcome.schema_json)
    own = game.schema
    theirs = Schema.from_json(welcome.schema_json) if welcome.schema_json else None
    if theirs is None and welcome.layout_version == own.layout_version:
        return own
    if theirs and (shared := own.shared_with(theirs)):
        return shared
    why = theirs.why_cannot_read(own) if theirs else "it sends no schema"
    problem = f"the server has {game.key} layout {welcome.layout_version}, and this client {own.layout_version}"
    raise SessionError(ErrorCode.UNSUPPORTED_VERSION, f"{problem}: install the server's release ({why})")


def _briefings(welcome: pb.Welcome, schema: Schema) -> list[Briefing]:
    rules, plan, floor_plan = welcome.rules, welcome.setup.floor_plan, None
    if welcome.setup.HasField("floor_plan"):
        heights = np.array(list(plan.heights_cm), np.int16).reshape(plan.rows, plan.columns)
        heights.flags.writeable = False  # the stream's seats share it
        floor_plan = FloorPlan(plan.cell_cm, heights)
    return [
        Briefing(
            seat=seat.seat,
            team=seat.team,
            seats=rules.seats,
            seed=seat.seed,
            schema=schema,
            tick_rate=rules.tick_rate,
            step=rules.step,
            realtime=rules.realtime,
            motor_model=rules.motor_model,
            floor_plan=floor_plan,
            facts=json.loads(welcome.setup.facts_json or "{}"),
        )
        for seat in welcome.seats
    ]


def read_result(result: pb.Result) -> Result:
    placements = [list(placement.seats) for placement in result.placements]
    return Result(
        list(result.score), placements, result.ticks, result.state_hash, json.loads(result.details_json or "{}")
    )


class BaseClient:
    """What both clients show once they are in."""

    _conversation: Conversation

    @property
    def briefings(self) -> list[Briefing]:
        """There is one for each seat, in the order of each frame's snapshots. A spectator has none."""
        return self._conversation.briefings

    @property
    def resume_token(self) -> str:
        """Connect with this as `token` after a dropped connection, to get the same seats back."""
        return self._conversation.resume_token

    @property
    def result(self) -> Result | None:
        """This says how the match ended, once the frames have run out."""
        return self._conversation.result
