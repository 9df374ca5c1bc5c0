import importlib
from pathlib import Path
from xml.etree import ElementTree

import pytest
from installing import environment_with

from fusewire.conformance.game.checks import CHECKS
from fusewire.conformance.game.trial import Trial, TrialSettings
from fusewire.conformance.game.worker import answer
from fusewire.protocol.game import installed_games
from support import fusewire

HERE = Path(__file__).parent


def test_bumper_passes(tmp_path):
    done = fusewire("conform", "game", "bumper", "--junit", tmp_path / "report.xml")
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    (suite,) = ElementTree.parse(tmp_path / "report.xml").getroot()
    assert [(case.get("name"), len(case)) for case in suite] == [(check.name, 0) for check in CHECKS]


@pytest.mark.slow
def test_defusal_passes():
    done = fusewire("conform", "game", "defusal", "--rounds", 1)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, f"game: {len(CHECKS)} passed"), done.stdout


@pytest.mark.parametrize(
    ("fault", "check", "said"),
    [
        ("Missing", "spec/loads", "has no attribute 'Missing'"),
        ("lost-renderer", "spec/described", "gone.js is not installed"),
        ("two-lines", "spec/described", "its rules must be one line"),
        ("taken-id", "spec/described", "bumper and defusal share the game id 1"),
        ("no-skill", "ending/bots", "with a `skill` attribute"),
        ("raising-bot", "ending/bots", "ZeroDivisionError"),
        ("WaitsForAFall", "ending/idle", "with 2 idle seats: it had not ended after 1.5 minutes"),
        ("TrustsTheStick", "inputs/wild", "AssertionError"),
        ("LeavesTheWire", "inputs/wild", "balls.z: "),
        ("NeedsEveryone", "inputs/missing", "ZeroDivisionError"),
        ("Unseeded", "seed/replays", "a second match in one process differs by tick"),
        ("RollsInAView", "seed/views", "a watched match differs"),
        ("KeepsStateOutside", "seed/restores", "a restored match differs"),
        ("ForgetsASeat", "placements/cover", "the placements are [[1]]"),
        ("PlacesASeatTwice", "placements/cover", "the placements are [[0], [0, 1]]"),
        ("PlacesWithoutGroups", "placements/cover", "the placements are [0, 1]: give groups of seats"),
        ("ScoresOneTeam", "placements/cover", "the score is [1]: it needs 2 whole numbers"),
        ("TalliesOneSeat", "placements/cover", "each seat needs the same tallies"),
        ("hasty", "cap/fits", "the cap is 64,000"),
        ("modest", "cap/true", "`fullest` allows 44"),
    ],
)
def test_a_broken_game_fails_the_check_for_its_fault(monkeypatch, fault, check, said):
    monkeypatch.syspath_prepend(HERE)
    faulty = importlib.import_module("faulty_games")
    monkeypatch.setitem(installed_games(), "bumper", faulty.SPECS.get(fault) or faulty.simulated_by(fault))
    assert said in answer(check, Trial(TrialSettings("bumper", minutes=1.5)))["refused"]


@pytest.fixture
def with_fault(tmp_path):
    """Runs the command where a game called "faulty" is installed. With no fault, its entry point does not load."""
    environment = environment_with(tmp_path, "faulty", "faulty_games", HERE)
    return lambda fault, *arguments: fusewire(*arguments, env=environment | ({"FAULT": fault} if fault else {}))


@pytest.mark.parametrize(
    ("fault", "more", "said"),
    [
        ("Hangs", ["--timeout", 5], ["one step took over 5 s", "in step", "not run: the game failed"]),
        ("Crashes", [], ["Segmentation fault", "in step", "not run: the game failed"]),
        ("WalksASet", [], ["the match in another process differs by tick"]),
    ],
)
@pytest.mark.slow
def test_a_game_that_hangs_crashes_or_differs_between_processes_fails(with_fault, fault, more, said):
    done = with_fault(fault, "conform", "game", "faulty", "--only", "seed/replays", "--only", "cap/fits", *more)
    assert (done.returncode, done.stderr) == (1, "")
    assert [text for text in said if text not in done.stdout] == [], done.stdout


def test_play_blames_a_wrong_result_on_the_game_and_not_on_a_bot(with_fault):
    done = with_fault("PlacesWithoutGroups", "play", "idle", "idle", "--game", "faulty")
    assert (done.returncode, done.stdout, "the placements are [0, 1]" in done.stderr) == (1, "", True)
    assert done.stderr.splitlines()[-1].startswith("error: the placements are [0, 1]: give groups of seats")


def test_a_game_that_does_not_load_is_named_and_leaves_the_others_alone(with_fault):
    listed, refused = with_fault(None, "games"), with_fault(None, "budget", "--game", "faulty")
    assert (listed.returncode, "bumper: Bumper" in listed.stdout) == (0, True)
    assert listed.stderr.startswith("warning: faulty is broken: the entry point faulty_games:SPEC does not load")
    assert refused.stderr.startswith("error: faulty is broken, so mend or uninstall it")


def test_a_snapshot_whose_id_two_games_share_is_not_read_as_either(with_fault):
    done = with_fault("Brief", "inspect", "0102000100000000000000000000")
    assert "bumper and faulty share the id 2: pass its schema" in done.stderr
