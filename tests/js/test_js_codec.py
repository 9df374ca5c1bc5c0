"""The JavaScript codec, against the golden vectors and against the Python one."""

import json
import os
import random
import re
import subprocess

import pytest
from grown import grown_defusal
from samples import mutated, random_command, random_schema

from fusewire.codec import DecodeError, decode, decode_command, encode, to_json
from fusewire.conformance.codec.runner import check_codec
from fusewire.conformance.codec.vectors import derived_files, vectors_in
from support import ROOT, fusewire

pytestmark = pytest.mark.node

TESTEE = ROOT / "js/testee.js"
VECTORS = [
    vector
    for path in sorted(ROOT.glob("conformance/vectors/defusal/*.json"))
    for vector in json.loads(path.read_bytes())
]


def node(*arguments, **options):
    return subprocess.run(["node", *arguments], capture_output=True, text=True, timeout=120, check=False, **options)


@pytest.fixture(scope="module")
def schema_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("js") / "schema.json"
    path.write_text(fusewire("schema").stdout, "utf-8")
    return path


def assert_conforms(*testee):
    done = fusewire("conform", "codec", "--timeout", 60, "--", "node", *testee)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"codec: {len(VECTORS)} passed" in done.stdout


def test_it_passes_every_vector(schema_file):
    assert_conforms(TESTEE, schema_file)


def test_the_testee_in_the_docs_passes_every_vector(schema_file, tmp_path):
    (testee,) = re.findall(r"```js\n(.*?)```", (ROOT / "docs/wire/conformance.md").read_text("utf-8"), re.DOTALL)
    (tmp_path / "testee.mjs").write_text(testee)
    (tmp_path / "package.json").write_text('{"type": "module"}')
    (tmp_path / "my-codec.js").write_text(f"""
        import {{ Codec, WireError }} from "{(ROOT / "js/fusewire-codec.js").as_uri()}";
        const codec = new Codec({schema_file.read_text("utf-8")});
        const decode = (bytes) => codec.decode(bytes);
        const encodeCommand = (command) => codec.encodeCommand(command);
        export {{ decode, encodeCommand, WireError }};
    """)
    assert_conforms(tmp_path / "testee.mjs")


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        data[chance.randrange(len(data))] = chance.choice([0, 1, 255, chance.randrange(256)])
    return bytes(data[: chance.choice([None, None, chance.randrange(len(data))])])


def python_verdict(data):
    try:
        decode(data)
    except DecodeError as error:
        return f"{error.block}.{error.field} at byte {error.offset}"
    return ""


def test_it_refuses_what_python_does_at_the_same_block_field_and_offset(schema_file):
    chance = random.Random(1)
    snapshots = [vector for vector in VECTORS if "decode" in vector]
    legal = [bytes.fromhex(vector["decode"]) for vector in snapshots if "ok" in vector]
    inputs = [bytes.fromhex(vector["decode"]) for vector in snapshots]
    inputs += [damaged(chance.choice(legal), chance) for _ in range(5000)]
    requests = "".join(json.dumps({"id": 0, "decode": data.hex()}) + "\n" for data in inputs)

    done = node(TESTEE, schema_file, input=requests)

    assert done.returncode == 0, done.stderr
    verdicts = [json.loads(line).get("refused", "").partition(":")[0] for line in done.stdout.splitlines()]
    assert verdicts == [python_verdict(data) for data in inputs]
    assert 1000 < verdicts.count("") < len(verdicts) - 1000


def test_it_passes_every_vector_of_a_game_that_has_grown(tmp_path):
    schema = grown_defusal()
    (tmp_path / "schema.json").write_text(schema.to_json())
    testee = ["node", str(TESTEE), str(tmp_path / "schema.json")]
    verdicts = list(check_codec(testee, schema, vectors_in(derived_files(schema)), 60))
    assert [verdict for verdict in verdicts if verdict.problem or verdict.skipped] == []
    assert "commands/block-painting" in {verdict.name for verdict in verdicts}


def test_it_reads_writes_and_refuses_command_blocks_as_python_does():
    cases, wanted = [], []
    for rng in map(random.Random, range(30)):
        schema = random_schema(rng)
        commands = [random_command(rng, schema) for _ in range(10)]
        commands += [mutated(rng, data) for data in commands * 5]
        cases.append([schema.to_json(), [data.hex() for data in commands]])
        for data in commands:
            try:
                command = decode_command(data, schema)
                wanted.append([json.loads(to_json(command)), encode(command).hex()])
            except DecodeError as error:
                wanted.append([error.block, error.field, error.offset])
    script = f"""
        import {{ readFileSync }} from "node:fs";
        import {{ Codec }} from "{(ROOT / "js/fusewire-codec.js").as_uri()}";
        const read = (codec) => (hex) => {{
          try {{
            const command = codec.decodeCommand(Buffer.from(hex, "hex"));
            return [command, Buffer.from(codec.encodeCommand(command)).toString("hex")];
          }} catch (error) {{
            return [error.block, error.field, error.offset];
          }}
        }};
        const cases = JSON.parse(readFileSync(0, "utf8"));
        console.log(JSON.stringify(cases.flatMap(([schema, commands]) => commands.map(read(new Codec(schema))))));
    """
    done = node("--input-type=module", "-e", script, input=json.dumps(cases))
    assert json.loads(done.stdout) == wanted


def test_it_follows_another_games_schema(schema_file):
    environment = {**os.environ, "SCHEMA_FILE": str(schema_file)}
    done = node("--experimental-vm-modules", ROOT / "tests/js/codec.test.mjs", env=environment)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_testee_reads_a_schema_saved_on_windows(schema_file, tmp_path):
    saved = tmp_path / "schema.json"
    saved.write_text(schema_file.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    done = node(TESTEE, saved, input='{"id": 1, "encode": {}}\r\n')
    assert json.loads(done.stdout) == {"id": 1, "ok": "0000ffff008000fcffffffff"}


@pytest.mark.parametrize("arguments", [[], ["missing.json"]])
def test_the_testee_says_how_to_get_a_schema(arguments):
    done = node(TESTEE, *arguments, input="")
    assert done.returncode == 2
    assert "fusewire schema > schema.json" in done.stderr
