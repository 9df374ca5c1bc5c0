"""What a newer server might send, made from what ours does."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import decode, encode
from fusewire.conformance.agent.scene import Rewrite, Scene
from fusewire.conformance.codec.drafts import prefixed, unknown_ids
from fusewire.conformance.protobuf import unknown_field
from fusewire.protocol.defusal import SCHEMA, Sound

_HEADER_BYTES = {field.name: field.offset // 8 for field in SCHEMA.header.fields}
_UNKNOWN_SOUND: dict[str, Any] = {"kind": 31, "teammate": False, "bearing": 90.0, "distance": 10.0}


def _each_snapshot(binary: Callable[[bytes], bytes], as_json: Callable[[dict[str, Any]], dict[str, Any]]) -> Rewrite:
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


def _with_blocks(data: bytes) -> bytes:
    later = [each for each in unknown_ids(SCHEMA) if each > SCHEMA.blocks_for("seat")[-1].id]
    return _raised(data, "block_count", 2) + prefixed(later[0], b"\x07") + prefixed(later[-1], bytes(range(255)))


def _with_sound(data: bytes) -> bytes:
    snapshot = decode(data)
    snapshot.sounds = [Sound(**_UNKNOWN_SOUND)]
    return encode(snapshot)


unknown_blocks = _each_snapshot(_with_blocks, lambda snapshot: {**snapshot, "weather": [{"rain": 7}]})
unknown_sound = _each_snapshot(_with_sound, lambda snapshot: {**snapshot, "sounds": [_UNKNOWN_SOUND]})


def unknown_messages(_: Scene, response: pb.PlayResponse) -> Iterator[pb.PlayResponse]:
    kind = response.WhichOneof("message")
    assert kind
    getattr(response, kind).MergeFromString(unknown_field(b"new"))
    yield pb.PlayResponse.FromString(unknown_field(b""))
    yield response


def newer(version: str) -> Rewrite:
    """The schema is left out, so a client that reads its layout from there cannot know this one either."""
    in_frames = _each_snapshot(lambda data: _raised(data, version, 1), lambda snapshot: snapshot)

    def rewrite(scene: Scene, response: pb.PlayResponse) -> Iterator[pb.PlayResponse]:
        if response.HasField("welcome"):
            setattr(response.welcome, version, getattr(response.welcome, version) + 1)
            response.welcome.schema_json = ""
        yield from in_frames(scene, response)

    return rewrite


def counting_skips(scene: Scene, response: pb.PlayResponse) -> Iterator[pb.PlayResponse]:
    if response.HasField("frame"):
        response.frame.skipped, scene.skipping = scene.skipping, 0
    yield response
