"""The example Node bot, run as its users run it."""

import os
import subprocess

import pytest
import trustme

from support import ROOT, fusewire, play_json, served

pytestmark = pytest.mark.node

MANIFEST = ROOT / "examples/node_bot/bot.toml"
NEWEST_NODE = ROOT / "tools/node_modules/node/bin/node"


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


def join_nowhere(node, address, **variables):
    environment = {**os.environ, "FUSEWIRE_SERVER": address, "FUSEWIRE_ROOM": "nowhere", **variables}
    command = [node, MANIFEST.with_name("bot.js")]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60, check=False)


def test_a_refusal_is_one_line_with_its_code():
    with served() as address:
        done = join_nowhere("node", address)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert line.startswith("ERROR_CODE_NO_SUCH_ROOM: ")


@pytest.mark.parametrize(
    ("certified", "host", "said"),
    [
        ("127.0.0.1", "127.0.0.1", "ERROR_CODE_NO_SUCH_ROOM"),
        ("localhost", "localhost", "ERROR_CODE_NO_SUCH_ROOM"),
        ("fusewire.invalid", "127.0.0.1", "does not match certificate"),
    ],
)
def test_tls_checks_the_certificate_against_a_name_or_an_address(tmp_path, certified, host, said):
    keys, authority = tmp_path / "keys", trustme.CA()
    assert fusewire("keys", keys).returncode == 0
    certificate = authority.issue_cert(certified)
    certificate.cert_chain_pems[0].write_to_path(keys / "server.crt")
    certificate.private_key_pem.write_to_path(keys / "server.key")
    with served("--keys", keys, "--tls") as address, authority.cert_pem.tempfile() as trusted:
        access = {"FUSEWIRE_CA": trusted, "FUSEWIRE_TOKEN": (keys / "player.token").read_text().strip()}
        for node in ("node", NEWEST_NODE):
            assert said in join_nowhere(node, f"{host}:{address.rpartition(':')[2]}", **access).stderr
