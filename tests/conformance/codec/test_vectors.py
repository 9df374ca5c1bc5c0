import json
import struct
from typing import Annotated

import msgspec
import pytest

from fusewire.conformance.codec import testee
from fusewire.conformance.codec.runner import judge
from fusewire.conformance.codec.vectors import SHIPPED, derived_files, export, own_schemas, vectors_of
from fusewire.conformance.raw_messages import pack, values_of
from fusewire.protocol import Carried, FusewireError, InBlock, Record, View, Wire, declare
from fusewire.protocol.defusal import SCHEMA
from support import fusewire

VECTORS = {vector.name: vector for vector in vectors_of(SCHEMA)}


@pytest.mark.parametrize("schema", own_schemas(), ids=lambda schema: schema.game)
def test_the_shipped_vectors_are_not_stale(schema):
    shipped = {path.name: path.read_text() for path in (SHIPPED / schema.game).iterdir()}
    stale = {name for name, _ in shipped.items() ^ derived_files(schema).items()}
    assert not stale, "run `make generate`"


def test_names_are_distinct_and_each_refusal_has_a_legal_twin():
    assert len(VECTORS) == len(vectors_of(SCHEMA))
    for vector in VECTORS.values():
        if vector.refused:
            twin = VECTORS[vector.twin]
            assert (twin.refused, twin.part) == (False, vector.part), vector.name


def test_every_field_has_a_vector_and_every_reserved_value_is_null():
    for block in SCHEMA.blocks:
        for field in block.fields:
            assert f"fields/{block.name}.{field.name}-highest" in VECTORS
            if field.absent is not None:
                held = VECTORS[f"withheld/{block.name}.{field.name}"].ok[block.name]
                assert (held[-1] if block.many else held)[field.name] is None


def test_the_writer_agrees_with_bytes_worked_out_by_hand():
    blocks = {block.name: block for block in SCHEMA.blocks}
    sound = {"kind": 4, "teammate": 1, "bearing": 6, "distance": 31}
    assert pack(blocks["sounds"], sound) == struct.pack("<H", 0b11111_00110_1_00100)
    assert values_of(blocks["sounds"], sound) == {"kind": "rifle", "teammate": True, "bearing": 90, "distance": 62}
    for name, move_x, yaw in [
        ("rounding/move_x-negative-half-above-odd", -12, 0xFFFF),  # -0.125
        ("rounding/move_x-positive-half-above-even", 13, 0xFFFF),  # 0.125
        ("wrapping/yaw-negative", 0, 27_000),  # -90
    ]:
        assert VECTORS[name].ok == struct.pack("<bbHhHI", move_x, 0, yaw, -32768, 63 << 10, 2**32 - 1).hex()


class Ball(Record):
    at: Annotated[tuple[float, float], Wire("i16", "Where.", step="1/64", count=2)]
    spin: Annotated[float | None, Wire("u8", "Its heading.", step="1.5", wraps=True)]


class Billiards(View):
    balls: Annotated[list[Ball], Carried(9, "All.", most=51)]


class Push(Record):
    stick: Annotated[tuple[float, float], Wire("i8", "Which way.", step="0.01", low=-1, high=1, count=2)] = (0, 0)
    face: Annotated[float, Wire("u8", "Which way.", step="1.5", wraps=True)] = 0
    chalk: Annotated[bool, Wire("u8", "Chalk the cue."), InBlock(2, "chalking")] = False
    english: Annotated[tuple[int, int], Wire("i8", "Where to strike.", count=2), InBlock(5, "aiming")] = (0, 0)
    pocket: Annotated[int | None, Wire("u8", "Call it.", high=5), InBlock(5, "aiming")] = None


@pytest.mark.parametrize("codec", testee.CODECS)
def test_vectors_for_another_game_are_derived_and_our_codecs_pass_them(codec):
    schema = declare("billiards", game_id=900, layout_version=1, snapshot=Billiards, command=Push)
    decode, encode = testee.CODECS[codec](schema)
    vectors = vectors_of(schema)
    assert {vector.part for vector in vectors} == {"decode", "encode"}
    assert next(vector.ok for vector in vectors if vector.name == "commands/chalk-highest")[6:] == "020101"
    for vector in vectors:
        try:
            found = encode(vector.encode).hex() if vector.decode is None else decode(bytes.fromhex(vector.decode))
            answer = {"ok": json.loads(msgspec.json.encode(found))}
        except FusewireError as error:
            answer = {"refused": str(error)}
        assert not judge(vector, answer), vector.name


def test_export_gives_plain_json_and_overwrites_nothing(tmp_path):
    assert fusewire("conform", "codec", "--export", tmp_path / "out").returncode == 0
    assert sum(len(json.loads(path.read_text())) for path in (tmp_path / "out").iterdir()) == len(VECTORS)
    export(SCHEMA, tmp_path / "out")
    (tmp_path / "out/views.json").write_text("mine")
    with pytest.raises(FusewireError, match=r"views\.json' exists and differs"):
        export(SCHEMA, tmp_path / "out")
    assert (tmp_path / "out/views.json").read_text() == "mine"
