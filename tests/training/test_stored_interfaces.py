"""Policies trained with commit 714fd41 see and do the same for good.

That commit wrote the files in `stored`. `pinned.json` holds some snapshots, and what it made of them and of actions.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from fusewire import protocol
from fusewire.training import Interface, parallel_env

STORED = Path(__file__).parent / "stored"
PINNED = json.loads((STORED / "pinned.json").read_text())
PLAY_THE_SNAPSHOTS = """
import json, sys
from pathlib import Path
from types import SimpleNamespace

from fusewire.codec import decode, encode
from fusewire.protocol.defusal import SCHEMA
from fusewire.training import Interface, PolicyBot

stored = Path(sys.argv[1])
pinned, found = json.loads((stored / "pinned.json").read_text()), {"layout": SCHEMA.layout_version}
LAYOUT_AT = next(field.offset // 8 for field in SCHEMA.header.fields if field.name == "layout_version")


class Recording(PolicyBot):
    briefing = SimpleNamespace(step=4, seats=10)

    def policy(self, observation):
        observations.append(observation.tolist())
        return action


for name in ("default", "narrow"):
    Recording.interface = interface = Interface.load(stored / f"{name}.json")
    observations, commands, columns = [], [], interface.columns
    for text, action in zip(pinned["snapshots"], pinned[name]["actions"]):
        data = bytearray.fromhex(text)
        data[LAYOUT_AT] = SCHEMA.layout_version
        commands.append(encode(Recording().act(decode(bytes(data)))).hex())
    found[name] = dict(observations=observations, commands=commands, names=columns.names)
    found[name] |= dict(scales=columns.scales.tolist(), choices=interface.choices.tolist())
found["defaults are the same"] = Interface().columns.names == pinned["default"]["names"]
if "later" in [block.name for block in SCHEMA.blocks]:
    found["later"] = Interface(blocks=("later",)).scales
print(json.dumps(found))
"""
# Each is a pattern in the protocol's source, and what takes its place.
EDITS = [
    (r"class SoundKind\(.*\n(?:.+\n)+", r"\g<0>    LATER = auto()\n"),
    (r"class EventKind\(.*\n(?:.+\n)+", r"\g<0>    LATER = auto()\n"),
    (r"Hold the trigger\.", "Shoot."),
    (r"layout_version=1", "layout_version=2"),
    (r"    impacts: Annotated\[list.*\n", r'\g<0>    later: Annotated[list[blocks.Sound], Carried(63, "", most=2)]\n'),
    (r"(?m)^class Command\(", r"from fusewire.protocol.declare import InBlock\n\g<0>"),
    (r"    throw: .*press.*\n", r'\g<0>    wave: Annotated[int, Wire("u8", ""), InBlock(99, "waving", "")] = 0\n'),
]


def played(**environment):
    command = [sys.executable, "-Pc", PLAY_THE_SNAPSHOTS, STORED]
    found = json.loads(subprocess.check_output(command, env=os.environ | environment))
    assert found["defaults are the same"]
    for name in ("default", "narrow"):
        for key in ("names", "commands", "choices"):
            assert found[name][key] == PINNED[name][key]
        for key in ("scales", "observations"):
            assert np.array_equal(np.float32(found[name][key]), np.float32(PINNED[name][key]))
    return found


def test_a_stored_interface_gives_the_same_observations_and_commands():
    played()


def test_it_still_does_once_the_protocol_has_grown(tmp_path):
    copy = shutil.copytree(Path(protocol.__file__).parent, tmp_path / "fusewire" / "protocol")
    for pattern, replacement in EDITS:
        [source] = [path for path in (copy / "defusal").glob("*.py") if re.search(pattern, path.read_text())]
        source.write_text(re.sub(pattern, replacement, source.read_text()))
    found = played(PYTHONPATH=str(tmp_path))
    assert found["layout"] == 2
    assert found["later"] == {"later.kind": 31, "later.teammate": 1, "later.bearing": 345, "later.distance": 50}


def test_an_environments_defaults_are_those_that_were_stored():
    env, stored = parallel_env(), Interface.load(STORED / "default.json")
    assert json.loads(env.interface.to_json()) | {"layout_version": 1} == json.loads(stored.to_json())
    assert env.state_columns.names == PINNED["state"]["names"]
    assert np.array_equal(env.state_columns.scales, np.float32(PINNED["state"]["scales"]))


def test_the_scales_in_a_file_are_the_ones_used(tmp_path):
    saved = json.loads(Interface(blocks=("me",)).to_json())
    assert saved["scales"]["me.x"] == 50
    saved["scales"]["me.x"] = 20
    (tmp_path / "interface.json").write_text(json.dumps(saved))
    loaded = Interface.load(tmp_path / "interface.json")
    assert loaded.read(np.ones(len(loaded.columns)), "me.x") == pytest.approx(20)
    assert len({loaded, Interface(blocks=("me",)), Interface(blocks=("me",))}) == 2
