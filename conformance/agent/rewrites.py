"""What a newer server might send, made from what ours does."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.conformance.agent.scene import Rewrite, Scene
from fusewire.conformance.codec.drafts import prefixed, unknown_ids
from fusewire.conformance.protobuf import unknown_field
from fusewire.protocol import Schema
from fusewire.protocol.declare import HEADER

_HEADER_BYTES = {field.name: field.offset // 8 for field in HEADER.fields}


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


def unknown_blocks(schema: Schema) -> Rewrite:
    last = max((block.id for block in schema.blocks_for("seat")), default=0)
    later = [each for each in unknown_ids(schema) if each > last]
    blocks = dict(zip(later[:1] + later[-1:], (b"\x07", bytes(range(255))), strict=False))
    more = b"".join(prefixed(*block) for block in blocks.items())
    return each_snapshot(
        lambda data: _raised(data, "block_count", len(blocks)) + more,
        lambda snapshot: {**snapshot, "weather": [{"rain": 7}]},
    )


def unknown_messages(_: Scene, response: pb.PlayResponse) -> Iterator[pb.PlayResponse]:
    kind = response.WhichOneof("message")
    assert kind
    getattr(response, kind).MergeFromString(unknown_field(b"new"))
    yield pb.PlayResponse.FromString(unknown_field(b""))
    yield response


def newer(version: str) -> Rewrite:
    """The schema is left out, so a client that reads its layout from there cannot know this one either."""
    in_frames = each_snapshot(lambda data: _raised(data, version, 1), lambda snapshot: snapshot)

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
