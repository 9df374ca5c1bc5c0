import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from fusewire.conformance.agent import runner
from fusewire.conformance.agent.runner import check_agent, suite_for
from fusewire.games.defusal import SPEC
from fusewire.matches.entrants import Entrant, find_entrant
from support import ROOT, fusewire

STRAIGHT = (sys.executable, str(Path(__file__).with_name("straight_agent.py")))


def run(agent, *only, timeout=60):
    return list(check_agent(agent, SPEC, only, timeout))


def straight(fault):
    return Entrant("straight", (*STRAIGHT, fault))


@pytest.mark.slow
def test_an_agent_that_walks_straight_passes_everything_from_a_bot_toml(tmp_path):
    (tmp_path / "bot.toml").write_text(f'name = "straight"\ncommand = {json.dumps(STRAIGHT)}\n')
    done = fusewire("conform", "agent", tmp_path / "bot.toml", "--junit", tmp_path / "report.xml")
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    (suite,) = ElementTree.parse(tmp_path / "report.xml").getroot()
    assert [(case.get("name"), len(case)) for case in suite] == [(each.name, 0) for each in suite_for(SPEC)[1]]


@pytest.mark.parametrize(
    ("bot", "only"),
    [
        ("reference", ["plant", "defuse", "mid-round"]),
        (str(ROOT / "examples/first_bot.py"), ["goodbye", "defuse", "several-seats", "unknown-messages", "layout"]),
    ],
    ids=["reference", "first_bot"],
)
def test_our_bots_and_the_sdk_pass(bot, only):
    verdicts = run(find_entrant(bot, SPEC), *only)
    assert [verdict.problem + verdict.skipped for verdict in verdicts] == [""] * len(only)


# Without its fault, the same agent passes each of these.
@pytest.mark.parametrize(
    ("fault", "case", "said"),
    [
        ("needs-the-floor-plan", "session/join", "| IndexError"),
        ("sends-no-token", "session/join", "BAD_TOKEN"),
        ("half-closes", "session/join", "closed its sending side"),
        ("fails-after-the-result", "session/result", "exited with code 3"),
        ("never-defuses", "play/defuse", "had not done so"),
        ("needs-the-first-tick", "play/join-mid-round", "had not done so"),
        ("counts-ticks", "play/skipped-snapshots", "BAD_TICK"),
        ("reverses-its-seats", "play/several-seats", "had not done so: seat 5"),
        ("needs-a-motor-block", "play/dead", "| AssertionError"),
        ("keeps-its-first-side", "play/side-swap", "had not done so"),
        ("chokes-on-unknown-blocks", "future/unknown-blocks", "| AssertionError"),
        ("knows-every-kind", "future/unknown-kinds", "| AssertionError"),
        ("knows-every-sound", "future/unknown-kinds", "| AssertionError"),
        ("knows-every-message", "future/unknown-messages", "| what is this?"),
        ("ignores-versions", "future/newer-layout", "it sent a command"),
    ],
)
def test_a_wrong_agent_fails_the_situation_for_its_fault(fault, case, said):
    (verdict,) = run(straight(fault), case)
    assert said in verdict.problem


def test_an_agent_that_stays_after_a_goodbye_fails(monkeypatch):
    monkeypatch.setattr(runner, "EXIT_SECONDS", 0.2)
    (verdict,) = run(straight("stays-after-a-goodbye"), "session/goodbye")
    assert "did not exit" in verdict.problem


def test_an_agent_that_cannot_join_is_not_waited_for_again():
    first, *others = run(Entrant("asleep", ("sleep", "60")), timeout=0.1)
    assert first.problem == "it did not join within 0.1 s"
    assert {verdict.skipped for verdict in others} == {"the agent failed session/join"}


def test_a_json_agent_is_excused_real_time_only():
    real_time, *others = run(straight("json"), "real-time", "unknown-blocks", "unknown-kinds")
    assert "JSON" in real_time.skipped
    assert [verdict.problem + verdict.skipped for verdict in others] == ["", ""]
