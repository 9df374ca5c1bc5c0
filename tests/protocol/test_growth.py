"""A schema's identity is what it reads, and an older schema's bytes decode to today's classes."""

import json

import pytest
from grown import changed, grown_defusal
from msgspec.structs import replace
from wire_example import COMMAND, SNAPSHOT

from fusewire.agent_api.conversation import Conversation
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import codec_for, decode, decode_command, encode, reference
from fusewire.protocol import Schema, SessionError
from fusewire.protocol.defusal import SCHEMA, Snapshot

BLOCKS = {block.name: block for block in SCHEMA.blocks}
KINDS = BLOCKS["sounds"].fields[0].choices
REWORDED = changed(SCHEMA, "me", "x", meaning="Put another way.")
OLDER = {
    "reworded": REWORDED,
    "fewer kinds": changed(SCHEMA, "sounds", "kind", choices=KINDS[:-1]),
    "fewer blocks": replace(SCHEMA, blocks=tuple(b for b in SCHEMA.blocks if b.name not in ("motor", "radio"))),
    "another number": replace(SCHEMA, layout_version=9),
}
HARMFUL = {
    "me.x's `step` was (1, 100), and is (1, 50)": changed(SCHEMA, "me", "x", step=(1, 50)),
    "me.eye is gone; me.eyes is new, and needs a new block": changed(SCHEMA, "me", "eye", name="eyes"),
    f"sounds.kind no longer reads {len(KINDS) - 1} as {KINDS[-1]}": OLDER["fewer kinds"],
    "the block motor is gone; the block radio is gone": OLDER["fewer blocks"],
    "the new block twin is not optional, and older snapshots lack it": replace(
        SCHEMA, blocks=(*SCHEMA.blocks, replace(BLOCKS["me"], name="twin", id=250))
    ),
    "the game was defusal (id 1), and is defusal (id 7)": replace(SCHEMA, game_id=7),
}


def test_prose_is_no_part_of_identity_and_all_else_is():
    assert REWORDED.to_json() != SCHEMA.to_json()
    assert len({SCHEMA, REWORDED, Schema.from_json(SCHEMA.to_json())}) == 1
    assert len({*OLDER.values(), grown_defusal(), changed(SCHEMA, "me", "x", unit="ft")}) == len(OLDER) + 2


@pytest.mark.parametrize("why", HARMFUL)
def test_a_schema_says_why_it_cannot_read_an_older_one(why):
    assert HARMFUL[why].why_cannot_read(SCHEMA) == why


@pytest.mark.parametrize("read", [decode, reference.decode])
@pytest.mark.parametrize("how", OLDER)
def test_a_schema_that_ours_extends_decodes_to_our_classes(how, read):
    older = Schema.from_json(OLDER[how].to_json())
    assert SCHEMA.why_cannot_read(older) is None
    seen = read(codec_for(older).encode(SNAPSHOT), older)
    assert seen == (replace(SNAPSHOT, motor=None, radio=[]) if how == "fewer blocks" else SNAPSHOT)
    assert seen.enemies == SNAPSHOT.enemies != []
    assert decode_command(encode(COMMAND), older) == COMMAND


def test_a_schema_that_reads_bytes_another_way_gets_plain_classes():
    seen = decode(encode(SNAPSHOT), changed(SCHEMA, "me", "x", step=(1, 50)))
    assert not isinstance(seen, Snapshot)
    assert seen.me.x == 2 * SNAPSHOT.me.x


def test_command_blocks_change_no_key_that_an_older_reader_knows():
    without = replace(grown_defusal(), command_blocks=())
    known = json.loads(grown_defusal().to_json())
    del known["command_blocks"]
    assert known == json.loads(without.to_json())


def welcomed(schema):
    versions = {"wire_version": 1, "layout_version": schema.layout_version}
    return Conversation(pb.PlayResponse(welcome=pb.Welcome(game="defusal", schema_json=schema.to_json(), **versions)))


@pytest.mark.parametrize("schema", [*OLDER.values(), grown_defusal(), replace(grown_defusal(), layout_version=2)])
def test_a_client_reads_an_older_or_a_newer_server_into_its_own_classes(schema):
    data = bytearray(codec_for(schema if SCHEMA.why_cannot_read(schema) is None else SCHEMA).encode(SNAPSHOT))
    data[3] = schema.layout_version
    data[13] += 1
    data += bytes([200, 4, 1, 0, 2, 0])
    assert decode(data, welcomed(schema).schema).enemies == SNAPSHOT.enemies


def test_a_client_leaves_a_server_whose_bytes_mean_something_else():
    with pytest.raises(SessionError, match=r"install the server's release \(me.x's `step` was"):
        welcomed(changed(SCHEMA, "me", "x", step=(1, 50)))
