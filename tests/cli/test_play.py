import json
import os
import signal
import subprocess
import sys
import textwrap

import pytest

from fusewire.matches.local import LocalMatch
from fusewire.reference_bot import ReferenceBot
from support import ROOT, eventually, fusewire, play_json, running

SHORT = ("--seats", 2, "--rounds", 1, "--step", 16, "--seed", 1)


def write_bot(folder, act, name="mine.py", top=""):
    path = folder / name
    head = "import os, signal, subprocess, sys, time\nfrom fusewire.agent_api import Bot\n"
    head += f"from fusewire.protocol.defusal import Command\n{top}\nclass Mine(Bot):\n    def act(self, seen):\n"
    path.write_text(head + textwrap.indent(f"{act}\nreturn Command()\n", " " * 8))
    return path


def alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False).stdout
    return bool(state.strip()) and "Z" not in state


@pytest.mark.slow
def test_a_whole_match_over_sockets_is_the_match_that_its_seed_makes():
    result = play_json("--seed", 3, "--step", 8, timeout=600)
    local = LocalMatch([ReferenceBot] * 2, seed=3, step=8)
    outcome = local.run()
    assert (result["state_hash"], result["ticks"]) == (local.match.state_hash(), local.game.tick)
    assert (result["score"], result["rounds"]) == (outcome.score, outcome.details["rounds"])
    assert max(result["score"]) == 13 or result["score"] == [12, 12]
    assert [each["attackers"] for each in result["rounds"]][11:13] == [0, 1]


def test_processes_for_each_seat_give_the_same_match_and_another_seed_does_not():
    hashes = [
        play_json("--seats", 4, "--rounds", 1, *more)["state_hash"]
        for more in (("--seed", 1), ("--seed", 1, "--process-per-seat"), ("--seed", 2))
    ]
    assert hashes[0] == hashes[1] != hashes[2]


def test_it_shows_each_round_then_a_scoreboard_and_nothing_else():
    done = fusewire("play", "idle", "idle", *SHORT, "--rounds", 2)
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert lines[1] == "Round 2 0-2 team 1 (idle) wins as defenders: time ran out"
    assert "seat kills deaths damage plants defuses" in lines
    assert "The winner is team 1 (idle), 0-2." in lines
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("layout", ["--layout", "--no-layout"])
def test_the_readmes_first_bot_plants(layout):
    source = (ROOT / "examples/first_bot.py").read_text()
    assert len(source.splitlines()) <= 25
    assert source in (ROOT / "README.md").read_text()
    (only,) = play_json(ROOT / "examples/first_bot.py", "idle", "--rounds", 1, "--seed", 1, "--step", 8, layout)[
        "rounds"
    ]
    assert only == {"attackers": 0, "winner": 0, "planted": True, "reason": "exploded"}


def test_a_bots_prints_do_not_spoil_json_and_it_imports_files_beside_it(tmp_path):
    (tmp_path / "protocol.py").write_text("WORD = 'chatter'\n")
    bot = write_bot(tmp_path, "print(WORD); os.write(1, b'raw')", top="from protocol import WORD")
    done = fusewire("play", bot, "idle", *SHORT, "--json")
    assert json.loads(done.stdout)["score"] == [0, 1]
    assert "chatter\nraw" in done.stderr


@pytest.mark.slow
def test_a_slow_bot_changes_no_result(tmp_path):
    act = "time.sleep(PAUSE * (seen.tick == 400))\nreturn Command(move_x=1, yaw=seen.tick)"
    slow, quick = write_bot(tmp_path, act, "slow.py", "PAUSE = 2"), write_bot(tmp_path, act, "quick.py", "PAUSE = 0")
    assert (
        play_json(slow, "idle", *SHORT, "--deadline", 0)["state_hash"] == play_json(quick, "idle", *SHORT)["state_hash"]
    )


