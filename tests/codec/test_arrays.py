from random import Random

import numpy as np
import pytest
from samples import random_record, random_snapshot
from wire_example import SNAPSHOT

from fusewire.codec import DecodeError, EncodeError, encode
from fusewire.codec.arrays import array_codec_for
from fusewire.protocol.defusal import SCHEMA, Command
from fusewire.protocol.rows import NONE, idle_commands

ARRAYS = array_codec_for(SCHEMA)
GOOD = encode(SNAPSHOT)


def test_a_batch_survives_a_round_trip_in_any_stride():
    rng = Random(1)
    snapshots = [random_snapshot(rng, SCHEMA) for _ in range(70)]
    commands = [random_record(rng, SCHEMA.command) for _ in range(70)]
    assert ARRAYS.encode(ARRAYS.decode(snapshots)[::-2]) == snapshots[::-2]
    assert ARRAYS.encode_commands(ARRAYS.decode_commands(commands)[::-2]) == commands[::-2]


def test_an_empty_batch_is_empty():
    assert ARRAYS.encode(ARRAYS.decode([])) == ARRAYS.encode_commands(ARRAYS.decode_commands([])) == []


def test_a_row_holds_raw_integers_and_none():
    (row,) = ARRAYS.decode([GOOD])
    assert (row.tick, row.me.x, row.me.pitch, row.bodies_count, row.bodies[0].health) == (1000, 1250, -150, 1, NONE)


def test_a_cut_snapshot_never_borrows_from_the_next():
    with pytest.raises(DecodeError) as caught:
        ARRAYS.decode([GOOD, GOOD[:-1], GOOD[-1:] + GOOD])
    assert (caught.value.offset, caught.value.__notes__) == (len(GOOD) - 1, ["in item 1 of the batch"])


def test_the_first_fault_of_a_long_batch_is_the_one_named_though_a_later_row_has_one_in_an_earlier_field():
    rows = ARRAYS.decode([GOOD] * 70)
    rows["tick"][41], rows["sites"]["max_z"][40, 0], rows["sites"]["min_x"][40, 1] = -1, 40_000, 40_000
    with pytest.raises(EncodeError, match=r"sites\.max_z: raw 40000 in row 40"):
        ARRAYS.encode(rows)
    with pytest.raises(DecodeError) as caught:
        ARRAYS.decode([*[GOOD] * 40, GOOD + b"\0", b"", *[GOOD] * 30])
    assert caught.value.__notes__ == ["in item 40 of the batch"]


def test_the_first_bad_command_of_a_batch_is_the_one_named():
    idle = encode(Command())
    with pytest.raises(DecodeError) as caught:
        ARRAYS.decode_commands([idle, b"\x7f" + idle[1:], idle[:-1]])
    assert (caught.value.field, caught.value.__notes__) == ("move_x", ["in item 1 of the batch"])


@pytest.mark.parametrize(
    ("path", "raw", "where"),
    [
        (["tick"], -1, ("header", "tick")),
        (["seat"], 255, ("header", "seat")),
        (["me", "yaw"], 36_000, ("me", "yaw")),
        (["me", "x"], NONE, ("me", "x")),
        (["bomb", "carrier"], 255, ("bomb", "carrier")),
        (["sites", "max_z"], 32_768, ("sites", "max_z")),
        (["surroundings", "ranges"], 256, ("surroundings", "ranges")),
        (["bodies_count"], 16, ("bodies", "length")),
        (["bodies_count"], -1, ("bodies", "length")),
        (["sites_count"], 0, ("sites", "length")),
    ],
)
def test_a_raw_value_that_does_not_fit_is_refused_by_name(path, raw, where):
    rows = column = ARRAYS.decode([GOOD, GOOD])
    for name in path:
        column = column[name]
    column[1] = raw
    with pytest.raises(EncodeError, match="row 1") as caught:
        ARRAYS.encode(rows)
    assert (caught.value.block, caught.value.field) == where


def test_idle_rows_are_the_command_that_does_nothing():
    assert ARRAYS.encode_commands(idle_commands(SCHEMA, 2)) == [encode(Command())] * 2


def test_a_raw_command_that_does_not_fit_is_refused_by_name():
    rows = idle_commands(SCHEMA, 3)
    rows["pitch"][2] = 9001
    with pytest.raises(EncodeError, match=r"command\.pitch: raw 9001 in row 2"):
        ARRAYS.encode_commands(rows)


@pytest.mark.parametrize("rows", [np.zeros(3, np.int32), idle_commands(SCHEMA, 1)])
def test_rows_of_another_shape_never_reach_the_kernel(rows):
    with pytest.raises(TypeError, match="dtype"):
        ARRAYS.encode(rows)
