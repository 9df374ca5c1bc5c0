"""Fuzzes the decoders, outside CI. Keep what it finds as a test in tests/codec/.

    .venv/bin/pip install atheris
    .venv/bin/python tools/fuzz.py snapshots -max_total_time=120

The targets are snapshots, commands, json and schemas. Any further arguments go to libFuzzer.
"""

import contextlib
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from random import Random

import atheris  # type: ignore

# As plain Python the array kernels show their coverage, and a read out of bounds raises.
os.environ.setdefault("NUMBA_DISABLE_JIT", "1")

with atheris.instrument_imports(include=["fusewire"]):
    from agreement import agreed_command, agreed_snapshot
    from samples import random_command, random_schema, random_snapshot

    from fusewire.codec import command_bytes_from_json, decode, to_json
    from fusewire.protocol import DecodeError, EncodeError, FusewireError, Schema
    from fusewire.protocol.defusal import SCHEMA

SCHEMAS = [SCHEMA, *(random_schema(Random(seed)) for seed in range(7))]


def snapshots(data: bytes) -> None:
    """The game id in the bytes picks the schema."""
    game_id = int.from_bytes(data[1:3], "little")
    agreed_snapshot(data, next((schema for schema in SCHEMAS if schema.game_id == game_id), SCHEMA))
    with contextlib.suppress(DecodeError):
        decode(data)


def commands(data: bytes) -> None:
    for schema in [schema for schema in SCHEMAS if schema.command.size <= len(data) <= schema.longest_command] or [
        SCHEMA
    ]:
        agreed_command(data, schema)


def json_commands(text: bytes) -> None:
    try:
        data = command_bytes_from_json(text, SCHEMA)
    except EncodeError:
        return
    assert agreed_command(data, SCHEMA) is not None


def schemas(text: bytes) -> None:
    """Any schema that is accepted must give codecs that work."""
    try:
        schema = Schema.from_json(text)
    except FusewireError:
        return
    rng = Random(0)
    assert agreed_snapshot(random_snapshot(rng, schema), schema) is not None
    assert agreed_command(random_command(rng, schema), schema) is not None


Seed = Callable[[Random], bytes]
TARGETS: dict[str, tuple[Callable[[bytes], None], Seed]] = {
    "snapshots": (snapshots, lambda rng: random_snapshot(rng, rng.choice(SCHEMAS), unknown_blocks=1)),
    "commands": (commands, lambda rng: random_command(rng, rng.choice(SCHEMAS))),
    "json": (json_commands, lambda rng: to_json(agreed_command(random_command(rng, SCHEMA), SCHEMA)).encode()),
    "schemas": (schemas, lambda rng: random_schema(rng).to_json().encode()),
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(__doc__)
    target, seed = TARGETS[sys.argv[1]]
    # libFuzzer ends the process itself, so the corpus and any findings stay for a look afterwards.
    folder = Path(tempfile.mkdtemp(prefix="fusewire-fuzz-"))
    for number in range(40):
        (folder / f"seed-{number}").write_bytes(seed(Random(number)))
    atheris.Setup([sys.argv[0], str(folder), f"-artifact_prefix={folder}/", *sys.argv[2:]], target)
    atheris.Fuzz()
