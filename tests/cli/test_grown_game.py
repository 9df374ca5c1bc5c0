"""A game whose command has blocks, through the real commands."""

import asyncio
import json

import numpy as np
import pytest
from browsing import connected, showing, shown, told
from grown import SCHEMA, Command
from installing import environment_with

from fusewire.codec import decode, encode
from fusewire.protocol.rows import NONE
from support import ROOT, fusewire, play_json, served


@pytest.fixture
def env(tmp_path):
    return environment_with(tmp_path, "painters", "grown", ROOT / "tests")


def test_blocks_reach_the_game_its_replay_and_both_exports(env, tmp_path):
    def run(*arguments):
        done = fusewire(*arguments, env=env, cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr

    play_json("--game", "painters", "--step", 16, "--record", "match.fwr", env=env, cwd=tmp_path)
    run("replay", "verify", "match.fwr")
    for name in ("seat.jsonl", "seat.npz"):
        run("replay", "export", "match.fwr", "--seat", 1, "--out", name)
    lines = [json.loads(line) for line in (tmp_path / "seat.jsonl").read_text().splitlines()]
    assert [line["command"]["shout"] for line in lines[:4]] == [None, 5, None, 5]
    assert lines[-1]["snapshot"]["me"] == {"painted": 32, "shouts": 10}  # held for each step, and pressed once in it
    assert np.load(tmp_path / "seat.npz")["commands"]["shout"].tolist() == [NONE, 5, NONE, 5]


def test_a_person_s_blocks_reach_the_game(env):
    async def play(link):
        async with connected(link) as page:
            await told(page, "greeting")
            await page.send_json({"kind": "start"})
            await shown(page)
            await page.send_bytes(encode(Command(shout=7)))
            await shown(page, lambda _, data, *rest: decode(data, SCHEMA).me.shouts == 7)

    with showing("play", "--game", "painters", "--human", "idle", env=env) as process:
        asyncio.run(play(process.link))


@pytest.mark.slow
def test_the_game_and_its_server_conform(env):
    game = fusewire("conform", "game", "painters", "--only", "inputs/", "--only", "seed/", env=env)
    assert game.returncode == 0, game.stdout + game.stderr
    with served("--game", "painters", "--lockstep", "--countdown", 0, "--wait", 0, env=env) as address:
        server = fusewire("conform", "server", "--server", address, "--only", "block", "--only", "flow", env=env)
    assert "server: 12 passed" in server.stdout, server.stdout + server.stderr
