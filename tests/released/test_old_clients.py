"""The first release's bots play on today's server, and on one whose game has grown."""

import json
import shutil

import pytest

from support import ROOT, eventually, running, served

pytestmark = pytest.mark.slow

DUEL = ("--seats", 2, "--rounds", 1, "--seed", 1, "--step", 8)
WAVER = """
from fusewire.agent_api import Bot
from fusewire.protocol.defusal import Command


class Waver(Bot):
    def act(self, seen):
        return Command(wave=seen.wind.speed * (seen.tick % 16 == 0))
"""


@pytest.fixture(params=["today", "grown"])
def later(request, installs):
    return installs[request.param]


def rounds_of(install, *arguments, **options):
    return json.loads(install.fusewire("play", *arguments, "--json", **options))["rounds"]


def test_its_reference_bot_wins_over_tls_on_a_server_that_runs_from_its_stored_files(first, later, stored, tmp_path):
    for name in ("keys", "drills"):
        shutil.copytree(stored / name, tmp_path / name)
    config = shutil.copy(stored / "server.toml", tmp_path)
    with served("--config", config, "--tls", program=later.program) as address:
        access = ("--ca", stored / "keys/server.crt", "--token-file", stored / "keys/player.token")
        seating = ("--server", address, "--room", "duel", "--seats", 2, *access)
        with running("bot", "idle", "--team", 1, *seating, program=first.program) as idle:
            first.fusewire("bot", "reference", "--team", 0, *seating)
            assert idle.wait(60) == 0
        (replay,) = eventually(lambda: [*tmp_path.glob("served/*.fwr")])
    assert later.fusewire("replay", "verify", replay).startswith("Verified: 2-0")


@pytest.mark.node
def test_its_node_bot_plants_and_defuses_with_its_own_codec(later, home, tmp_path):
    for name in ("js", "proto", "examples"):
        shutil.copytree(home / "first/source" / name, tmp_path / name)
    bot = tmp_path / "examples/node_bot"
    (bot / "node_modules").symlink_to(ROOT / "examples/node_bot/node_modules")
    rounds = rounds_of(later, bot / "bot.toml", bot / "bot.toml", *DUEL)
    assert [(each["planted"], each["reason"]) for each in rounds] == [(True, "defused")]


def test_the_bot_that_it_wrote_for_a_newcomer_still_wins(later, stored):
    assert [each["winner"] for each in rounds_of(later, stored / "scout/bot.toml", "idle", *DUEL)] == [0]


def test_its_bot_plays_beside_one_that_uses_all_that_is_new(first, installs, tmp_path):
    grown, replay = installs["grown"], tmp_path / "mixed.fwr"
    (tmp_path / "waver.py").write_text(WAVER)
    command = [*map(str, first.program), "bot", "reference"]
    (tmp_path / "bot.toml").write_text(f'name = "old"\ncommand = {json.dumps(command)}\n')
    rounds = rounds_of(grown, tmp_path / "bot.toml", tmp_path / "waver.py", *DUEL, "--record", replay)
    assert [each["winner"] for each in rounds] == [0]
    assert "Checked: checksums, snapshots, state hashes, result" in grown.fusewire("replay", "verify", replay)

    lines = [json.loads(line) for line in grown.fusewire("replay", "export", replay, "--seat", 1).splitlines()]
    assert [line["command"]["wave"] for line in lines[:4]] == [7, 0, 7, 0]
    money = installs["today"].script("-c", "from fusewire.protocol.defusal import tuning; print(tuning.START_MONEY)")
    assert lines[0]["snapshot"]["me"]["money"] == int(money) + 50

    # A release that is older than a replay reads all of it from its schema, and says why it cannot verify it.
    today = installs["today"]
    assert [json.loads(line) for line in today.fusewire("replay", "export", replay, "--seat", 1).splitlines()] == lines
    assert "behaviour version" in today.fusewire("replay", "verify", replay, status=1)


def test_a_raised_layout_version_turns_its_bot_away_by_name(first, installs):
    with served(*DUEL, "--lockstep", program=installs["renumbered"].program) as address:
        assert "layout" in first.fusewire("bot", "reference", "--server", address, status=1)
