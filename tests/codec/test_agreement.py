"""The reference, fast and array codecs are one codec, for any schema and any bytes."""

from decimal import Decimal
from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pytest
from agreement import agreed_command, agreed_snapshot
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from samples import mutated, random_command, random_schema, random_snapshot
from wire_example import SNAPSHOT

from fusewire.codec import EncodeError, codec_for, encode, reference
from fusewire.protocol import Schema
from fusewire.protocol.defusal import SCHEMA, Command
from fusewire.protocol.game import installed_games

SEEDS = st.integers(0, 2**32)


def check_legal_and_mutated_bytes(rng, schema, mutations):
    snapshot = random_snapshot(rng, schema, unknown_blocks=rng.choice([0, 0, 1, 3]))
    command = random_command(rng, schema)
    assert agreed_snapshot(snapshot, schema) is not None
    assert agreed_command(command, schema) is not None
    for _ in range(mutations):
        agreed_snapshot(mutated(rng, snapshot), schema)
        agreed_command(mutated(rng, command), schema)


@pytest.mark.parametrize("game", installed_games())
@settings(max_examples=25)
@given(seed=SEEDS)
def test_the_codecs_agree_on_each_game(game, seed):
    check_legal_and_mutated_bytes(Random(seed), installed_games()[game].schema, mutations=4)


@settings(max_examples=60)
@given(seed=SEEDS)
def test_the_codecs_agree_on_any_schema_that_arrives_as_json(seed):
    rng = Random(seed)
    check_legal_and_mutated_bytes(rng, Schema.from_json(random_schema(rng).to_json()), mutations=10)


def test_the_generated_schemas_have_every_shape_of_field():
    fields = [f for seed in range(100) for block in random_schema(Random(seed)).blocks for f in block.fields]
    shapes = {(field.bits, field.signed, field.count > 1) for field in fields}
    assert shapes >= {
        (bits, signed, many) for bits in (8, 16, 32) for signed in (False, True) for many in (False, True)
    }
    assert len({(field.kind, field.absent is None) for field in fields}) == 10


def test_the_codecs_agree_on_a_change_to_any_byte():
    data = encode(SNAPSHOT)
    read = [agreed_snapshot(data[:at] + bytes([data[at] ^ 0x81]) + data[at + 1 :], SCHEMA) for at in range(len(data))]
    assert None in read
    assert SNAPSHOT not in read  # no byte is padding


def written(write, command):
    try:
        return write(command)
    except EncodeError as error:
        return str(error)


ANYTHING = st.one_of(
    st.floats(), st.floats(-1.1, 1.1), st.integers(), st.booleans(), st.none(), st.sampled_from(["rifle", "", b"1", ()])
)


@settings(max_examples=300)
@given(st.dictionaries(st.sampled_from(Command.__struct_fields__), ANYTHING, max_size=2))
def test_the_encoders_write_and_refuse_the_same_values(values):
    command = Command(**values)
    slow = written(lambda given: reference.encode_command(given, SCHEMA), command)
    assert written(codec_for(SCHEMA).encode_command, command) == slow


ODD_VALUES = [
    *(0, 1, -1, 3.0, 0.145, -0.004, 359.996, 655.354, 655.356, 1e300, 10**400, np.nan, np.inf, True, None),
    *("rifle", "kill", "1", 1 + 0j, Decimal(1), Fraction(1, 3), np.float32(0.145), np.int8(1), np.array(1), np.ones(1)),
]


@pytest.mark.parametrize(
    "block", [b for b in SCHEMA.blocks_for("seat") if getattr(SNAPSHOT, b.name)], ids=lambda b: b.name
)
def test_the_snapshot_encoders_write_and_refuse_the_same_values(block):
    record = getattr(SNAPSHOT, block.name)[0] if block.many else getattr(SNAPSHOT, block.name)
    for field, value in product(block.fields, ODD_VALUES):
        odd = replace(record, **{field.name: (*getattr(record, field.name)[1:], value) if field.count > 1 else value})
        snapshot = replace(SNAPSHOT, **{block.name: [odd] * (block.least or 1) if block.many else odd})
        slow = written(lambda given: reference.encode(given, SCHEMA), snapshot)
        assert written(encode, snapshot) == slow, (field.name, value)


def test_ordinary_values_never_take_the_slow_way_through_the_reference_codec(monkeypatch):
    monkeypatch.delattr(reference, "encode")
    monkeypatch.delattr(reference, "encode_command")
    for rng in map(Random, range(20)):
        for schema in (SCHEMA, random_schema(rng)):
            codec, snapshot, command = codec_for(schema), random_snapshot(rng, schema), random_command(rng, schema)
            assert codec.encode(codec.decode(snapshot)) == snapshot
            assert command.startswith(codec.encode_command(codec.decode_command(command))[: schema.command.size])
