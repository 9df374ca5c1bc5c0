import json
import os
import signal
import subprocess

import pytest
from typer.testing import CliRunner

from fusewire.agent_api import Idle
from fusewire.cli import app
from fusewire.matches.local import LocalMatch
from fusewire.protocol import FusewireError
from fusewire.reference_bot import ReferenceBot
from support import eventually, running

SHORT = ("--seats", 2, "--rounds", 1, "--step", 16, "--seed", 7)
BOT = """import os, time
from fusewire.agent_api import Bot
from fusewire.protocol.defusal import Command
class Mine(Bot):
    def act(self, seen):
        {}
        return Command()
"""


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_its_figures_are_those_of_each_seed_played_from_both_sides(tmp_path):
    (tmp_path / "random.py").write_text("raise SystemExit('a worker imported from the working folder')")
    maps = ["generated:5", "generated:12"]
    found = json.loads(
        invoke("compare", "reference", "idle", *SHORT, "--pairs", 1, "--map", maps[0], "--map", maps[1], "--json")
    )
    legs = [(7, maps[0], 0), (7, maps[0], 1), (8, maps[1], 0), (8, maps[1], 1)]
    won, lines = [], []
    for (seed, name, team), match in zip(legs, found["matches"], strict=True):
        bots = [Idle, ReferenceBot] if team else [ReferenceBot, Idle]
        local = LocalMatch(bots, seed=seed, map=name, seats=2, rounds=1, step=16)
        outcome = local.run()
        won.append(outcome.score[team])
        lines.append((outcome.scoreboard[team], outcome.scoreboard[1 - team]))
        assert (match["seed"], match["map"], match["team"]) == (str(seed), name, team)
        assert (match["state_hash"], match["score"]) == (local.match.state_hash(), [won[-1], 1 - won[-1]])
    assert (found["pairs"], found["overall"]["won"], found["overall"]["rounds"]) == (2, sum(won), 4)
    assert [found["by_side"][side]["won"] for side in ("attacking", "defending")] == [sum(won[::2]), sum(won[1::2])]
    assert [found["by_map"][name]["won"] for name in maps] == [sum(won[:2]), sum(won[2:])]
    assert [bot["matches_won"] for bot in found["bots"]] == [sum(won), 4 - sum(won)]
    for bot, own in zip(found["bots"], zip(*lines, strict=True), strict=True):
        tallies = ("kills", "deaths", "damage", "plants", "defuses")
        assert bot["tallies"] == {name: sum(line[name] for line in own) for name in tallies}


def test_it_shows_sides_and_slow_answers_and_keeps_losses_beside_older_ones(tmp_path):
    (tmp_path / "[red]slow.py").write_text(BOT.format("time.sleep(0.02 * (seen.tick < 16 * 20))"))
    older = tmp_path / "losses/kiln-7-team0.fwr"
    older.parent.mkdir()
    older.write_text("older")
    shown = invoke("compare", "[red]slow.py", "idle", *SHORT, "--pairs", 1, "--workers", 1, "--keep-losses", "losses")
    lines = [" ".join(line.split()) for line in shown.splitlines()]
    assert {"overall 1 of 2 50.0% unknown", "attacking 0 of 1 0.0% unknown", "A ([red]slow.py) B (idle)"} < set(lines)
    assert "One pair cannot show which is better: play more --pairs." in lines
    assert int(next(line for line in lines if line.startswith("missed deadlines")).split()[2]) >= 30
    assert sorted(path.name for path in older.parent.iterdir()) == ["kiln-7-team0-2.fwr", older.name]
    assert older.read_text() == "older"
    assert "0-1" in invoke("replay", "verify", "losses/kiln-7-team0-2.fwr")


def test_a_failing_bot_is_named_with_the_command_for_its_match(tmp_path):
    (tmp_path / "my bot.py").write_text(BOT.format("assert seen.me.attacking"))
    with pytest.raises(FusewireError) as first:
        invoke("compare", "my bot.py", "idle", *SHORT, "--no-motor", "--workers", 1)
    problem, command = str(first.value).split(". To play it again: ")
    assert problem.startswith("at tick 0, my bot.py (team 1) raised an exception")
    assert command == "fusewire play idle 'my bot.py' --seed 7 --seats 2 --rounds 1 --step 16 --no-motor"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_or_bot_outlives_the_run(tmp_path, stop):
    def living(pids):
        states = subprocess.run(["ps", "-o", "stat=", "-p", pids], capture_output=True, text=True, check=False).stdout
        return sum("Z" not in state for state in states.split())

    (tmp_path / "stuck.py").write_text(BOT.format("open(f'{os.getpid()},{os.getppid()}.pids', 'w'); time.sleep(999)"))
    arguments = ("stuck.py", "idle", *SHORT, "--workers", 1, "--deadline", 0)
    with running("compare", *arguments, stderr=subprocess.PIPE, start_new_session=True) as compare:
        pids = eventually(lambda: next(tmp_path.glob("*.pids"), None)).stem
        assert living(pids) == 2
        os.killpg(compare.pid, stop)
        assert compare.communicate(timeout=30) == ("", "")
        assert compare.returncode != 0
    eventually(lambda: not living(pids))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--pairs", 0], "cannot play 0 pairs"),
        (["--pairs", 10_001], "cannot play 10,001 pairs"),
        (["--map", "kiln", "--map", "nowhere"], "not a shipped map"),
        (["--seed", 2**128 - 1], "'seed' is wrong"),
        (["--seats", 3], "cannot seat 3"),
        (["--keep-losses", "taken"], "cannot keep replays in 'taken'"),
        (["missing.py"], "there is no file"),
    ],
)
def test_a_bad_argument_is_refused(tmp_path, arguments, cause):
    (tmp_path / "taken").touch()
    with pytest.raises(FusewireError, match=cause):
        invoke("compare", "idle", *arguments)
