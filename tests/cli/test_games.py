"""Any game, through the commands: Bumper, and one that `new --game` writes and pip installs outside the checkout."""

import json
import os
import re
import subprocess
import sys

import pytest
from browsing import chromium, showing
from installing import environment_with
from typer.testing import CliRunner

from fusewire.cli import app
from fusewire.conformance.agent.runner import check_agent
from fusewire.conformance.server.runner import check_server, own_server
from fusewire.games.bumper import SPEC
from fusewire.matches.entrants import find_entrant
from fusewire.matches.scaffold import write_game
from fusewire.protocol import FusewireError
from support import ROOT, fusewire, play_json, served

AT_ONCE = "--lockstep", "--deadline", 0, "--wait", 0, "--countdown", 0
STRANGER = """
import importlib.util
from fusewire.agent_api import Bot

assert importlib.util.find_spec("fusewire_coin_chase") is None

class Stranger(Bot):
    def act(self, seen):
        me = seen.runners[seen.seat]
        x, y = (min(max(metres, -1), 1) for metres in (seen.coin.x - me.x, seen.coin.y - me.y))
        return self.briefing.command(move_x=x, move_y=y)
"""


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.mark.parametrize(("seats", "keys"), [(2, ["bumper", "defusal"]), (3, ["bumper"]), (6, ["defusal"]), (5, [])])
def test_only_the_games_that_fit_are_offered(seats, keys):
    assert [game["key"] for game in json.loads(invoke("games", "--seats", seats, "--json"))["games"]] == keys


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["games", "--seats", 5], "no game seats 5: bumper seats 2 to 4; defusal seats 2, 4, 6"),
        (["budget", "--seats", 3], "defusal cannot seat 3: .*, or a game that can: bumper"),
        (["serve", "--port", 0, "--game", "bumper", "--seats", 6], "choose from 2 to 4, or a game that can: defusal"),
        (["conform", "game", "chess"], "no game is called 'chess'"),
        (["new"], "name what to write"),
        (["new", "bot", "--game", "chess"], "no game is called 'chess'"),
        (["new", "--game", "Bumper"], "bumper is installed"),
        *((["new", "--game", name], "cannot name a game") for name in ("2d", "class", "a b", "é", "end-", "x" * 41)),
    ],
)
def test_a_refusal_names_the_remedy_and_writes_nothing(tmp_path, monkeypatch, arguments, said):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FusewireError, match=said):
        invoke(*arguments)
    assert list(tmp_path.iterdir()) == []


def test_a_new_game_replaces_nothing(tmp_path):
    (tmp_path / "tag").mkdir()
    (tmp_path / "tag/pyproject.toml").write_text("precious")
    with pytest.raises(FusewireError, match="exists"):
        write_game(tmp_path / "tag")
    assert [path.read_text() for path in (tmp_path / "tag").iterdir()] == ["precious"]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The options for a command that has the new game. It is in a folder of its own, which no other test sees."""
    folder = tmp_path_factory.mktemp("outside")
    assert "conform game coin_chase" in fusewire("new", "--game", "Coin-Chase", cwd=folder).stdout
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-compile", "--target", "site", "./Coin-Chase"]
    subprocess.run(install, cwd=folder, check=True)
    return {"cwd": folder, "env": {**os.environ, "PYTHONPATH": str(folder / "site")}}


def test_a_new_game_plays_records_verifies_budgets_and_conforms(installed):
    played = play_json("idle", "reference", "--game", "coin_chase", "--record", "match.fwr", **installed)
    assert played["score"] == [0, 5]
    assert played["state_hash"] in fusewire("replay", "verify", "match.fwr", **installed).stdout
    budget = json.loads(fusewire("budget", "--game", "coin_chase", "--json", **installed).stdout)
    assert budget["snapshot_bytes"] == 14 + (2 + 4) + (2 + 6 * 5) + (2 + 6 * 3)
    checked = fusewire("conform", "game", "coin_chase", **installed)
    assert checked.returncode == 0, checked.stdout
    last = fusewire("replay", "export", "match.fwr", cwd=installed["cwd"]).stdout.splitlines()[-1]  # without the game
    assert [runner["coins"] for runner in json.loads(last)["snapshot"]["runners"]] == [0, 5]


def test_a_client_that_never_installed_the_game_wins_it_from_the_welcomes_schema(installed, tmp_path):
    (tmp_path / "stranger.py").write_text(STRANGER)
    with served("--game", "coin_chase", *AT_ONCE, **installed) as at:
        refused = fusewire("bot", "--server", at)
        assert refused.stderr.startswith("error: the room plays coin_chase: install it for its reference bot")
        played = fusewire("bot", tmp_path / "stranger.py", "--server", at, "--team", 0)
    assert played.stdout.startswith("The match ended 5-0 after"), played.stderr


@pytest.mark.node
def test_the_javascript_codec_wins_it_from_the_welcomes_schema_too(installed, tmp_path):
    command = ["node", str(ROOT / "tests/js/stranger.mjs")]
    (tmp_path / "bot.toml").write_text(f'name = "stranger"\ncommand = {json.dumps(command)}\n')
    assert play_json(tmp_path, "idle", "--game", "coin_chase", **installed)["score"] == [5, 0]


def test_a_new_bot_and_the_reference_bot_play_whichever_game_the_room_does(tmp_path):
    assert f"fusewire play {tmp_path}/roller --game bumper" in invoke("new", tmp_path / "roller", "--game", "bumper")
    with served("--game", "bumper", "--seats", 2, "--seed", 1, *AT_ONCE) as at:
        with pytest.raises(FusewireError, match="the room plays bumper, and this bot defusal"):
            invoke("bot", "--game", "defusal", "--server", at)
        assert invoke("bot", "reference:hard", "--server", at).startswith("The match ended 1-0")
    command = [sys.executable, "-P", "-m", "pytest", "-q", tmp_path / "roller"]
    subprocess.run(command, env={**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}, check=True)


@pytest.mark.slow
def test_the_agent_and_server_checks_serve_a_second_game():
    verdicts = list(check_agent(find_entrant("reference", SPEC), SPEC, ["result", "skipped", "several", "blocks"], 60))
    with own_server("bumper") as target:
        verdicts += check_server(target, ["events/", "result/match[lockstep]"], 60, slow=False)
    assert [verdict.problem + verdict.skipped for verdict in verdicts] == [""] * 9


def test_a_defusal_match_never_imports_another_game():
    source = """import sys
