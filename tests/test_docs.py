"""The docs' examples run, and their links and limits are true."""

import os
import re
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from fusewire.agent_api.replay.recorder import DEBUG_ALLOWANCE
from fusewire.agent_api.server import settings as limits
from fusewire.agent_api.server.diagnostics import MAX_WAITING_LINES
from fusewire.games.defusal import SPEC
from fusewire.matches.daemon import ServerSettings, read_server_settings
from fusewire.matches.entrants import find_entrant
from fusewire.matches.loading import load_bot
from fusewire.matches.scenarios import Player, Scenario
from fusewire.protocol import WALL, FloorPlan
from support import ROOT, fusewire, served

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def run(source, **options):
    return subprocess.run(
        [sys.executable, "-P", "-c", source], stdout=subprocess.PIPE, text=True, check=True, **options
    ).stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_paths_into_the_source_exist(page):
    folders = "|".join(path.name for path in (ROOT / ".typing/fusewire").iterdir())
    paths = re.findall(
        rf"`((?:{folders}|benchmarks|docs|examples|js|proto|tests|tools)/[a-z0-9_./-]*)`", page.read_text()
    )
    assert [path for path in paths if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("number", [0, 1])
def test_the_own_loop_examples_play_a_match(number):
    with served("--seats", 2, "--lockstep", "--step", 16, "--rounds", 1, "--countdown", 0) as server:
        assert run(blocks("bots.md", "python")[number], env={**os.environ, "FUSEWIRE_SERVER": server}) == "[0, 1]\n"


def test_the_replay_examples_run(tmp_path):
    fusewire("play", "--seats", 2, "--rounds", 1, "--seed", 1, "--record", "match.fwr", cwd=tmp_path)
    fusewire("replay", "export", "match.fwr", "--seat", 0, "--out", "seat0.npz", cwd=tmp_path)
    from_arrays, from_replay = (run(source, cwd=tmp_path) for source in blocks("replays.md", "python"))
    assert 1 < float(from_arrays.split()[0]) < 84
    assert from_replay.startswith("[Body(seat=0")


@pytest.mark.slow
def test_the_training_examples_run(tmp_path):
    *programs, bot = blocks("training.md", "python")
    assert run("\n".join(programs)).splitlines() == ["(160, 414) 100.0", "1.0", "{'is_success': True}", "0 40"]
    (tmp_path / "north.py").write_text(bot)
    match = Scenario(attackers=[Player(at=(42, 4))]).run(load_bot(str(tmp_path / "north.py")), seconds=1)
    assert match.players[0].y > 7


def test_the_api_pages_example_and_formula_read_a_floor_plan():
    page, names = (ROOT / "docs/api.md").read_text(), {}
    exec(next(block for block in blocks("api.md", "python") if "def in_sight" in block), names)
    plan = FloorPlan(50, np.array([[0, WALL, 0], [0, 30, 0]], np.int16))
    south, north = SimpleNamespace(x=0.25, y=0.25, z=0), SimpleNamespace(x=0.25, y=0.75, z=0)
    assert [names["in_sight"](plan, me, (1.25, me.y, 1)) for me in (south, north)] == [False, True]
    formula = re.search(r"`(heights\[int.*?)`", page)[1]
    assert eval(formula, {**vars(plan), "x": 0.6, "y": 0.9}) == 0.3


def test_the_toml_examples_load(tmp_path):
    (tmp_path / "bot.toml").write_text(*blocks("bots.md", "toml"))
    (tmp_path / "server.toml").write_text(*blocks("server.md", "toml"))
    assert find_entrant(str(tmp_path), SPEC).command == ("node", "bot.js")
    settings = read_server_settings(tmp_path / "server.toml")
    assert (settings.keys, [room.keep for room in settings.rooms]) == (tmp_path / "keys", [True, True])


def test_the_servers_documented_limits_are_its_own():
    table = (ROOT / "docs/server.md").read_text().partition("| Limit |")[2].partition("\n\n")[0]
    documented = [int(re.search(r"\d[\d,]*", row.split("|")[2])[0].replace(",", "")) for row in table.splitlines()[2:]]
    assert documented == [
        limits.MAX_ROOMS,
        limits.MAX_STREAMS,
        limits.MAX_UNJOINED_STREAMS,
        limits.MAX_STREAMS_A_CONNECTION,
        limits.IDLE_CONNECTION_SECONDS,
        limits.MAX_SPECTATORS,
        limits.MAX_SEATS_A_TOKEN,
        DEBUG_ALLOWANCE // 2**20,
        ServerSettings().record_limit_mb,
        MAX_WAITING_LINES,
    ]
