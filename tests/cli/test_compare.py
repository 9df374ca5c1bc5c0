import errno
import json
import os
import signal
import subprocess

import pytest
from typer.testing import CliRunner

from fusewire.agent_api import Idle
from fusewire.cli import app
from fusewire.games.defusal.maps import read_map
from fusewire.matches.compare import pairs as comparing
from fusewire.matches.job import JobResult
from fusewire.matches.launch.timing import ResponseTimes
from fusewire.matches.local import LocalMatch
from fusewire.protocol import FusewireError
from fusewire.reference_bot import ReferenceBot
from support import eventually, fusewire, running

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


def play_locally(a, b, team, **settings):
    local = LocalMatch([b, a] if team else [a, b], seats=2, rounds=1, step=16, **settings)
    return local.run(), local.match.state_hash()


def test_workers_play_a_seed_from_both_sides_time_the_bots_and_keep_losses_beside_older_ones(tmp_path):
    (tmp_path / "random.py").write_text("raise SystemExit('a worker imported from the working folder')")
    (tmp_path / "bots").mkdir()
    (tmp_path / "bots/slow.py").write_text(BOT.format("time.sleep(0.02 * (seen.tick < 16 * 20))"))
    older = tmp_path / "losses/paddock-7-team0.fwr"
    older.parent.mkdir()
    older.write_text("older")
    more = ("--pairs", 1, "--map", "paddock", "--workers", 2, "--keep-losses", "losses", "--json")
    found = json.loads(invoke("compare", "bots/slow.py", "idle", *SHORT, *more))
    _, state_hash = play_locally(Idle, Idle, 0, seed=7, map="paddock")
    both = {"seed": "7", "map": "paddock", "state_hash": state_hash}
    assert found["matches"] == [
        {**both, "team": 0, "score": [0, 1], "replay": "losses/paddock-7-team0-2.fwr"},
        {**both, "team": 1, "score": [1, 0], "replay": None},
    ]
    assert found["overall"] == {"won": 1, "rounds": 2, "share": 0.5, "interval": None}
    assert found["bots"][0]["thinking"]["missed_deadlines"] >= 30
    assert (older.read_text(), len(list(older.parent.iterdir()))) == ("older", 2)
    assert "0-1" in invoke("replay", "verify", found["matches"][0]["replay"])


def test_the_tables_add_up_each_bots_matches_by_side_and_map(monkeypatch, tmp_path):
    """Real matches, played in this process, since starting one more for each bot would take most of the time."""
    results = []

    def play_legs(legs, *_):
        for leg in legs:
            seed, name = leg.settings.seed, leg.settings.map
            outcome, state_hash = play_locally(ReferenceBot, Idle, leg.team, seed=seed, map=name)
            thinking = [
                ResponseTimes(10, 0.02, 0.016, 1) if bot == 0 else ResponseTimes(10, 0.01, 0.002, 0) for bot in leg.bots
            ]
            results.append(comparing.LegResult(leg, JobResult(outcome, seed, 1, state_hash, 1, 1, thinking), None))
        yield from results

    def rounds_won(label, part):
        return f"{label} {sum(each.played.outcome.score[each.leg.team] for each in part)} of {len(part)} "

    monkeypatch.setattr(comparing, "play_legs", play_legs)
    (tmp_path / "[red].toml").write_text(read_map("paddock") + "# a copy")
    maps = ("--map", "paddock", "--map", "[red].toml", "--map", "PADDOCK")
    shown = " ".join(invoke("compare", "reference", "idle", *SHORT, "--pairs", 2, *maps).split())
    legs = [(each.leg.settings.seed, each.leg.settings.map, each.leg.team) for each in results]
    assert legs == [(seed, name, team) for seed, name in enumerate(["paddock", "[red].toml"] * 2, 7) for team in (0, 1)]
    parts = {"overall": results, "attacking": results[::2], "defending": results[1::2]}
    parts |= {"on paddock": results[:2] + results[4:6], "on [red].toml": results[2:4] + results[6:]}
    for label, part in parts.items():
        assert rounds_won(label, part) in shown
    for tally in ("kills", "deaths", "damage", "plants", "defuses"):
        a, b = (sum(each.played.outcome.scoreboard[each.leg.team ^ bot][tally] for each in results) for bot in (0, 1))
        assert f"{tally} {a:,} {b:,} " in shown
    assert "mean 2.00 ms 1.00 ms thinking, longest 16.00 ms 2.00 ms missed deadlines 8 of 80 0 of 80" in shown


def test_a_game_with_no_rounds_or_maps_is_compared_by_matches_and_a_draw_is_a_half():
    short = ("--game", "bumper", "--pairs", 1, "--step", 8, "--seed", 1, "--keep-losses", "losses")
    found = json.loads(invoke("compare", "idle", "reference", *short, "--json"))
    assert (found["overall"]["won"], found["overall"]["rounds"], found["by_side"], found["by_map"]) == (0, 2, {}, {})
    assert [match["replay"] for match in found["matches"]] == [f"losses/bumper-1-team{team}.fwr" for team in (0, 1)]
    assert "overall 1.0 of 2 50.0%" in " ".join(invoke("compare", "idle", "idle", *short).split())


