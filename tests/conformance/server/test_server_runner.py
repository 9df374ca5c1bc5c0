import dataclasses
import socket
from xml.etree import ElementTree

import pytest

from fusewire.agent_api.server import Host, members, pacing, session
from fusewire.agent_api.server.feeds import Feed
from fusewire.conformance.server import pacing as pacing_checks
from fusewire.conformance.server import runner
from fusewire.conformance.server.runner import check_server, own_server
from fusewire.games.defusal.game import Defusal
from fusewire.protocol import ErrorCode, SessionError
from support import fusewire, served


def run(room, *only, timeout=60, slow=False):
    with own_server() as target:
        return list(check_server(dataclasses.replace(target, rooms=(room,)), only, timeout, slow=slow))


def failures(verdicts):
    return {verdict.name.partition("[")[0]: verdict.problem for verdict in verdicts if verdict.problem}


@pytest.fixture
def tamper(monkeypatch):
    """Makes our server wrong on its way out. `send` edits a response, or returns False to lose it."""

    def install(send=lambda response: None, end=lambda error: error):
        class Wrong:
            def __init__(self, real):
                self.real = real

            backlog = property(lambda self: self.real.backlog)

            def send(self, response):
                if send(response) is not False:
                    self.real.send(response)

            def end(self, error):
                self.real.end(end(error))

        connect = Host.connect
        monkeypatch.setattr(Host, "connect", lambda host, transport, now: connect(host, Wrong(transport), now))

    return install


def test_our_server_keeps_every_rule(tmp_path):
    done = fusewire("conform", "server", "--junit", tmp_path / "report.xml")
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    (suite,) = ElementTree.parse(tmp_path / "report.xml").getroot()
    assert {each.get("message") for each in suite.iter("skipped")} == {"it waits out a long timer: add --slow"}


def test_a_served_room_passes_and_is_left_free_for_another_run():
    with served("--lockstep", "--deadline", 0, "--wait", 0, "--countdown", 0, "--seats", 2) as address:
        done = fusewire("conform", "server", "--server", address, "--only", "resume", "--only", "join/")
        assert done.returncode == 0, done.stdout + done.stderr
        assert "not run: the server admits guests" in done.stdout
        assert fusewire("conform", "server", "--server", address, "--only", "join/full").returncode == 0


def test_a_wrong_code_fails_though_its_status_is_the_same(tamper):
    def send(response):
        if response.goodbye.code == ErrorCode.BAD_TICK.number:
            response.goodbye.code = ErrorCode.BAD_COMMAND.number

    tamper(send)
    failed = failures(run("lockstep", "ticks/", "commands/"))
    assert set(failed) == {"ticks/future", "ticks/older", "ticks/twice"}
    assert "expected a Goodbye with BAD_TICK, and got a Goodbye with BAD_COMMAND" in failed["ticks/future"]


def test_a_wrong_status_fails_though_its_code_is_right(tamper):
    tamper(end=lambda e: SessionError(ErrorCode.INTERNAL, "") if e and e.code is ErrorCode.NO_SUCH_ROOM else e)
    failed = failures(run("lockstep", "join/"))
    assert set(failed) == {"join/unknown-room"}
    assert "expected the status NOT_FOUND, and got INTERNAL" in failed["join/unknown-room"]


def test_a_status_with_no_goodbye_fails(tamper):
    tamper(lambda response: response.goodbye.code != ErrorCode.REPLACED.number)
    assert set(failures(run("lockstep", "resume/"))) == {"resume/replaced"}


def test_skips_that_are_not_counted_fail(tamper):
    tamper(lambda response: response.frame.ClearField("skipped") if response.HasField("frame") else None)
    assert "with skipped 0" in failures(run("real-time", "pacing/window"))["pacing/window"]


def test_a_result_that_leaves_seats_out_fails(tamper):
    tamper(lambda response: response.result.placements.pop() if response.HasField("result") else None)
    assert "the placements are [[2, 3]]" in failures(run("lockstep", "result/"))["result/match"]


def forgetful(game, viewers, sent, acknowledged, rows, view=Defusal.view):
    view(game, viewers, sent, sent.copy(), rows)


def nagging(game, viewers, sent, acknowledged, rows, view=Defusal.view):
    view(game, viewers, sent, acknowledged * 0, rows)


def hasty(pace, awaited=pacing.Lockstep._awaited):
    return awaited(pace)[:1]


@pytest.mark.parametrize(
    ("fault", "room", "only", "cases"),
    [
        ((session, "MAX_NAME_LENGTH", 65), "lockstep", "join/", {"join/name-too-long"}),
        ((session, "MAX_NAME_LENGTH", 63), "lockstep", "join/", {"join/longest-name"}),
        ((session, "MAX_REQUEST_BYTES", 65_537), "lockstep", "messages/", {"messages/too-large"}),
        ((session, "MAX_REQUEST_BYTES", 65_535), "lockstep", "messages/", {"messages/largest"}),
        ((session, "MAX_REPEATS", 20), "real-time", "ticks/", {"ticks/repeats"}),
        ((Feed, "has_room", lambda *_: True), "real-time", "pacing/window", {"pacing/window"}),
        ((pacing.Lockstep, "_awaited", hasty), "lockstep", "pacing/", {"pacing/waits"}),
        ((Defusal, "view", forgetful), "real-time", "events/repeat", {"events/repeat"}),
        ((Defusal, "view", forgetful), "lockstep", "events/", {"events/owed-after-resume"}),
        ((Defusal, "view", nagging), "lockstep", "events/", {"events/owed-after-resume"}),
        ((members, "HOLD_SECONDS", -1), "lockstep", "resume/after-error", {"resume/after-error"}),
    ],
)
def test_a_wrong_server_fails_the_case_for_its_fault_and_no_other(fault, room, only, cases, monkeypatch):
    monkeypatch.setattr(*fault)
    assert set(failures(run(room, only))) == cases


def test_a_timer_that_runs_out_early_fails(monkeypatch):
    monkeypatch.setattr(session, "JOIN_SECONDS", 2)
    assert "was answered within 8 s" in failures(run("lockstep", "timers/join", slow=True))["timers/join"]


def test_a_timer_that_runs_its_length_passes(monkeypatch):
    monkeypatch.setattr(session, "JOIN_SECONDS", 2)
    monkeypatch.setattr(pacing_checks, "JOIN_SECONDS", 0.1)
    (verdict,) = run("lockstep", "timers/join", slow=True)
    assert (verdict.problem, verdict.skipped) == ("", "")


def test_a_server_that_sends_no_frames_is_given_up_on(tamper, monkeypatch):
    monkeypatch.setattr(runner, "MAX_SILENCES", 1)
    tamper(lambda response: not response.HasField("frame"))
    verdicts = run("lockstep", "commands/", timeout=2)
    assert len(failures(verdicts)) == 1
    assert "silent" in verdicts[-1].skipped


def test_a_server_that_is_not_there_gets_one_line():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        done = fusewire("conform", "server", "--server", f"127.0.0.1:{unheard.getsockname()[1]}")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "Check that the server is running" in done.stderr
