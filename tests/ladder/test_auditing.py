import json
import re

import pytest
from msgspec.structs import replace

from fusewire.agent_api.replay import Replay
from fusewire.agent_api.replay.verify import verify
from fusewire.ladder.auditing import Finding, audit, write_watchable
from fusewire.ladder.table import read_facts
from ladders import DUELS, accept, clone, git, pair, played, put_battles
from support import fusewire


@pytest.fixture
def receipts(ladder):
    return accept(ladder, played(ladder, 1))


def problems(ladder, replays=None):
    return {finding.subject: finding.problem for finding in audit(ladder, [], None, replays) if finding.problem}


def test_anyone_with_a_clone_and_the_replays_can_check_a_result(ladder, receipts):
    outsider, published = clone(ladder.root, "outsider"), str(ladder.root / "replays")
    assert "give --replays" in problems(outsider)["1a"]
    assert sorted(audit(outsider, [], None, published)) == [Finding("1a"), Finding("1b")]
    assert len(list(audit(outsider, [], 1, published))) == 1
    ladder.replay_path(receipts[0].replay).write_bytes(ladder.replay_path(receipts[1].replay).read_bytes())
    assert problems(outsider, published) == {"1a": f"{receipts[0].replay}.fwr is not the replay that its fact names"}
    assert git(outsider.root, "status", "--short", "--ignored") == ""


@pytest.mark.parametrize(
    ("forged", "problem"),
    [
        ({"scores": [5, 5]}, "its replay gives the scores"),
        ({"forfeited": [True, False]}, "other forfeits"),
        ({"seed": "7"}, "its seed is not"),
    ],
)
def test_an_operator_who_rewrites_a_fact_is_found_out(ladder, receipts, forged, problem):
    path = f"facts/0000/{receipts[0].fact}.json"
    ((_, fact),) = read_facts(ladder.root, [path])
    git(ladder.root, "rm", path)
    git(ladder.root, "commit", "-m", "Nothing to see")
    forgery = replace(fact, **forged)
    ladder.write(lambda state: state.table.add([(state.put_fact(forgery), forgery)]))
    found = problems(ladder)
    assert (found.keys(), found[path]) == ({"1a", path}, "a commit changed or deleted it")
    assert problem in found["1a"]


def test_a_doctored_board_is_found_out(ladder, receipts):
    board = ladder.root / "site/data/current/duel/board.json"
    board.write_text(json.dumps(json.loads(board.read_text()) | {"battles": 99}))
    git(ladder.root, "commit", "-am", "Nothing to see")
    assert problems(ladder) == {"site/data/current/duel/board.json": "it is not what the facts give"}


def test_a_battle_can_be_had_with_its_snapshots_again(ladder, receipts, tmp_path):
    with (tmp_path / "match.fwr").open("wb") as file:
        write_watchable(ladder, "1b", None, file)
    with Replay(tmp_path / "match.fwr") as replay:
        assert verify(replay).finished
        assert all(moment.snapshot for viewer in (None, 0, 1) for moment in replay.moments(viewer))


def test_results_of_an_earlier_release_are_passed_over_only_once_they_no_longer_count(ladder, receipts):
    settings = ladder.root / "ladder.toml"
    settings.write_text(re.sub(r"behaviour_version = \d+", "behaviour_version = 0", DUELS))
    put_battles(ladder, *pair(2, {"ant 1": 1, "bee 1": 0}))
    assert problems(ladder).keys() == {"2a", "2b"}
    settings.write_text(DUELS)
    ladder.rebuild()
    done = fusewire("ladder", "audit", "--root", ladder.root)
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "Results confirmed by their replays: 2")
    assert "need a release with bumper's behaviour version 0: 2" in done.stdout
    assert next(audit(ladder, ["2a"], None, None)).problem
