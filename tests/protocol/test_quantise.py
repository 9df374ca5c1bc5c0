import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fusewire.protocol.defusal import SCHEMA
from fusewire.protocol.quantise import dequantise, quantiser

FIELDS = {f"{part.name}.{field.name}": field for part in (SCHEMA.command, *SCHEMA.blocks) for field in part.fields}
SCALED = {(f.kind, f.step, f.low, f.high): name for name, f in FIELDS.items() if f.kind in ("number", "angle")}


def raw_of(name, value):
    return quantiser("any", FIELDS[name])(value)


@pytest.mark.parametrize(
    ("name", "value", "raw"),
    [
        ("command.move_x", 0.125, 13),
        ("command.move_x", 0.375, 38),
        ("command.move_x", -0.125, -12),
        ("command.move_x", -0.126, -13),
        ("command.move_x", 0.145, 14),  # in doubles, 14.499999999999998 steps
        ("command.move_x", -0.0, 0),
        ("command.move_x", 1.004, 100),
        ("sounds.distance", 1, 1),
        ("sounds.distance", 0.999, 0),
        ("bodies.yaw", 0.75, 1),
        ("bodies.yaw", -0.75, 0),
        ("bodies.yaw", -0.76, 239),
        ("bodies.yaw", 359.25, 0),
    ],
)
def test_a_value_goes_to_the_nearest_step_and_halves_go_up(name, value, raw):
    assert raw_of(name, value) == raw


@pytest.mark.parametrize("name", SCALED.values())
def test_every_raw_value_comes_back_as_itself(name):
    field = FIELDS[name]
    quantise, raws = quantiser("any", field), [*range(field.low, field.high, 1 if field.bits <= 8 else 7), field.high]
    assert [quantise(dequantise(field, raw)) for raw in raws] == raws


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_finite_yaw_lands_within_half_a_step(yaw):
    sent = dequantise(FIELDS["command.yaw"], raw_of("command.yaw", yaw))
    assert 0 <= sent < 360
    assert abs(math.remainder(sent - math.remainder(yaw, 360), 360)) <= 0.005 + 1e-9


def test_a_length_is_the_same_float_in_centimetres_and_decimetres():
    feet, box = FIELDS["me.x"], FIELDS["sites.min_x"]
    assert all(dequantise(feet, 10 * raw) == dequantise(box, raw) for raw in range(6554))


def test_none_is_the_reserved_value_and_zero_is_not():
    assert (raw_of("bomb.x", None), raw_of("bomb.z", None), raw_of("bomb.x", 0)) == (65535, -32768, 0)
    assert dequantise(FIELDS["bomb.z"], -32768) is None
