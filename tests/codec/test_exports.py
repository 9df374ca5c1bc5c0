"""The JSON Schema and the Kaitai file, judged by their own tools on the golden vectors."""

import json
import os
import subprocess
from pathlib import Path
from random import Random

import pytest
import yaml
from jsonschema import Draft202012Validator
from samples import mutated, random_command, random_schema, random_snapshot
from wire_example import SNAPSHOT

from fusewire.codec import DecodeError, decode, decode_command, to_json
from fusewire.codec.command_blocks import idle_record
from fusewire.codec.exports.json_schema import json_schema
from fusewire.codec.exports.kaitai import kaitai_struct
from fusewire.protocol.defusal import SCHEMA
from support import ROOT

VECTORS = [
    vector
    for path in sorted((ROOT / "conformance/vectors/defusal").glob("*.json"))
    for vector in json.loads(path.read_text(encoding="utf-8"))
]
SNAPSHOTS = [vector for vector in VECTORS if "decode" in vector]
COMMANDS = [vector["ok"] for vector in VECTORS if "encode" in vector and "ok" in vector]


def validators(schema):
    document = json_schema(schema)
    return Draft202012Validator(document), Draft202012Validator(document["$defs"]["command"])


def json_form(read, data, schema):
    try:
        return json.loads(to_json(read(data, schema)))
    except DecodeError:
        return None


def test_the_json_schema_is_one():
    Draft202012Validator.check_schema(json_schema(SCHEMA))


def test_every_decoded_vector_fits_the_json_schema():
    snapshot, command = validators(SCHEMA)
    decoded = [vector["ok"] for vector in SNAPSHOTS if "ok" in vector]
    assert decoded
    assert COMMANDS
    for value in decoded:
        snapshot.validate(value)
    for encoded in COMMANDS:
        command.validate(json_form(decode_command, bytes.fromhex(encoded), SCHEMA))


@pytest.mark.parametrize("seed", range(10))
def test_any_games_values_fit_its_json_schema(seed):
    rng = Random(seed)
    schema = random_schema(rng)
    snapshot, command = validators(schema)
    for _ in range(5):
        snapshot.validate(json_form(decode, random_snapshot(rng, schema), schema))
        command.validate(json_form(decode_command, random_command(rng, schema), schema))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda seen: seen.pop("radio"),
        lambda seen: seen.update(seat=None),
        lambda seen: seen.update(bomb=None),
        lambda seen: seen.update(shots=[]),
        lambda seen: seen["sites"].pop(),
        lambda seen: seen["me"].update(yaw=360),
        lambda seen: seen["me"].update(x=None),
        lambda seen: seen["me"].update(health=1.5),
        lambda seen: seen["me"].update(crouched=0),
        lambda seen: seen["me"].update(weapon="spoon"),
        lambda seen: seen["sounds"][0].update(kind=3),
        lambda seen: seen["surroundings"]["ranges"].pop(),
    ],
)
def test_the_json_schema_refuses_what_no_decoder_gives(spoil):
    seen, (snapshot, _) = json.loads(to_json(SNAPSHOT)), validators(SCHEMA)
    assert snapshot.is_valid(seen)
    spoil(seen)
    assert not snapshot.is_valid(seen)


def parsed_by_kaitai(schema, snapshots, commands):
    cases = [{"hex": data.hex()} for data in snapshots] + [{"hex": data.hex(), "command": True} for data in commands]
    job = {"ksy": yaml.safe_load(kaitai_struct(schema)), "schema": json.loads(schema.to_json()), "cases": cases}
    done = subprocess.run(
        ["node", Path(__file__).with_name("kaitai_testee.cjs")],
        input=json.dumps(job),
        env={**os.environ, "NODE_PATH": str(ROOT / "tools/node_modules")},
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def exactly(value):
    """Equal only if flags are booleans on both sides, which == would not notice."""
    return json.dumps(json.loads(json.dumps(value), parse_int=float), sort_keys=True)


@pytest.mark.node
def test_kaitai_reads_and_refuses_the_golden_vectors():
    parsed = parsed_by_kaitai(SCHEMA, [bytes.fromhex(vector["decode"]) for vector in SNAPSHOTS], [])
    wrong = [v["name"] for v, got in zip(SNAPSHOTS, parsed, strict=True) if exactly(got) != exactly(v.get("ok"))]
    assert wrong == []
    assert None in parsed


@pytest.mark.node
@pytest.mark.parametrize("seed", [None, *range(5)])
def test_kaitai_agrees_with_our_decoder_on_mutated_bytes(seed):
    rng = Random(seed or 0)
    schema = SCHEMA if seed is None else random_schema(rng)
    snapshots = [random_snapshot(rng, schema, unknown_blocks=number % 3) for number in range(60)]
    commands = [random_command(rng, schema) for _ in range(60)]
    commands += map(bytes.fromhex, COMMANDS if seed is None else [])
    snapshots += [mutated(rng, data) for data in snapshots * 5]
    commands += [mutated(rng, data) for data in commands * 3]
    ours = [json_form(decode, data, schema) for data in snapshots]
    ours += [json_form(decode_command, data, schema) for data in commands]
    theirs = parsed_by_kaitai(schema, snapshots, commands)
    idle = json_form(decode_command, idle_record(schema.command), schema)  # Kaitai gives only what travelled
    theirs[len(snapshots) :] = [command and idle | command for command in theirs[len(snapshots) :]]
    assert list(map(exactly, theirs)) == list(map(exactly, ours))
