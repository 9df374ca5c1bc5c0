"""Checks of frames and their answers: commands, debug bytes, ticks, JSON and spectators."""

import json
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.conformance.codec.vectors import command_vectors
from fusewire.conformance.raw_messages import idle_raws, illegal_raws, pack, pack_command, prefixed
from fusewire.conformance.report import BrokenRuleError, NotRunError, require
from fusewire.conformance.server.client import CheckClient, RoomInfo, ServerCheck, Stream, taken
from fusewire.conformance.server.handshake import refused_join
from fusewire.protocol import ErrorCode
from fusewire.protocol.session import MAX_DEBUG_BYTES, MAX_REPEATS

_FAR_AHEAD = 1_000_000  # ticks
_JSON = {"encoding": pb.ENCODING_JSON}


def command_checks(room: RoomInfo) -> Iterator[ServerCheck]:
    idle, schema = room.idle, room.schema

    def refusal(name: str, rule: str, code: ErrorCode = ErrorCode.BAD_COMMAND, **parts: Any) -> ServerCheck:
        return ServerCheck(f"commands/{name}", f"{rule} is {code.name}.", partial(_refused, {"seats": 2}, parts, code))

    def twin(name: str, rule: str, **parts: Any) -> ServerCheck:
        return ServerCheck(f"commands/{name}", rule, partial(_accepted, room, parts))

    yield ServerCheck("commands/frame", "A frame has a snapshot for each seat, in order.", partial(_frame, room))
    yield twin("idle", "Commands enter the game, and last_command names their tick.", commands=[idle, idle])
    yield refusal("too-few", "One command for two seats", commands=[idle])
    yield refusal("too-many", "Three commands for two seats", commands=[idle] * 3)
    for name, data in {"empty": b"", "a-byte-short": idle[:-1], "a-byte-long": idle + b"\0"}.items():
        yield refusal(name, "A command of the wrong length", commands=[idle, data])
    yield refusal("json-on-a-binary-stream", "A command in the other encoding", commands_json=["{}", "{}"])
    for field in schema.whole_command.fields:
        for end, raw in illegal_raws(field):
            last = field.low if end == "lowest" else field.high
            legal, illegal = (pack_command(schema, {field.name: each}) for each in (last, raw))
            yield twin(f"{field.name}-{end}", f"Raw {last} is legal in {field.name}.", commands=[idle, legal])
            yield refusal(f"{field.name}-past-{end}", f"Raw {raw} in {field.name}", commands=[idle, illegal])
    for block in schema.command_blocks:
        name, record = f"block-{block.name}", pack(block, idle_raws(block))
        sent = prefixed(block.id, record)
        yield twin(name, "A known command block is legal, even if it is idle.", commands=[idle, idle + sent])
        yield refusal(f"{name}-twice", "A command block that is repeated", commands=[idle, idle + sent * 2])
        yield refusal(f"{name}-cut", "A command block that is cut short", commands=[idle, idle + sent[:-1]])
        longer = idle + prefixed(block.id, record + b"\0")
        yield refusal(f"{name}-too-long", "A command block of the wrong length", commands=[idle, longer])
    unknown = max(set(range(256)) - {block.id for block in schema.command_blocks})
    yield refusal("unknown-block", "An unknown command block", commands=[idle, idle + prefixed(unknown, b"\0")])
    most = bytes(MAX_DEBUG_BYTES)
    yield twin("most-debug", f"A seat may send {len(most):,} debug bytes.", commands=[idle, idle], debug=[most, b""])
    yield refusal("too-much-debug", "A byte more", ErrorCode.TOO_LARGE, debug=[b"", most + b"\0"])
    yield refusal("too-few-debug", "Debug bytes for one of two seats", ErrorCode.BAD_MESSAGE, debug=[b"x"])
    yield refusal("before-the-tick", "A bad command for a bad tick", tick=2**31, commands=[idle])


def tick_checks(room: RoomInfo) -> Iterator[ServerCheck]:
    yield ServerCheck("ticks/future", "An answer to a tick that is yet to come is BAD_TICK.", _future)
    yield ServerCheck("ticks/older", "An answer to a frame before the last one answered is BAD_TICK.", _older)
    yield ServerCheck("ticks/bare", "A bare acknowledgement is no command, and frames go on.", partial(_bare, room))
    if room.rules.realtime:
        rule = f"In real time, a frame may be answered again {MAX_REPEATS} times a second."
        yield ServerCheck("ticks/repeats", rule, partial(_repeats, room))
        yield ServerCheck(
            "ticks/too-fast", "More repeats than that are TOO_FAST.", partial(_again, 4 * MAX_REPEATS, room)
        )
    else:
        yield ServerCheck(
            "ticks/twice", "In lockstep, a second answer to a frame is BAD_TICK.", partial(_again, 1, room)
        )


