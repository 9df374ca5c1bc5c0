import json
import re
import shutil

import pytest
from msgspec.structs import replace

from fusewire.agent_api.replay import Replay
from fusewire.agent_api.replay.verify import verify
from fusewire.ladder.audit import Finding, SkipReason, audit, write_watchable
from fusewire.ladder.moderation import moderate
from fusewire.ladder.repository import Ladder
from fusewire.ladder.storage.fact_table import read_facts
from ladders import DUELS, Clock, accept, clone, git, new_ladder, pair, played, put_battles
from support import fusewire


@pytest.fixture
def receipts(ladder):
    return accept(ladder, played(ladder, 1))


def problems(ladder, replays=None):
    return {finding.subject: finding.problem for finding in audit(ladder, [], None, replays) if finding.problem}


def gaps(ladder):
    return {finding.subject: finding.skipped for finding in audit(ladder, [], None, None) if finding.problem}


def failures(ladder):
    return {each.subject: each.problem for each in audit(ladder, [], None, None) if each.problem and not each.skipped}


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
    assert gaps(ladder) == {"2a": SkipReason.BLOCKED, "2b": SkipReason.BLOCKED}
    settings.write_text(DUELS)
    ladder.rebuild()
    done = fusewire("ladder", "audit", "--root", ladder.root)
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "Results confirmed by their replays: 2")
    assert "need a release with bumper's behaviour version 0: 2" in done.stdout
    assert next(audit(ladder, ["2a"], None, None)).problem


def dropped_facts(receipts):
    return {f"facts/0000/{each.fact}.json": "a commit changed or deleted it" for each in receipts}


def test_a_merge_that_drops_facts_is_found_out(ladder, receipts):
    after = git(ladder.root, "rev-parse", "HEAD")
    git(ladder.root, "reset", "--hard", "HEAD~2")
    git(ladder.root, "merge", "--no-ff", "--strategy=ours", "-m", "Merge", after)
    assert problems(ladder) == dropped_facts(receipts)


def test_an_honest_merge_passes(ladder, receipts):
    after = git(ladder.root, "rev-parse", "HEAD")
    git(ladder.root, "reset", "--hard", "HEAD~2")
    git(ladder.root, "commit", "--allow-empty", "-m", "Something else")
    git(ladder.root, "merge", "-m", "Merge", after)
    assert sorted(audit(ladder, [], None, None)) == [Finding("1a"), Finding("1b")]


@pytest.mark.parametrize("convert", [False, True], ids=["replace", "grafts"])
def test_a_commit_cannot_be_hidden_from_it(ladder, receipts, convert):
    before = git(ladder.root, "rev-parse", "HEAD~1")
    git(ladder.root, "revert", "--no-edit", "HEAD")
    if convert:
        (ladder.root / ".git/info/grafts").write_text(f"{git(ladder.root, 'rev-parse', 'HEAD')} {before}\n")
    else:
        git(ladder.root, "replace", "--graft", "HEAD", before)
    assert problems(ladder) == dropped_facts(receipts)


def test_a_shallow_clone_gets_neither_an_all_clear_nor_an_alarm(ladder, receipts, tmp_path):
    git(tmp_path, "clone", "--depth=1", ladder.root.as_uri(), "shallow")
    done = fusewire("ladder", "audit", "--root", tmp_path / "shallow", "--replays", ladder.root / "replays")
    assert (done.returncode, "the audit is incomplete" in done.stderr) == (1, True)
    assert done.stdout.splitlines() == [
        "The history could not be checked: this clone has only its end: run `git fetch --unshallow`",
        "Results confirmed by their replays: 2",
    ]


def test_a_replay_that_is_missing_or_cut_is_no_forgery(ladder, receipts):
    first, second = (ladder.replay_path(each.replay) for each in receipts)
    first.write_bytes(first.read_bytes()[:-10])
    second.unlink()
    assert gaps(ladder) == {"1a": SkipReason.BLOCKED, "1b": SkipReason.BLOCKED}


def test_it_judges_the_commit_and_not_the_auditors_folder(ladder, receipts):
    (ladder.root / "moderation.json").write_text('{"excluded": {"1a": "why"}}')
    shutil.rmtree(ladder.root / "facts")
    assert sorted(audit(ladder, [], None, None)) == [Finding("1a"), Finding("1b")]


def test_a_second_fact_cannot_cancel_a_result_in_silence(ladder, receipts):
    ((_, fact),) = read_facts(ladder.root, [f"facts/0000/{receipts[0].fact}.json"])
    twin = replace(fact, accepted="2031-01-01T00:00:00Z")
    ladder.write(lambda state: state.table.add([(state.put_fact(twin), twin)]))
    assert "it has two results" in problems(ladder)["1a"]
    ladder.write(lambda state: moderate(state, "excluded", "1a", "merged twice"))
    assert problems(ladder) == {}


@pytest.fixture
def january(tmp_path):
    ladder = new_ladder(tmp_path / "january", clock=Clock("2030-01-15"))
    put_battles(ladder, *pair(1, {"ant 1": 1, "bee 1": 0}))
    return Ladder(ladder.root, Clock("2030-02-15"))


@pytest.mark.parametrize("path", ["2030-01/duel/board.json", "2029-12/duel/board.json", "index.json"])
def test_all_the_published_data_is_checked(january, path):
    put_battles(january, *pair(2, {"ant 1": 0, "bee 1": 1}))
    assert failures(january) == {}
    (doctored := january.root / "site/data" / path).parent.mkdir(parents=True, exist_ok=True)
    doctored.write_text("{}")
    git(january.root, "add", ".")
    git(january.root, "commit", "-m", "Nothing to see")
    assert failures(january) == {f"site/data/{path}": "it is not what the facts give"}


def test_a_month_that_was_doctored_before_it_was_saved_is_found_out(january):
    board = january.root / "site/data/current/duel/board.json"
    board.write_text(board.read_text().replace("ant 1", "cheat 1"))
    git(january.root, "commit", "--amend", "-am", "Nothing to see")
    january.rebuild()
    assert failures(january) == {"history/2030-01/duel/board.json": "it is not what the facts gave"}
