"""Checks of how streams end and resume: drops, errors, Leave and the Result."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial

from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.conformance.report import BrokenRuleError, require
from fusewire.conformance.server.client import CheckClient, RoomInfo, ServerCheck, Stream, taken
from fusewire.conformance.server.handshake import NO_SUCH, refused_join
from fusewire.protocol import ErrorCode

_LONGEST_MATCH_SECONDS = 2 * 3600  # of game time


def resume_checks(room: RoomInfo) -> Iterator[ServerCheck]:
    for name, end in {"drop": Stream.drop, "half-close": _half_close, "error": _err}.items():
        rule = "The seats of a stream that ends early are held, and its resume token gets them back."
        yield ServerCheck(f"resume/after-{name}", rule, partial(_resumes, room, end))
    yield ServerCheck("resume/replaced", "A stream whose seats are resumed by another ends with REPLACED.", _replaced)
    yield ServerCheck("resume/no-room", "A resume token needs no room name, and fixes the seats.", _token_decides)
    yield ServerCheck("resume/other-room", "A resume token with another room's name is BAD_TOKEN.", _other_room)
    yield ServerCheck(
        "resume/after-leave", "Leave frees the seats at once, and ends their token.", partial(_left, room)
    )


def result_checks(room: RoomInfo) -> Iterator[ServerCheck]:
    rule = "A match ends with its last frame, a Result that places every seat once, and OK."
    yield ServerCheck("result/match", rule, partial(_result, room), slow=room.rules.realtime)


def _half_close(stream: Stream) -> None:
    stream.half_close()
    response = stream.receive("the end of the stream", past_frames=True)
    require(not (response and response.HasField("welcome")), "a second Welcome came")


def _err(stream: Stream) -> None:
    stream.send(ready=pb.Ready())
    stream.receive("a Goodbye", past_frames=True)


def _resumes(room: RoomInfo, end: Callable[[Stream], None], client: CheckClient) -> None:
    witness, _ = client.playing()
    stream, _ = client.playing(seats=room.rules.seats - 1)
    end(stream)
    try:
        refused_join({}, ErrorCode.ROOM_FULL, client)
        resumed = client.joined(token=stream.welcome.resume_token)
    finally:
        witness.leave()  # if the match has ended and freed the seats, this finds its Result
    require(resumed.welcome.seats == stream.welcome.seats, "it came back with other seats, teams or seeds")
    resumed.send(ready=pb.Ready())
    resumed.answer(tick := resumed.frame().tick, commands=[room.idle] * len(resumed.welcome.seats))
    taken(room, resumed, tick)


def _replaced(client: CheckClient) -> None:
    stream, _ = client.playing()
    client.joined(token=stream.welcome.resume_token)
    stream.refused(ErrorCode.REPLACED)


def _token_decides(client: CheckClient) -> None:
    welcome = client.joined(team=0).welcome
    again = client.joined(token=welcome.resume_token, room="", seats=2, team=1).welcome
    require((again.room, again.seats) == (welcome.room, welcome.seats), "it gave another room or other seats")


def _other_room(client: CheckClient) -> None:
    refused_join({"token": client.joined().welcome.resume_token, "room": NO_SUCH}, ErrorCode.BAD_TOKEN, client)


def _left(room: RoomInfo, client: CheckClient) -> None:
    stream, _ = client.playing(seats=room.rules.seats)
    stream.leave()
    refused_join({"token": stream.welcome.resume_token}, ErrorCode.BAD_TOKEN, client)
    client.joined(seats=room.rules.seats)


def _result(room: RoomInfo, client: CheckClient) -> None:
    stream, frame = client.playing(seats=room.rules.seats)
    while True:
        require(frame.tick < _LONGEST_MATCH_SECONDS * room.rules.tick_rate, "the match of idle seats does not end")
        stream.answer(frame.tick)
        response = stream.receive("a frame or the Result")
        if response is None or not response.HasField("frame"):
            break
        require(response.frame.tick > frame.tick, f"tick {response.frame.tick} followed {frame.tick}")
        frame = response.frame
    if response is None or not response.HasField("result"):
        raise BrokenRuleError(f"expected the Result, and got {stream.described(response)}")
    result, teams = response.result, {seat.team for seat in stream.welcome.seats}
    stream.ends("OK")
    # A stream that has fallen behind may have had the last frame skipped.
    on_time = result.ticks == frame.tick if room.kind == "lockstep" else result.ticks >= frame.tick
    require(on_time, f"ticks is {result.ticks}, and the last frame was {frame.tick}")
    require(len(result.score) == len(teams), f"there are {len(teams)} teams and {len(result.score)} scores")
    groups = [list(placement.seats) for placement in result.placements]
    placed = sorted(seat for group in groups for seat in group)
    require(placed == list(range(room.rules.seats)), f"the placements are {groups}")
    require(all(group == sorted(group) for group in groups), f"the placements {groups} are not in rising order")
    require(re.fullmatch(r"[0-9a-fA-F]{64}", result.state_hash), "state_hash is not a SHA-256 in hex")
    require(_is_json_object(result.details_json), "details_json is not a JSON object")
    refused_join({"token": stream.welcome.resume_token}, ErrorCode.BAD_TOKEN, client)


def _is_json_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False