def json_checks(room: RoomInfo) -> Iterator[ServerCheck]:
    if room.rules.realtime:
        rule = "JSON in a real-time room is NOT_ALLOWED."
        yield ServerCheck("json/refused", rule, partial(refused_join, _JSON, ErrorCode.NOT_ALLOWED))
        return
    yield ServerCheck("json/play", "Under JSON, snapshots and commands are objects.", partial(_json, room))
    wrong = {"not-json": "{", "not-an-object": "[]", "unknown-field": '{"no_such_field": 1}'}
    for vector in command_vectors(room.schema):
        if vector.refused and vector.name.endswith(("past-highest", "unnamed")):
            wrong[vector.name.partition("/")[2]] = json.dumps(vector.encode)
    for name, text in wrong.items():
        run = partial(_refused, _JSON, {"commands_json": [text]}, ErrorCode.BAD_COMMAND)
        yield ServerCheck(f"json/{name}", f"The command {text} is BAD_COMMAND.", run)
    run = partial(_refused, _JSON, {"commands": [room.idle]}, ErrorCode.BAD_COMMAND)
    yield ServerCheck("json/binary-command", "A command in the other encoding is BAD_COMMAND.", run)


def spectator_checks(room: RoomInfo) -> Iterator[ServerCheck]:
    yield ServerCheck("spectator/view", "A spectator has no seats, and one snapshot a frame.", partial(_watching, room))
    yield ServerCheck("spectator/commands", "A spectator's command is NOT_ALLOWED.", partial(_meddling, room))


def _refused(join: Mapping[str, Any], parts: Mapping[str, Any], code: ErrorCode, client: CheckClient) -> None:
    stream, frame = client.playing(**join)
    stream.answer(**{"tick": frame.tick, **parts})
    stream.refused(code)


def _accepted(room: RoomInfo, parts: Mapping[str, Any], client: CheckClient) -> None:
    stream, frame = client.playing(seats=2)
    stream.answer(frame.tick, **parts)
    taken(room, stream, frame.tick)


def _frame(room: RoomInfo, client: CheckClient) -> None:
    stream, frame = client.playing(seats=room.rules.seats)
    found = [(snapshot.seat, snapshot.tick) for snapshot in map(room.decode, frame.snapshots)]
    wanted = [(seat.seat, frame.tick) for seat in stream.welcome.seats]
    require(found == wanted, f"the snapshots' seats and ticks are {found}, and must be {wanted}")
    require(not frame.snapshots_json, "a binary stream got snapshots_json")


def _future(client: CheckClient) -> None:
    stream, frame = client.playing()
    stream.answer(frame.tick + _FAR_AHEAD)
    stream.refused(ErrorCode.BAD_TICK)


def _older(client: CheckClient) -> None:
    stream, first = client.playing()
    stream.answer(first.tick)
    stream.answer(stream.frame().tick)
    stream.answer(first.tick)
    stream.refused(ErrorCode.BAD_TICK)


def _bare(room: RoomInfo, client: CheckClient) -> None:
    stream, frame = client.playing()
    first = frame.tick
    for _ in range(room.rules.tick_rate // room.rules.step // 2):  # twice the window
        stream.answer(frame.tick)
        frame = stream.frame()
    named = [room.decode(data).last_command for data in frame.snapshots]
    require(all(tick is None or tick < first for tick in named), f"last_command became {named}")


def _repeats(room: RoomInfo, client: CheckClient) -> None:
    stream, frame = client.playing()
    for _ in range(1 + MAX_REPEATS):
        stream.answer(frame.tick, commands=[room.idle])
    stream.answer(later := stream.frame().tick, commands=[room.idle])
    taken(room, stream, later)


def _again(repeats: int, room: RoomInfo, client: CheckClient) -> None:
    stream, frame = client.playing()
    for _ in range(1 + repeats):
        stream.answer(frame.tick)
    stream.refused(ErrorCode.TOO_FAST if room.rules.realtime else ErrorCode.BAD_TICK)


def _json(room: RoomInfo, client: CheckClient) -> None:
    stream, first = client.playing(**_JSON)
    stream.answer(first.tick, commands_json=["{}"])
    keys = {"tick", "seat", "last_command", *(block.name for block in room.schema.blocks_for("seat"))}
    for frame in stream.frames(f"one with last_command {first.tick}"):
        require(len(frame.snapshots_json) == 1 and not frame.snapshots, "a frame must have one of snapshots_json only")
        try:
            snapshot = dict(json.loads(frame.snapshots_json[0]))
        except (ValueError, TypeError, RecursionError):
            raise BrokenRuleError("a snapshot is not a JSON object") from None
        require(keys <= set(snapshot), f"a snapshot lacks {sorted(keys - set(snapshot))}")
        require(snapshot["tick"] == frame.tick, f"frame {frame.tick} holds a snapshot of another tick")
        if snapshot["last_command"] == first.tick:
            return
        stream.answer(frame.tick)


def _spectating(client: CheckClient) -> tuple[Stream, pb.Frame]:
    if not client.target.spectator_token:
        raise NotRunError("FUSEWIRE_SPECTATOR_TOKEN is not set")
    client.playing()  # so that a match is on
    return client.playing(token=client.target.spectator_token)


def _watching(room: RoomInfo, client: CheckClient) -> None:
    stream, frame = _spectating(client)
    require(not stream.welcome.seats, "a spectator was given seats")
    seats = [room.decode(data).seat for data in frame.snapshots]
    require(seats == [None], f"the frame has snapshots for the seats {seats}")


def _meddling(room: RoomInfo, client: CheckClient) -> None:
    stream, frame = _spectating(client)
    stream.answer(frame.tick, commands=[room.idle])
    stream.refused(ErrorCode.NOT_ALLOWED)
