"""The other tests play Bumper, which is quicker. Only defusal has teams, rounds and maps."""

import importlib.metadata

import pytest

from fusewire.agent_api.replay import Replay
from fusewire.games.defusal import SPEC
from fusewire.ladder.audit import Finding, audit
from fusewire.ladder.jobs.runner import LocalCoordinator, run
from fusewire.ladder.jobs.scheduler import JobRequest, issue
from fusewire.ladder.jobs.verification import confirm
from fusewire.ladder.storage.fact_table import fact_paths, read_facts
from fusewire.ladder.storage.records import map_path, sha256
from fusewire.protocol import FusewireError
from ladders import git, install, new_ladder, standing

IDLE, REFERENCE = (f"{name} {importlib.metadata.version('fusewire')}" for name in ("idle", "reference"))
SETTINGS = f"""title = "Fives"
[games.fives]
game = "defusal"
behaviour_version = {SPEC.behaviour_version}
seats = 10
teams = 2
rounds = 2
maps = ["hall.toml", "kiln"]
"""
HALL = '''name = "hall"
cell = 1.0
grid = """
##################
#TTT....AA....DDD#
#TTT....AA....DDD#
#................#
#.......BB.......#
#.......BB.......#
##################
"""
[legend]
"." = { height = 0.0 }
"T" = { height = 0.0, zone = "attack_spawn" }
"D" = { height = 0.0, zone = "defend_spawn" }
"A" = { height = 0.0, zone = "site_a" }
"B" = { height = 0.0, zone = "site_b" }
'''


@pytest.fixture
def fives(tmp_path):
    ladder = new_ladder(tmp_path / "fives", [IDLE, REFERENCE], SETTINGS)
    (ladder.root / "hall.toml").write_text(HALL, "utf-8-sig", newline="\r\n")
    return ladder


def test_five_a_side_scores_rounds_won_on_the_ladders_own_map(fives):
    install(fives.root, "idle", "reference")
    list(run(fives.root, LocalCoordinator(fives), JobRequest(1), workers=1))
    facts = [fact for _, fact in read_facts(fives.root, fact_paths(fives.git, "HEAD"))]
    assert sorted((fact.bots, fact.scores, any(fact.forfeited)) for fact in facts) == [
        ([IDLE, REFERENCE], [0, 2], False),
        ([REFERENCE, IDLE], [2, 0], False),
    ]
    assert standing(fives, game_type="fives") == [(REFERENCE, 100, 2), (IDLE, 0, 2)]
    (fives.root / "hall.toml").unlink()
    assert sorted(audit(fives, [], None, None)) == [Finding("1a"), Finding("1b")]

    fact = facts[0]
    with Replay(fives.replay_path(fact.replay)) as replay:
        assert (fives.root / map_path(fact.map)).read_bytes() == replay.opening.map.encode()
    with pytest.raises(FusewireError, match="its map is not the job's"):
        confirm(replay.path.read_bytes(), fact.rules, sha256(fact.seed), sha256("another map"), fact.scores)


def test_a_pairing_plays_the_maps_in_turn(fives):
    assignment = issue(fives, "ada", JobRequest(3))
    assert ['name = "hall"' in assignment.maps[job.map] for job in assignment.jobs] == [
        True,
        True,
        False,
        False,
        True,
        True,
    ]


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('"kiln"', '"kilm"', "kilm"),
        ("teams = 2", "", "set teams = 2"),
        ("seats = 10", "seats = 40", "cannot seat 40"),
        ('"defusal"', '"defuse"', "defuse"),
        ("version = ", "version = 9", "this release has"),
    ],
)
def test_settings_that_the_game_cannot_play_are_named_before_any_job_is_issued(fives, old, new, problem):
    head = git(fives.root, "rev-parse", "HEAD")
    (fives.root / "ladder.toml").write_text(SETTINGS.replace(old, new))
    with pytest.raises(FusewireError, match=problem):
        issue(fives, "ada", JobRequest(1))
    assert git(fives.root, "rev-parse", "HEAD") == head
