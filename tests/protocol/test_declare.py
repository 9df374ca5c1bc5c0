"""The vocabulary: what a declaration reduces to, and which declarations are refused."""

from enum import StrEnum, auto
from typing import Annotated

import msgspec
import pytest
from agreement import agreed_snapshot

from fusewire.codec import decode, encode
from fusewire.protocol import Carried, Record, View, Wire, declare
from fusewire.protocol.declare import code


class Mood(StrEnum):
    CALM = auto()
    CROSS = auto()


class Probe(Record, kw_only=True):
    """A record with the shapes
    that defusal lacks."""

    mood: Annotated[Mood | int | None, Wire("u3", "")]
    heading: Annotated[float, Wire("u13", "", step="0.1", wraps=True)]
    depths: Annotated[tuple[float | None, ...], Wire("i16", "", step="1/3", low=-10, high=10, count=3)]
    total: Annotated[int, Wire("i32", "")]


class Order(Record):
    push: Annotated[int, Wire("i8", "")] = 0


class Seen(View):
    probes: Annotated[list[Probe], Carried(3, "All.", most=2)]
    spare: Annotated[Probe | None, Carried(9, "Some.")]


SCHEMA = declare("probing", game_id=900, layout_version=1, snapshot=Seen, command=Order)


def test_a_declaration_gives_the_layout():
    probes, spare = SCHEMA.blocks
    assert [(f.name, f.kind, f.offset, f.low, f.high, f.absent, f.step) for f in probes.fields] == [
        ("mood", "choice", 0, 0, 6, 7, (1, 1)),
        ("heading", "angle", 3, 0, 3599, None, (1, 10)),
        ("depths", "number", 16, -30, 30, -32768, (1, 3)),
        ("total", "integer", 64, -(2**31) + 1, 2**31 - 1, None, (1, 1)),
    ]
    assert (probes.size, probes.meaning) == (12, "A record with the shapes that defusal lacks.")
    assert [(b.least, b.most, b.many) for b in (probes, spare)] == [(0, 2, True), (0, 1, False)]
    assert code(Mood.CROSS) == 1


def test_a_declared_game_needs_no_codec_of_its_own():
    seen = Seen(5, 0, None, [Probe(mood=Mood.CROSS, heading=0.2, depths=(-1 / 3, None, 10.0), total=-2)], None)
    data = encode(seen)
    assert data.hex(" ") == "01 84 03 01 05 00 00 00 00 ff ff ff ff 01 03 0c 11 00 ff ff 00 80 1e 00 fe ff ff ff"
    assert decode(data, SCHEMA) == agreed_snapshot(data, SCHEMA) == seen


def declared(*blocks, command=Order, overview=None):
    snapshot = msgspec.defstruct("Snapshot", list(blocks), bases=(View,))
    overview = overview and msgspec.defstruct("Overview", overview, bases=(View,))
    return declare("wrong", game_id=901, layout_version=1, snapshot=snapshot, command=command, overview=overview)


def record(*hints):
    return msgspec.defstruct("Thing", list(zip("abcdef", hints, strict=False)), bases=(Record,))


def wire(kind, storage, **more):
    return Annotated[kind, Wire(storage, "", **more)]


@pytest.mark.parametrize(
    ("hints", "words"),
    [
        ([int], r"declare a as Annotated\[its type, Wire"),
        ([wire(int, "f32")], "storage must be u or i"),
        ([wire(int, "u64")], "illegal size"),
        ([wire(str, "u8")], "must be an int, float"),
        ([wire(int, "u8", count=2)], "a tuple of them"),
        ([wire(tuple[int, int], "u8")], "a tuple of them"),
        ([wire(int, "u8", step="0.5")], "has a step, so it must be a float"),
        ([wire(int, "u5")], "widen one to fill the last byte"),
        ([wire(int, "u24")], "a word of 24 bits"),
        ([wire(int, "i4"), wire(int, "u4")], "must be whole bytes"),
        ([wire(int, "u8", high=256)], "does not fit 8 bits"),
        ([wire(int | None, "u8", high=255)], "no spare value to mean None"),
        ([wire(bool | None, "u1"), wire(int, "u7")], "no spare value to mean None"),
        ([wire(float, "u8", step="7", wraps=True)], "step must divide 360"),
        ([wire(float, "u8", step="1", wraps=True)], "does not fit 8 bits"),
        ([], "must take 1 to 255 bytes"),
    ],
)
def test_a_record_that_cannot_travel_is_refused(hints, words):
    with pytest.raises(ValueError, match=words):
        declared(("thing", Annotated[record(*hints), Carried(1, "")]))


@pytest.mark.parametrize(
    ("blocks", "words"),
    [
        ([("one", Order)], r"declare one as Annotated\[its type, Carried"),
        ([("one", Annotated[Order, Carried(0, "")])], "id must be from 1 to 255"),
        ([("one", Annotated[Order, Carried(1, "", most=2)])], "counts are illegal"),
        ([("one", Annotated[list[Probe], Carried(1, "", most=22)])], "can take 264 bytes, over 255: split it"),
        ([("one", Annotated[Order, Carried(2, "")]), ("two", Annotated[Order, Carried(1, "")])], "rising id"),
        ([("one", Annotated[Order, Carried(1, "")]), ("two", Annotated[Order, Carried(1, "")])], "distinct"),
    ],
)
def test_a_block_that_cannot_travel_is_refused(blocks, words):
    with pytest.raises(ValueError, match=words):
        declared(*blocks)


def test_a_block_is_the_same_for_seats_and_spectators():
    with pytest.raises(ValueError, match="declared differently"):
        declared(("one", Annotated[Order, Carried(1, "")]), overview=[("one", Annotated[Order, Carried(2, "")])])


def test_a_command_must_be_able_to_do_nothing():
    with pytest.raises(ValueError, match=r"command\.a must allow 0 or None"):
        declared(command=record(wire(int, "u8", low=1)))