@pytest.mark.parametrize(
    ("act", "top", "shown", "verdict"),
    [
        ("1 / (seen.tick - 32)", "", "line 7, in act", "at tick 32, mine.py (team 1) raised an exception"),
        ("pass", "import missing_module", "line 4, in <module>", "mine.py (team 1) failed to load"),
        ("if", "", "SyntaxError", "mine.py (team 1) failed to load"),
        ("pass", "class Other(Bot): pass", "has Mine, Other", "mine.py (team 1) failed to load"),
        ("return Command(yaw=float('nan'))", "", "command.yaw: nan is not", "mine.py (team 1) stopped"),
        ("return None", "", "NoneType", "mine.py (team 1) stopped"),
        ("while True: pass", "", "line 7, in act", "mine.py (team 1) gave no answer for 3 s"),
        ("sys.exit(0)", "", "", "mine.py (team 1) exited with code 0"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "", "", "mine.py (team 1) was killed by signal 9"),
        ("pass", "time.sleep(999)", "line 4, in <module>", "mine.py (team 1) gave no answer for 10 s while it loaded"),
    ],
)
@pytest.mark.slow
def test_a_failing_bot_ends_the_run_by_name_with_only_its_own_traceback(tmp_path, act, top, shown, verdict):
    done = fusewire("play", "idle", write_bot(tmp_path, act, top=top), *SHORT, "--deadline", 3, "--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert verdict in done.stderr.splitlines()[-1]
    assert shown in done.stderr
    assert str(ROOT) not in done.stderr


@pytest.mark.slow
def test_a_bot_that_hangs_in_real_time_is_named_too(tmp_path):
    done = fusewire("play", write_bot(tmp_path, "time.sleep(999)"), "idle", "--seats", 2, "--realtime", "--deadline", 3)
    assert "mine.py (team 0) gave no answer for 3 s" in done.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_run(tmp_path, stop):
    act = f"child = subprocess.Popen(['sleep', '999'])\nopen(f'{tmp_path}/{{os.getpid()}}.{{child.pid}}.pids', 'w')"
    bot = write_bot(tmp_path, f"{act}\nwhile True: time.sleep(1)")
    with running("play", bot, bot, *SHORT, "--deadline", 0, stderr=subprocess.PIPE) as play:
        eventually(lambda: len(list(tmp_path.glob("*.pids"))) == 2)
        pids = [int(pid) for path in tmp_path.glob("*.pids") for pid in path.stem.split(".")]
        assert all(map(alive, pids))
        play.send_signal(stop)
        assert "Traceback" not in play.communicate(timeout=30)[1]
        assert play.returncode != 0
    eventually(lambda: not any(map(alive, pids)))


def test_a_launched_bot_gets_its_own_token_in_its_environment_and_can_do_no_more_with_it(tmp_path):
    (tmp_path / "nosy.py").write_text(
        textwrap.dedent("""
        import os, sys
        from fusewire.agent_api import Client, Idle, Seating, SessionError, run_bot

        token = os.environ.pop("FUSEWIRE_TOKEN")
        try:
            Client().__enter__()
        except SessionError as error:
            print(error.code.name, os.environ["FUSEWIRE_SEATS"], token in str(sys.orig_argv))
        run_bot(Idle, Seating(token=token, seats=4, team=1))
        """)
    )
    (tmp_path / "bot.toml").write_text('name = "[bold]nosy"\nversion = "1"\ncommand = "python nosy.py"\n')
    done = fusewire(
        "play", tmp_path / "bot.toml", "idle", *SHORT, "--seats", 4, env={**os.environ, "FUSEWIRE_ROOM": "x"}
    )
    assert done.stderr == "BAD_TOKEN 2 False\n"
    assert "team 0 ([bold]nosy)" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.py"], "there is no file 'missing.py'"),
        (["refrence"], "'refrence' is not a bot"),
        (["idle"] * 3, "has 2 teams"),
        (["--game", "chess"], "no game is called 'chess'"),
        (["--map", "nowhere"], "not a shipped map"),
        (["--seats", 3], "cannot seat 3"),
        (["--step", 17], "'step' is wrong"),
        (["--rounds", 0], "'rounds' is wrong"),
        (["--deadline", "nan"], "'deadline' is wrong"),
    ],
)
def test_a_bad_argument_gets_one_line(arguments, cause):
    done = fusewire("play", *arguments)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert cause in done.stderr


def test_a_reader_that_leaves_early_gets_no_traceback():
    with running("play", "idle", "idle", *SHORT, "--rounds", 9, stderr=subprocess.PIPE) as play:
        assert play.stdout.readline().startswith("Round 1")
        play.stdout.close()
        assert (play.stderr.read(), play.wait()) == ("", 1)


