"""A schema comes from a server, and code is generated from it."""

import json

import pytest
from wire_example import SNAPSHOT

from fusewire.codec import decode, encode, to_json
from fusewire.protocol import FusewireError, Schema
from fusewire.protocol.defusal import SCHEMA, Snapshot

CODE = "x=__import__('os').abort()"


def changed(path, value):
    document = holder = json.loads(SCHEMA.to_json())
    *steps, last = [int(step) if step.isdigit() else step for step in path.split(".")]
    for step in steps:
        holder = holder[step]
    holder[last] = value
    return json.dumps(document)


def test_a_schema_survives_json_and_ignores_new_keys():
    assert Schema.from_json(SCHEMA.to_json()) == Schema.from_json(changed("blocks.0.fields.0.colour", 1)) == SCHEMA


def test_a_schema_with_no_classes_decodes_to_the_same_values():
    foreign, data = Schema.from_json(changed("game", "foreign")), encode(SNAPSHOT)
    seen = decode(data, foreign)
    assert not isinstance(seen, Snapshot)
    assert (to_json(seen), encode(seen)) == (to_json(SNAPSHOT), data)


@pytest.mark.parametrize("path", ["command.fields.0.meaning", "blocks.0.meaning", "blocks.0.audience"])
def test_free_text_never_reaches_generated_code(path):
    schema = Schema.from_json(changed(path, f'"""\n{CODE}\n'))
    assert to_json(decode(encode(SNAPSHOT), schema)) == to_json(SNAPSHOT)


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("game", CODE, "not a lower-case identifier"),
        ("blocks.0.name", CODE, "not a lower-case identifier"),
        ("command.fields.0.name", CODE, "not a lower-case identifier"),
        ("command.fields.0.name", "move_x\n", "not a lower-case identifier"),
        ("command.fields.0.name", "__class__", "not a lower-case identifier"),
        ("command.fields.0.name", "lambda", "not a lower-case identifier"),
        ("command.fields.0.name", "move_y", "used twice"),
        ("command.name", "coimand", "must be called just that"),  # found by the fuzzer
        ("header.name", "match", "must be called just that"),
        ("blocks.0.name", "tick", "used twice"),
        ("blocks.0.name", "me_count", "the name that rows give"),
        ("command.fields.0.low", CODE, "Expected `int`"),
        ("command.fields.0.step", [CODE, 1], "Expected `int`"),
        ("command.fields.0.step", [1, 0], "step must be positive"),
        ("command.fields.0.step", [2**40, 1], "step must be positive"),
        ("command.fields.0.kind", CODE, "Invalid enum value"),
        ("command.fields.0.bits", 10**9, "illegal size"),
        ("command.fields.0.count", 10**9, "illegal size"),
        ("command.fields.0.offset", 8, "gap or overlaps"),
        ("command.fields.0.high", 128, "does not fit"),
        ("command.fields.0.absent", 0, "no spare value"),
        ("command.fields.0.unit", "\x1b[2J", "must be printable"),
        ("command.fields.0.choices", ["a"], "cannot have the choice"),
        ("blocks.0.fields.0.choices", ["\x1b[2J"], "cannot have the choice"),
        ("blocks.0.fields.0.choices", [], "choices must be distinct"),
        ("blocks.0.fields.0.choices", ["a", "a"], "choices must be distinct"),
        ("blocks.0.size", 0, "1 to 255 bytes"),
        ("blocks.0.size", 8, "fields take 72 bits"),
        ("blocks.0.id", 256, "id must be from 1 to 255"),
        ("blocks.0.id", 2, "distinct and rising"),
        ("blocks.0.readers", [], "each of its readers once"),
        ("blocks.0.readers", [CODE], "Invalid enum value"),
        ("blocks.3.most", 10**9, "split it"),
        ("blocks.3.least", -1, "counts are illegal"),
        ("wire_version", 2, "wire version is 2, and this reader knows version 1"),
        ("game_id", 65536, "game id"),
        ("layout_version", 0, "layout version"),
    ],
)
def test_a_hostile_schema_is_refused_as_it_is_read(path, value, words):
    with pytest.raises(FusewireError, match=words):
        Schema.from_json(changed(path, value))


@pytest.mark.parametrize("text", ["", "null", "{}", b'{"game": "\xff"}', '{"other":' + "[" * 100_000], ids=len)
def test_what_is_no_schema_is_refused(text):
    with pytest.raises(FusewireError, match="the schema is not legal"):
        Schema.from_json(text)
