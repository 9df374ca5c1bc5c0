"""The situations that an agent meets in any game, and the rewrites that make our server look like a newer one."""

import asyncio
import json
from collections.abc import Callable, Iterator
from typing import Any

from fusewire.agent_api.server.auth import new_token
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.conformance.agent.scene import Rewrite, Scene, Situation
from fusewire.conformance.raw_messages import prefixed, unknown_field, unknown_ids
from fusewire.protocol import ErrorCode, GameSpec, Schema, SessionError
from fusewire.protocol.declare import HEADER

A_FEW_STEPS = 8
_SKIPS = (1, 0, 3, 0, 0, 2)  # frames; a command is held across any of these
_LONG_SKIP = 40
_HEADER_BYTES = {field.name: field.offset // 8 for field in HEADER.fields}


def _wrong_token(scene: Scene) -> None:
    scene.token = new_token()


def _close_the_room(scene: Scene) -> None:
    if scene.steps == A_FEW_STEPS:
        error = SessionError(ErrorCode.ROOM_CLOSED, "the conformance kit closed the room")
        asyncio.get_running_loop().call_soon(scene.room.close, error)  # a room cannot close in the middle of a step


def _skip(scene: Scene) -> None:
    scene.skipping = _LONG_SKIP if scene.steps == 2 else _SKIPS[scene.steps % len(_SKIPS)]
    for _ in range(scene.skipping):
        if not scene.game.finished:
            scene.match.advance(scene.match.step)


def _answers(scene: Scene) -> bool:
    return scene.has_commanded and (scene.steps >= A_FEW_STEPS or scene.game.finished)


def common_situations(
    spec: GameSpec, goal: Callable[[Any], object] = _answers, reaches: str = "plays on"
) -> Iterator[Situation]:
    """Yield the situations of any game. `goal` shows that the agent still plays, and `reaches` says it in words."""
    rule = "An agent joins as its FUSEWIRE_* variables say, gets ready with no floor plan, and answers with commands."
    yield Situation("session/join", rule, goal=_answers)
    yield Situation("session/result", "After the Result, an agent exits with code 0.", "finishes")
    yield Situation(
        "session/goodbye", "After a Goodbye, an agent exits by itself.", "stops", after_step=_close_the_room
    )
    rule = "After a Goodbye in place of the Welcome, an agent exits by itself."
    yield Situation("session/refused", rule, "stops", arrange=_wrong_token)

    rule = f"An agent answers each frame by that frame's tick, and {reaches} though frames are skipped."
    yield Situation("play/skipped-snapshots", rule, goal=goal, after_step=_skip, rewrite=_counting_skips)
    if max(spec.seat_range) > 1:
        rule = f"An agent sends a command for each of its seats, in the Welcome's order, and the last {reaches}."
        yield Situation("play/several-seats", rule, goal=goal, seats=(0, 1))
    rule = f"An agent {reaches} with a frame for every tick, and no motor model."
    yield Situation("play/other-rules", rule, goal=goal, settings={"step": 1, "motor": False})
    rule = f"An agent keeps answering a clock that does not wait for it, and {reaches}."
    yield Situation("play/real-time", rule, goal=goal, settings={"realtime": True})

    rule = f"An agent skips blocks that it does not know, and {reaches}."
    yield Situation("future/unknown-blocks", rule, goal=goal, rewrite=_unknown_blocks(spec.schema))
    rule = f"An agent ignores protobuf fields and kinds of response that it does not know, and {reaches}."
    yield Situation("future/unknown-messages", rule, goal=goal, rewrite=_unknown_messages)
    for what in ("wire", "layout"):
        rule = f"On a {what} version that it does not know, an agent sends no command, and exits by itself."
        yield Situation(f"future/newer-{what}", rule, "declines", rewrite=_newer(f"{what}_version"))


def each_snapshot(binary: Callable[[bytes], bytes], as_json: Callable[[dict[str, Any]], dict[str, Any]]) -> Rewrite:
    def rewrite(_: Scene, response: pb.PlayResponse) -> Iterator[pb.PlayResponse]:
        if response.HasField("frame"):
            frame = response.frame
            frame.snapshots[:] = [binary(data) for data in frame.snapshots]
            frame.snapshots_json[:] = [json.dumps(as_json(json.loads(text))) for text in frame.snapshots_json]
        yield response

    return rewrite


def _raised(data: bytes, header_field: str, by: int) -> bytes:
    changed = bytearray(data)
    changed[_HEADER_BYTES[header_field]] += by
    return bytes(changed)


def _unknown_blocks(schema: Schema) -> Rewrite:
    last = max((block.id for block in schema.blocks_for("seat")), default=0)
    later = [each for each in unknown_ids(schema) if each > last]
    blocks = dict(zip(later[:1] + later[-1:], (b"\x07", bytes(range(255))), strict=False))
    more = b"".join(prefixed(*block) for block in blocks.items())
    return each_snapshot(
        lambda data: _raised(data, "block_count", len(blocks)) + more,
        lambda snapshot: {**snapshot, "weather": [{"rain": 7}]},
    )


def _unknown_messages(_: Scene, response: pb.PlayResponse) -> Iterator[pb.PlayResponse]:
    kind = response.WhichOneof("message")
    assert kind
    getattr(response, kind).MergeFromString(unknown_field(b"new"))
    yield pb.PlayResponse.FromString(unknown_field(b""))
    yield response


def _newer(version: str) -> Rewrite:
    """Raise a version. The schema is left out, so that a client cannot learn the new layout from there."""
    in_frames = each_snapshot(lambda data: _raised(data, version, 1), lambda snapshot: snapshot)

    def rewrite(scene: Scene, response: pb.PlayResponse) -> Iterator[pb.PlayResponse]:
        if response.HasField("welcome"):
            setattr(response.welcome, version, getattr(response.welcome, version) + 1)
            response.welcome.schema_json = ""
        yield from in_frames(scene, response)

    return rewrite


def _counting_skips(scene: Scene, response: pb.PlayResponse) -> Iterator[pb.PlayResponse]:
    if response.HasField("frame"):
        response.frame.skipped, scene.skipping = scene.skipping, 0
    yield response