def test_a_name_that_the_terminal_cannot_show_is_escaped(tmp_path):
    bot = write_bot(tmp_path, "pass", "zoë.py")
    done = fusewire("play", bot, "idle", *SHORT, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert (done.returncode, "zo\\xeb.py" in done.stdout) == (0, True)


def test_a_command_that_cannot_start_is_named(tmp_path):
    (tmp_path / "bot.toml").write_text(f'name = "ghost"\ncommand = ["{sys.executable}-missing"]\n')
    assert "ghost cannot start" in fusewire("play", "idle", tmp_path).stderr


@pytest.mark.parametrize("stop", [None, signal.SIGKILL])
@pytest.mark.parametrize(
    "start",
    [
        "subprocess.Popen(['sleep', '99'], start_new_session=True, env={}).pid",
        "subprocess.check_output(['sh', '-c', 'sleep 99 >&- & echo $!'], start_new_session=True, text=True).strip()",
    ],
)
def test_a_child_that_detaches_does_not_outlive_the_run(tmp_path, start, stop):
    top = f"pid = {start}\nopen(f'{tmp_path}/{{pid}}.pid', 'w')"
    bot = write_bot(tmp_path, "time.sleep(99)" if stop else "pass", top=top)
    with running("play", bot, "idle", *SHORT) as play:
        pid = eventually(lambda: next(tmp_path.glob("*.pid"), None), 90).stem
        if stop:
            play.send_signal(stop)
        assert play.wait() == -(stop or 0)
    eventually(lambda: not alive(pid))


def test_a_bot_has_time_to_save_after_the_match_and_its_exception_is_shown(tmp_path):
    saves = f"time.sleep(3); open('{tmp_path}/model', 'w'); 1 / 0"
    bot = write_bot(tmp_path, "pass")
    bot.write_text(bot.read_text() + f"    def on_match_end(self, result): {saves}\n")
    done = fusewire("play", bot, "idle", *SHORT, "--json")
    assert (json.loads(done.stdout)["score"], (tmp_path / "model").exists()) == ([0, 1], True)
    assert "ZeroDivisionError" in done.stderr
    assert "warning: after the match, mine.py (team 0) raised an exception" in done.stderr


ORDINARY = """import multiprocessing, pickle, memory, random
def search(kept): return memory.Memory(kept.wins + random.WORD + memory.random.WORD)
class Mine(Idle):
    def on_start(self):
        super().on_start()
        assert pickle.loads(b"cmemory\\nMemory\\n(I4\\ntR.") == memory.Memory(4)
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            assert pool.apply(search, [memory.Memory(4)]) == memory.Memory(6)
"""


@pytest.mark.parametrize("name", ["bot.py", "json.py"])
def test_a_bot_unpickles_its_neighbours_classes_and_spawns_a_pool_even_beside_a_librarys_name(tmp_path, name):
    (tmp_path / "random.py").write_text("WORD = 1")
    (tmp_path / "memory.py").write_text("import dataclasses, random\n@dataclasses.dataclass\nclass Memory: wins: int")
    (tmp_path / name).write_text(f"from fusewire.agent_api import Idle\n{ORDINARY}")
    assert play_json(tmp_path / name, "idle", *SHORT, cwd=tmp_path)["score"] == [0, 1]


JOINS = "from fusewire.agent_api import *; import time; client = Client(Seating({})).__enter__(); time.sleep(99)"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["python", "-c", JOINS.format("")], "joined, but sent no Ready in 10 s"),
        (
            ["python", "-c", JOINS.format("token='wrong'")],
            "or for another room (BAD_TOKEN), so join with FUSEWIRE_TOKEN",
        ),
        ("run.sh", "write './run.sh'"),
        ("./run.sh", "chmod +x"),
        ("cd src && ./run.sh", "No shell runs the command"),
        ("true && ./run.sh", "so '&&' is only a word"),
    ],
)
@pytest.mark.slow
def test_a_command_that_never_plays_is_told_why(tmp_path, command, cause):
    (tmp_path / "run.sh").touch()
    (tmp_path / "bot.toml").write_text(f'name = "new"\ncommand = {json.dumps(command)}\n')
    message = fusewire("play", tmp_path, "idle", *SHORT, "--deadline", 3).stderr.splitlines()[-1]
    assert cause in message
    assert "--deadline" not in message