from fusewire.agent_api import Idle
from fusewire.matches.local import LocalMatch
LocalMatch([Idle, Idle], seats=2).advance()
assert "fusewire.games.bumper" not in sys.modules"""
    subprocess.run([sys.executable, "-P", "-c", source], check=True)


def lines_naming(game, *folders):
    files = [path for folder in folders for path in (ROOT / folder).rglob("*") if "node_modules" not in path.parts]
    sources = [path for path in files if path.suffix in (".py", ".js", ".html", ".css", ".proto")]
    assert len(sources) > 100
    return {
        (path.relative_to(ROOT).as_posix(), line.strip())
        for path in sources
        for line in path.read_text().splitlines()
        if re.search(game, line, re.IGNORECASE)
    }


def test_no_line_outside_its_folder_names_bumper():
    shared = ("protocol", "codec", "agent_api", "conformance", "viewer", "js", "proto")
    assert lines_naming("bumper", *shared, "matches", "ladder", "cli") == set()


def test_shared_code_names_defusal_only_as_a_default_or_in_files_of_its_name():
    named = lines_naming("defusal", "codec", "agent_api", "conformance", "viewer", "js")
    allowed = r'import|= "defusal"$'  # of one of those files, or as a default
    assert [line for path, line in named if "defusal" not in path and not re.search(allowed, line)] == []


# How far east of the canvas's middle the pixels of seat 0's orange lie, as a share of its width.
ORANGE_EAST = """() => {
  const canvas = document.querySelector("#arena");
  const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const columns = [];
  for (let at = 0; at < data.length; at += 4) if (data[at] > 200 && data[at + 2] < 90) columns.push((at / 4) % width);
  return columns.reduce((sum, each) => sum + each, 0) / columns.length / width - 0.5;
}"""


@pytest.mark.browser
def test_a_person_plays_the_new_game_by_keys(tmp_path):
    write_game(tmp_path / "tag")
    environment = environment_with(tmp_path, "tag", "fusewire_tag", tmp_path / "tag")
    arguments = "play", "idle", "--game", "tag", "--seed", 1, "--human"
    with showing(*arguments, env=environment) as play, chromium() as browser:
        page, faults = browser.new_page(viewport={"width": 900, "height": 500}), []
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(play.link)
        page.click("button.start")
        page.wait_for_function(f"() => ({ORANGE_EAST})() < 0.5", polling=300)  # until it is drawn
        start = page.evaluate(ORANGE_EAST)
        page.keyboard.down("ArrowRight")
        page.wait_for_function(f"() => ({ORANGE_EAST})() > {start + 0.1}", polling=300)
    assert faults == []


@pytest.mark.parametrize("command", [("play",), ("compare", "idle")])
@pytest.mark.parametrize("method", ["start", "step"])
def test_an_error_in_a_games_code_shows_only_its_authors_frames(tmp_path, command, method):
    write_game(tmp_path / "tag")
    code = tmp_path / "tag/fusewire_tag/simulation.py"
    code.write_text(re.sub(rf"(def {method}\(.*\n)", r"\1        1 / 0\n", code.read_text()))
    done = fusewire(*command, "--game", "tag", env=environment_with(tmp_path, "tag", "fusewire_tag", tmp_path / "tag"))
    assert re.findall(r'File "(.*)", line \d+, in (\w+)', done.stderr) == [(str(code), method)]
    assert (done.returncode, "the game's code raised" in done.stderr) == (1, True)
