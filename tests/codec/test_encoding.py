"""Values to bytes: what is rounded, what wraps, and what is refused by name."""

import math

import numpy as np
import pytest
from msgspec.structs import replace
from wire_example import COMMAND, SNAPSHOT

from fusewire.codec import EncodeError, command_bytes_from_json, decode, decode_command, encode
from fusewire.protocol.defusal import SCHEMA, Command, Weapon


def refused(write, value):
    with pytest.raises(EncodeError) as caught:
        write(value)
    return caught.value.block, caught.value.field


def test_the_example_survives_a_round_trip():
    assert decode(encode(SNAPSHOT)) == SNAPSHOT
    assert decode_command(encode(COMMAND), SCHEMA) == COMMAND


def test_a_command_has_its_fields_from_the_lowest_bit_up(codec):
    assert codec.encode_command(COMMAND).hex(" ") == "ce 64 a4 88 00 80 11 04 ff ff ff ff"
    assert codec.encode_command(Command()).hex(" ") == "00 00 ff ff 00 80 00 fc ff ff ff ff"


def test_the_bomb_takes_18_bytes_and_both_sites_26_in_every_snapshot():
    data = encode(SNAPSHOT)
    assert (data[74:76], data[94:96], data[122]) == (bytes([7, 18]), bytes([8, 26]), 9)
    for block in SCHEMA.blocks:
        if block.name in ("bomb", "sites"):
            assert (block.least, set(block.readers)) == (block.most, {"seat", "spectator"})


def test_a_choice_decodes_to_its_declared_member(codec):
    assert codec.decode(encode(SNAPSHOT)).me.weapon is Weapon.PISTOL


@pytest.mark.parametrize(("yaw", "sent"), [(360, 0), (-90, 270), (359.996, 0), (725.5, 5.5), (-1e-9, 0), (1e22, 280)])
def test_yaw_wraps(codec, yaw, sent):
    assert codec.decode_command(codec.encode_command(Command(yaw=yaw))).yaw == sent


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *((field, bad) for field in ("move_x", "yaw", "pitch", "radio", "fire") for bad in (math.nan, math.inf, "1")),
        ("move_x", 1.005001),
        ("move_y", -1.0051),
        ("move_x", None),
        ("move_x", 1j),
        ("move_x", [0.5]),
        ("move_x", np.array([0.5, 0.5])),
        ("yaw", 10**400),
        ("pitch", 90.01),
        ("pitch", -327.68),  # which would be the reserved value
        ("fire", 2),
        ("fire", 0.5),
        ("fire", None),
        ("weapon", "Rifle"),
        ("weapon", 2),
        ("weapon", 63),
        ("radio", -1),
        ("radio", 2**31),
        ("radio", 2**32 - 1),
        ("radio", 1.5),
        pytest.param("radio", 10**5000, id="radio-too long to print"),
    ],
)
def test_a_command_value_that_does_not_fit_is_refused_by_name(codec, field, value):
    assert refused(codec.encode_command, Command(**{field: value})) == ("command", field)


def test_a_refusal_says_what_would_fit():
    with pytest.raises(EncodeError, match=r"^command.pitch: 91 is not a finite number from -90 to 90 deg$"):
        encode(Command(pitch=91))


def test_numpy_scalars_and_whole_floats_are_taken(codec):
    loose = Command(move_x=np.float32(0.5), move_y=np.True_, yaw=np.int64(90), fire=np.True_, use=1, radio=3.0)
    assert codec.encode_command(loose) == encode(Command(move_x=0.5, move_y=1, yaw=90, fire=True, use=True, radio=3))


@pytest.mark.parametrize(
    ("change", "where"),
    [
        ({"tick": -1}, ("header", "tick")),
        ({"tick": 2**31}, ("header", "tick")),
        ({"seat": 255}, ("header", "seat")),
        ({"seat": None}, ("header", "seat")),
        ({"me": replace(SNAPSHOT.me, x=655.36)}, ("me", "x")),
        ({"me": replace(SNAPSHOT.me, x=-0.01)}, ("me", "x")),
        ({"me": replace(SNAPSHOT.me, vz=-math.inf)}, ("me", "vz")),
        ({"me": None}, ("me", "length")),
        ({"me": SNAPSHOT.bomb}, ("me", "record")),
        ({"bomb": replace(SNAPSHOT.bomb, x=655.35)}, ("bomb", "x")),
        ({"bomb": replace(SNAPSHOT.bomb, fuse=math.nan)}, ("bomb", "fuse")),
        ({"sites": SNAPSHOT.sites[:1]}, ("sites", "length")),
        ({"sites": [SNAPSHOT.sites[0], replace(SNAPSHOT.sites[1], max_x=3276.8)]}, ("sites", "max_x")),
        ({"bodies": SNAPSHOT.bodies * 16}, ("bodies", "length")),
        ({"bodies": SNAPSHOT.bodies[0]}, ("bodies", "length")),
        ({"bodies": [{"seat": 1}]}, ("bodies", "record")),
        ({"sounds": [replace(SNAPSHOT.sounds[0], kind=3)]}, ("sounds", "kind")),
        ({"sounds": [replace(SNAPSHOT.sounds[0], kind=32)]}, ("sounds", "kind")),
        ({"match": replace(SNAPSHOT.match, score=(1, 2, 3))}, ("match", "score")),
        ({"match": replace(SNAPSHOT.match, score=(1, 256))}, ("match", "score")),
        ({"match": replace(SNAPSHOT.match, score={1, 2})}, ("match", "score")),
        ({"match": replace(SNAPSHOT.match, score=np.array(1))}, ("match", "score")),
    ],
)
def test_a_snapshot_value_that_does_not_fit_is_refused_by_name(codec, change, where):
    assert refused(codec.encode, replace(SNAPSHOT, **change)) == where


def test_only_a_snapshot_or_a_command_can_be_encoded():
    with pytest.raises(TypeError, match="not Me"):
        encode(SNAPSHOT.me)


def test_a_json_command_may_leave_fields_out():
    assert command_bytes_from_json("{}", SCHEMA) == encode(Command())
    text = '{"move_x": 1, "yaw": -90, "weapon": "rifle", "radio": 7.0}'
    assert command_bytes_from_json(text, SCHEMA) == encode(Command(move_x=1, yaw=270, weapon=Weapon.RIFLE, radio=7))


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ("", "json"),
        ("[]", "json"),
        ('{"yaw": NaN}', "json"),
        ('{"yaw": 1e999}', "json"),
        ('{"Fire": true}', "json"),
        (b'{"weapon": "\xff"}', "json"),
        ('{"weapon": "\ud800"}', "json"),
        pytest.param('{"yaw":' + "[" * 30_000, "json", id="deeply nested"),
        ('{"fire": "true"}', "fire"),
        ('{"move_x": null}', "move_x"),
    ],
    ids=ascii,
)
def test_a_bad_json_command_is_refused(text, field):
    assert refused(lambda given: command_bytes_from_json(given, SCHEMA), text) == ("command", field)