def test_a_failing_bot_is_named_with_the_command_for_its_match(tmp_path):
    (tmp_path / "my bot.py").write_text(BOT.format("assert seen.me.attacking"))
    with pytest.raises(FusewireError) as first:
        invoke("compare", "my bot.py", "idle", *SHORT, "--no-motor", "--workers", 1)
    problem, command = str(first.value).split(". To play it again: ")
    assert problem.startswith("at tick 0, my bot.py (team 1) raised an exception")
    assert command == "fusewire play idle 'my bot.py' --seed 7 --seats 2 --rounds 1 --step 16 --no-motor"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_worker_or_bot_outlives_the_run(tmp_path, stop):
    def living(pids):
        states = subprocess.run(["ps", "-o", "stat=", "-p", pids], capture_output=True, text=True, check=False).stdout
        return sum("Z" not in state for state in states.split())

    (tmp_path / "stuck.py").write_text(BOT.format("open(f'{os.getpid()},{os.getppid()}.pids', 'w'); time.sleep(999)"))
    arguments = (
        "stuck.py",
        "idle",
        *SHORT,
        "--workers",
        1,
        "--deadline",
        0,
        "--map",
        "paddock",
        "--keep-losses",
        "lost",
    )
    with running(
        "compare", *arguments, env={"TMPDIR": str(tmp_path)}, stderr=subprocess.PIPE, start_new_session=True
    ) as compare:
        pids = eventually(lambda: next(tmp_path.glob("*.pids"), None)).stem
        assert living(pids) == 2
        os.killpg(compare.pid, stop)
        assert compare.communicate(timeout=30) == ("", "")
        assert compare.returncode != 0
    eventually(lambda: not living(pids))
    assert stop == signal.SIGKILL or not list(tmp_path.glob("fusewire-*"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--pairs", 0], "cannot play 0 pairs"),
        (["--pairs", 10_001], "cannot play 10,001 pairs"),
        (["--map", "kiln", "--map", "nowhere"], "not a shipped map"),
        (["--seed", 2**128 - 1], "'seed' is wrong"),
        (["--seats", 3], "cannot seat 3"),
        (["--game", "bumper", "--seats", 3], "a free-for-all of 2 seats"),
        (["--keep-losses", "taken"], "cannot keep replays in 'taken'"),
        (["missing.py"], "there is no file"),
    ],
)
def test_a_bad_argument_is_refused(tmp_path, arguments, cause):
    (tmp_path / "taken").touch()
    with pytest.raises(FusewireError, match=cause):
        invoke("compare", "idle", *arguments)


def test_a_run_that_fails_reports_the_matches_that_finished(tmp_path):
    count = "seen.tick or print(end='.', file=open('count', 'a'), flush=True); assert os.path.getsize('count') < 4"
    (tmp_path / "tires.py").write_text(BOT.format(count))
    done = fusewire("compare", "tires.py", "idle", *SHORT, "--workers", 1, "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["pairs"], found["overall"]["rounds"], len(found["matches"])) == (1, 1, 2, 3)
    assert "To play it again: fusewire play idle tires.py --seed 8" in done.stderr


@pytest.mark.parametrize("then", ["0", "os._exit(1)"])
@pytest.mark.slow
def test_a_suspend_blames_no_bot_and_a_match_that_it_breaks_is_played_again(tmp_path, then):
    # The bot's parent is its match's worker, which this test started.
    suspend = f"os.remove('once'), os.kill(os.getppid(), {signal.SIGSTOP}), time.sleep(3.5)"
    resume = f"os.kill(os.getppid(), {signal.SIGCONT}), time.sleep(0.2), {then}"
    (tmp_path / "once").touch()
    (tmp_path / "bot.py").write_text(BOT.format(f"os.path.exists('once') and [{suspend}, {resume}]"))
    found = json.loads(
        invoke("compare", "bot.py", "idle", *SHORT, "--pairs", 1, "--deadline", 2, "--workers", 1, "--json")
    )
    assert len(found["matches"]) == 2
    assert found["bots"][0]["thinking"]["longest_ms"] < 3000


def test_a_loss_that_cannot_be_kept_whole_leaves_no_file(tmp_path, monkeypatch):
    def fill_the_disk(source, file):
        file.write(source.read(10))
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(comparing.shutil, "copyfileobj", fill_the_disk)
    with pytest.raises(FusewireError, match="cannot keep replays in 'losses'"):
        invoke("compare", "idle", "idle", *SHORT, "--pairs", 1, "--keep-losses", "losses")
    assert list((tmp_path / "losses").iterdir()) == []
