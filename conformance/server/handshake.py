"""Checks of the Join and its Welcome, the order of messages, and messages that are not messages."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from fusewire.agent_api.channels import is_loopback
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.conformance.raw_messages import unknown_field
from fusewire.conformance.report import NotRunError, require
from fusewire.conformance.server.client import CheckClient, RoomInfo, ServerCheck, Stream
from fusewire.protocol import API_VERSION, WIRE_VERSION, ErrorCode
from fusewire.protocol.session import MAX_NAME_LENGTH, MAX_REQUEST_BYTES, MAX_STEP, TRANSITIONS, State

NO_SUCH = "no-such-thing-in-conformance"


def join_checks(room: RoomInfo) -> Iterator[ServerCheck]:
    yield ServerCheck("join/welcome", "A Welcome states the versions, rules, seats and token.", partial(_welcome, room))
    seats, newer = room.rules.seats, API_VERSION + 1
    refusals: list[tuple[str, dict[str, Any], ErrorCode]] = [
        ("no-version", {"api_version": 0}, ErrorCode.UNSUPPORTED_VERSION),
        ("newer-version", {"api_version": newer}, ErrorCode.UNSUPPORTED_VERSION),
        ("name-too-long", {"name": "x" * (MAX_NAME_LENGTH + 1)}, ErrorCode.BAD_MESSAGE),
        ("unprintable-name", {"name": "two\nlines"}, ErrorCode.BAD_MESSAGE),
        ("unknown-encoding", {"encoding": 99}, ErrorCode.BAD_MESSAGE),
        ("unknown-token", {"token": NO_SUCH}, ErrorCode.BAD_TOKEN),
        ("unknown-room", {"room": NO_SUCH}, ErrorCode.NO_SUCH_ROOM),
        ("too-many-seats", {"seats": seats + 1}, ErrorCode.ROOM_FULL),
        ("billions-of-seats", {"seats": 2**32 - 1}, ErrorCode.ROOM_FULL),
        ("too-many-seats-on-a-team", {"seats": seats, "team": 0}, ErrorCode.ROOM_FULL),
        ("version-before-token", {"api_version": newer, "token": NO_SUCH}, ErrorCode.UNSUPPORTED_VERSION),
        ("token-before-room", {"token": NO_SUCH, "room": NO_SUCH}, ErrorCode.BAD_TOKEN),
    ]
    for name, changes, code in refusals:
        what = " and ".join(f"{key} {value!r}" for key, value in changes.items())
        yield ServerCheck(f"join/{name}", f"A Join with {what} is {code.name}.", partial(refused_join, changes, code))
    yield ServerCheck(
        "join/longest-name",
        f"A name may have {MAX_NAME_LENGTH} characters, however many bytes they take.",
        lambda client: client.joined(name="é" * MAX_NAME_LENGTH),
    )
    yield ServerCheck(
        "join/room-case", "Room names ignore case.", lambda client: client.joined(room=room.name.swapcase())
    )
    yield ServerCheck("join/no-token", "A Join with no token is BAD_TOKEN, except on loopback.", _no_token)
    yield ServerCheck("join/team", "A Join that names a team sits with it.", _team)
    yield ServerCheck("join/full", "One stream may hold every seat, and the next is ROOM_FULL.", partial(_full, room))


def order_checks(room: RoomInfo) -> Iterator[ServerCheck]:
    for state in (State.CONNECTED, State.WELCOMED, State.READY):
        for kind in ("join", "ready", "commands"):
            if (state, kind) not in TRANSITIONS:
                rule = f"In the state {state}, {kind} is OUT_OF_ORDER."
                yield ServerCheck(f"order/{kind}-when-{state}", rule, partial(_out_of_order, state, kind))
        yield ServerCheck(f"order/leave-when-{state}", "Leave ends a stream with OK.", partial(_leave, state))
    yield ServerCheck("order/ready-before-welcome", "A client need not wait for the Welcome to send Ready.", _pipelined)


def message_checks(room: RoomInfo) -> Iterator[ServerCheck]:
    garbage = {
        "empty": b"",
        "garbage": b"\xff" * 16,
        "cut-short": pb.PlayRequest(join=pb.Join(name="conformance")).SerializeToString()[:-1],
        "not-utf-8": pb.PlayRequest(join=pb.Join(name="?")).SerializeToString()[:-1] + b"\xff",
        "unknown-kind": unknown_field(b""),
    }
    rule = "A request that does not parse, or holds no message that the server knows, is BAD_MESSAGE."
    for state in (State.CONNECTED, State.READY):
        for name, data in garbage.items():
            yield ServerCheck(f"messages/{name}-when-{state}", rule, partial(_garbage, state, data))
    rule = f"A request may take {MAX_REQUEST_BYTES:,} bytes, in fields that the server does not know."
    yield ServerCheck("messages/largest", rule, lambda client: _padded(client, MAX_REQUEST_BYTES).welcomed())
    rule = f"A request of over {MAX_REQUEST_BYTES:,} bytes is TOO_LARGE."
    yield ServerCheck(
        "messages/too-large", rule, lambda client: _padded(client, MAX_REQUEST_BYTES + 1).refused(ErrorCode.TOO_LARGE)
    )


def refused_join(changes: dict[str, Any], code: ErrorCode, client: CheckClient) -> None:
    client.joining(**changes).refused(code)


def _welcome(room: RoomInfo, client: CheckClient) -> None:
    welcome, schema = client.joined(seats=0).welcome, room.schema
    wanted = {"api_version": API_VERSION, "wire_version": WIRE_VERSION}
    for name, value in {**wanted, "game": schema.game, "layout_version": schema.layout_version}.items():
        require(getattr(welcome, name) == value, f"{name} is {getattr(welcome, name)!r}, and must be {value!r}")
    require(welcome.room.lower() == room.name.lower(), f"room is {welcome.room!r}")
    require(welcome.behaviour_version, "behaviour_version is not set")
    require(welcome.rules.step <= MAX_STEP, f"rules.step is {welcome.rules.step}")
    require(len(welcome.seats) == 1, f"seats 0 means 1, and it gave {len(welcome.seats)}")
    require(welcome.seats[0].seed < 2**53, "the seat's seed is not below 2^53")
    require(welcome.resume_token, "there is no resume_token")
    plan = welcome.setup.floor_plan
    require(len(plan.heights_cm) == plan.rows * plan.columns, "the floor plan does not have a height for each cell")


def _no_token(client: CheckClient) -> None:
    if not client.target.token:
        raise NotRunError("the server admits guests")
    if is_loopback(client.target.address.rpartition(":")[0]):
        trial = client.joining(token="")
        if (response := trial.receive("an answer")) and response.HasField("welcome"):
            trial.leave()
            raise NotRunError("the server admits guests")
    refused_join({"token": ""}, ErrorCode.BAD_TOKEN, client)


def _team(client: CheckClient) -> None:
    for team in (1, 0):
        teams = [seat.team for seat in client.joined(team=team).welcome.seats]
        require(teams == [team], f"asked for team {team}, and got seats on {teams}")


def _full(room: RoomInfo, client: CheckClient) -> None:
    seats = client.joined(seats=room.rules.seats).welcome.seats
    numbers = [seat.seat for seat in seats]
    require(sorted(numbers) == list(range(room.rules.seats)), f"asked for every seat, and got {numbers}")
    require(len({seat.seed for seat in seats}) == len(seats), "two seats have the same seed")
    refused_join({}, ErrorCode.ROOM_FULL, client)


def _stream_in(state: State, client: CheckClient) -> Stream:
    if state is State.READY:
        return client.playing()[0]
    return client.joined() if state is State.WELCOMED else client.open()


def _out_of_order(state: State, kind: str, client: CheckClient) -> None:
    stream = _stream_in(state, client)
    stream.send(**{kind: {"join": client.request(), "ready": pb.Ready(), "commands": pb.Commands()}[kind]})
    stream.refused(ErrorCode.OUT_OF_ORDER)


def _leave(state: State, client: CheckClient) -> None:
    _stream_in(state, client).leave()


def _pipelined(client: CheckClient) -> None:
    stream = client.joining()
    stream.send(ready=pb.Ready())
    stream.welcomed()
    stream.frame()


def _garbage(state: State, data: bytes, client: CheckClient) -> None:
    stream = _stream_in(state, client)
    stream.send_bytes(data)
    stream.refused(ErrorCode.BAD_MESSAGE)


def _padded(client: CheckClient, size: int) -> Stream:
    join = pb.PlayRequest(join=client.request()).SerializeToString()
    overhead = len(unknown_field(bytes(size))) - size
    stream = client.open()
    stream.send_bytes(join + unknown_field(bytes(size - len(join) - overhead)))
    return stream
