"""An honest bot never loses for the host's reasons, and one that is slow itself still does."""

import os
import sys
import time
from dataclasses import replace

import pytest

from fusewire.agent_api.server import RoomSettings, Watcher
from fusewire.agent_api.server.room import OVERDRAWN
from fusewire.matches.entrants import Entrant, find_entrant
from fusewire.matches.job import JobResult, play_match
from fusewire.matches.launch import timing
from fusewire.matches.launch.supervision import MAX_LOG_BYTES
from fusewire.matches.workers import pool
from fusewire.matches.workers.tasks import MatchTask
from fusewire.protocol.game import find_game
from fusewire.protocol.session import RANKED_RULES
from hosted import YARD

BOT = """import os, signal, sys, threading, time
from fusewire.agent_api import Idle
def work(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until: pass
class Mine(Idle):
    def act(self, seen):
        {}
        assert seen.tick < {}, "that is enough"
        return super().act(seen)
"""
linux = pytest.mark.skipif(sys.platform != "linux", reason="it shares a core, or reads control groups")


@pytest.fixture
def ranked(tmp_path, monkeypatch):
    """Plays with an allowance of a second, until the bots raise at a tick."""

    def play(*acts, until, **options):
        for team, act in enumerate(acts):
            (tmp_path / f"bot{team}.py").write_text(BOT.format(act, until))
        bots = [find_entrant(str(tmp_path / f"bot{team}.py"), find_game("defusal")) for team in (0, 1)]
        return play_match(RoomSettings(seats=2, map_text=YARD, rounds=1, ranked=True), bots, **options)

    monkeypatch.setitem(RANKED_RULES, "deadline", 1.0)
    return play


def ends(played):
    return {(each.tick, each.cause) for each in played.forfeits}


@linux
def test_waiting_for_a_core_is_not_charged(ranked):
    share = f"os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}]); work(0.05)"
    assert ends(ranked(share, share, until=160)) == {(160, "raised an exception")}


@pytest.mark.parametrize(
    "slow",
    [
        "work(0.3)",
        "time.sleep(0.3)",
        "[threading.Thread(target=work, args=[99]).start() for _ in range(20)]; time.sleep(99)",
        "while True: print('flood' * 999)",
    ],
)
def test_its_own_slowness_is_charged(ranked, slow):
    (forfeit,) = ranked(slow, "pass", until=400).forfeits
    assert (forfeit.team, forfeit.cause) == (0, OVERDRAWN)


def test_stalls_of_the_server_are_not_charged_however_many(ranked):
    class Freeze(Watcher):
        def stepped(self, match, commands, ticks):
            time.sleep(0.6)

    assert ends(ranked("pass", "pass", until=12, watchers=[Freeze()])) == {(12, "raised an exception")}


def test_each_bot_has_a_log_of_its_own_that_keeps_the_start_and_the_end(ranked, capfd):
    played = ranked("print(seen.tick, 'x' * 99_999)", "print('quiet', file=sys.stderr)", until=20)
    loud, quiet = played.logs
    assert loud.startswith(b"0 xxx")
    assert b"bytes are left out" in loud
    assert len(loud) < MAX_LOG_BYTES + 100
    assert quiet.startswith(b"quiet\n" * 5)
    assert b"AssertionError: that is enough" in played.logs[played.forfeits[0].team][-200:]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("cores", "per_seat", "at_once"), [(2, False, 1), (5, False, 2), (1, False, 1), (8, True, 2)])
def test_by_default_each_thinking_process_gets_a_core(monkeypatch, cores, per_seat, at_once):
    started = []
    monkeypatch.setattr(pool, "usable_cores", lambda: cores)
    monkeypatch.setattr(pool._LocalPool, "next_finished", lambda pool: started.append(len(pool._busy)) or (0, None))
    bot = Entrant("mine", ("./mine",), process_per_seat=per_seat)
    attempts = pool.attempt_all([MatchTask(RoomSettings(seats=4, map_text=YARD), [bot, bot])] * 9, None)
    next(attempts)
    attempts.close()
    assert started == [at_once]


def test_a_bot_shares_a_core_only_while_it_shows_itself_quick():
    def cores_after(*times):
        needs.learn(task, JobResult(None, 0, 0, "", 0, 0, times))
        return needs.of(task)

    needs, reference = pool.CoreNeeds(), find_entrant("reference", None)
    task = MatchTask(RoomSettings(map_text=YARD, seats=2), [reference, Entrant("mine", ("./mine",))])
    assert (needs.of(replace(task, entrants=[reference] * 2)), needs.of(task)) == (1, 2)
    quick = timing.ResponseTimes(answers=1000, seconds=0.5, longest=0.02)
    assert cores_after(quick, quick) == 1
    for slow in (replace(quick, seconds=5), replace(quick, longest=0.2), timing.ResponseTimes()):
        assert cores_after(quick, slow) == cores_after(slow, quick) == 2


@linux
@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "max 100000\n"}, 16),
        ({"cpu.max": "350000 100000\n"}, 3),
        ({"cpu.max": "50000 100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "200000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 16),
    ],
)
def test_a_containers_quota_limits_the_cores(tmp_path, monkeypatch, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(timing, "_CGROUPS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16))
    assert timing.usable_cores() == cores
