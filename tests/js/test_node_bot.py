"""The example Node bot, run as its users run it."""

import os
import subprocess

import pytest

from support import ROOT, fusewire, play_json, served

pytestmark = pytest.mark.node

MANIFEST = ROOT / "examples/node_bot/bot.toml"


@pytest.mark.parametrize(("seed", "step"), [(1, 4), (3, 8), (5, 16)], ids=["plain", "behind-a-teammate", "long-steps"])
def test_five_seats_plant_on_the_default_map(seed, step):
    result = play_json(MANIFEST, "idle", "--rounds", 1, "--step", step, "--seed", seed)
    assert result["rounds"] == [{"attackers": 0, "winner": 0, "planted": True, "reason": "exploded"}]


def test_it_finds_its_own_bomb_and_defuses_it():
    result = play_json(MANIFEST, MANIFEST, "--seats", 2, "--rounds", 1, "--step", 8, "--seed", 1)
    assert result["rounds"] == [{"attackers": 0, "winner": 1, "planted": True, "reason": "defused"}]


def test_it_passes_every_situation():
    done = fusewire("conform", "agent", MANIFEST, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "not run" not in done.stdout


def test_a_refusal_is_one_line_with_its_code():
    with served() as address:
        environment = {**os.environ, "FUSEWIRE_SERVER": address, "FUSEWIRE_ROOM": "nowhere"}
        command = ["node", MANIFEST.with_name("bot.js")]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60, check=False)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert line.startswith("ERROR_CODE_NO_SUCH_ROOM: ")
