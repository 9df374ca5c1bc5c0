"""A ladder that the first release wrote, less its pages. It must open in every later one, so never make it again."""

import dataclasses
import io
import shutil
from pathlib import Path

import msgspec
import pytest

from fusewire.agent_api.replay import Replay
from fusewire.agent_api.replay import format as replay_format
from fusewire.agent_api.replay.verify import verify
from fusewire.games import bumper
from fusewire.ladder.audit import SkipReason, audit, write_watchable
from fusewire.ladder.catalog import add
from fusewire.ladder.jobs import installation
from fusewire.ladder.jobs.clients import holder_of, sign, signer_of
from fusewire.ladder.jobs.results import ingest
from fusewire.ladder.jobs.runner import LocalCoordinator, run
from fusewire.ladder.jobs.scheduler import JobRequest, issue
from fusewire.ladder.jobs.verification import forfeited, opened
from fusewire.ladder.repository import Ladder
from fusewire.ladder.storage.fact_table import fact_paths, read_facts
from fusewire.ladder.storage.records import Rules, Submission
from fusewire.protocol import FusewireError, declare
from fusewire.protocol.game import installed_games
from ladders import TOKEN, Clock, data, git, install, new_ladder, standing


@pytest.fixture
def stored(tmp_path):
    root = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "stored")
    for command in (["init"], ["add", "."], ["commit", "-m", "As it was stored"]):
        git(root, *command)
    return Ladder(root, Clock("2027-01-20"))


def release(monkeypatch, **changes):
    monkeypatch.setitem(installed_games(), "bumper", dataclasses.replace(bumper.SPEC, **changes))


def declare_bumper(layout):
    views = {"snapshot": bumper.Snapshot, "overview": bumper.Snapshot}
    return declare("bumper", game_id=2, layout_version=layout, command=bumper.Command, **views)


@pytest.fixture
def new_rules(monkeypatch):
    release(monkeypatch, behaviour_version=99, earlier_behaviours=range(1, 99))


@pytest.fixture
def new_layout(monkeypatch):
    release(monkeypatch, schema=declare_bumper(99))
    yield
    declare_bumper(bumper.SCHEMA.layout_version)  # the last declaration is the one that counts


def assert_audits(ladder):
    findings = [each for each in audit(ladder, [], None, None) if each.skipped is not SkipReason.WAIVED]
    assert [each.problem for each in findings] == [None] * 6


@pytest.mark.parametrize("change", [None, "new_rules", "new_layout"])
def test_it_shows_audits_and_replays_in_a_later_release(stored, request, tmp_path, change):
    if change:
        request.getfixturevalue(change)
    assert [row["aps"] for row in stored.boards(None, [])["duel"]["rows"]] == [75, 25, 0]
    assert_audits(stored)
    with (tmp_path / "match.fwr").open("wb") as file:
        write_watchable(stored, "1a", None, file)
    with Replay(tmp_path / "match.fwr") as replay:
        assert verify(replay).finished
        assert all(moment.snapshot for moment in replay.moments(0))


def test_old_rules_stop_run_until_the_operator_moves_on_and_the_old_board_is_kept(stored, new_rules):
    board, settings = stored.boards(None, []), stored.root / "ladder.toml"
    with pytest.raises(FusewireError, match=r"sets behaviour_version = 99 in ladder\.toml"):
        list(run(stored.root, LocalCoordinator(stored), JobRequest(1)))
    settings.write_text(settings.read_text().replace("behaviour_version = 1", "behaviour_version = 99"))
    assert {job.rules.behaviour_version for job in issue(stored, "operator", JobRequest(1)).jobs} == {99}
    assert (stored.boards("2027-01-20", []), stored.boards(None, [])["duel"]["battles"]) == (board, 0)
    assert_audits(stored)


def test_the_owner_is_told_how_to_replace_a_built_in_bot_of_another_release(tmp_path, monkeypatch):
    ladder = new_ladder(tmp_path / "ladder", ["idle 0.1.0", "ant 1"])
    with monkeypatch.context() as earlier:
        earlier.setattr(installation, "_release", lambda: "0.1.0")
        install(ladder.root, "idle")
    issue(ladder, "operator", JobRequest(1))
    (assignment,) = run(ladder.root, LocalCoordinator(ladder), JobRequest(1))
    assert "`fusewire ladder add idle --game duel`" in assignment.notes[-2]
    assert "`fusewire ladder withdraw operator`" in assignment.notes[-1]
    add(ladder, "idle", ["duel"])
    assert not any("ladder add" in note for note in issue(ladder, "operator", JobRequest(1)).notes)


def with_closing(data, **changes):
    """The same replay in the same format, with another closing record, which its digest does not cover."""
    last = replay_format.read_index(io.BytesIO(data))[0][-1]
    with opened(data) as replay:
        closing = msgspec.structs.replace(replay.closing, **changes)
    return data[: last.start] + replay_format.pack(last.kind, last.first_tick, last.last_tick, closing)


def test_a_new_result_in_format_1_is_played_again_like_any_other(stored, tmp_path, monkeypatch):
    ((_, fact),) = read_facts(stored.root, [stored.state().table.path_for(2)])
    ladder, replay = new_ladder(tmp_path / "new"), stored.replay_path(fact.replay).read_bytes()
    monkeypatch.setattr(ladder, "seed_for", lambda _: fact.seed)
    issue(ladder, "ada", JobRequest(1))
    forged = Submission("1a", fact.scores[::-1], with_closing(replay, score=fact.scores[::-1]))
    refusal, receipt = ingest(ladder, "ada", [forged, Submission("1a", fact.scores, replay)])
    assert ("the result is not the stored one" in refusal.reason, refusal.fact) == (True, "")
    assert (receipt.reason, bool(receipt.fact)) == ("", True)


def test_a_format_1_ladder_opens_and_ranks_as_it_did(stored):
    ladder, root = stored, stored.root
    ladder.rebuild()
    assert standing(ladder) == [("ant 1", 75, 4), ("bee 1", 25, 4), ("cat 1", 0, 0)]
    assert standing(ladder, period="2026-12") == [("ant 1", 100, 2), ("bee 1", 0, 2), ("cat 1", 0, 0)]
    totals = {"client": "ada", "accepted": 6, "counted": 4, "unreturned": 2, "withdrawn": 2, "banned": False}
    assert data(ladder, "clients")["clients"][0] == totals
    state = ladder.state()
    assert holder_of(state, TOKEN) == signer_of(state, b"a batch", sign(b"a batch", TOKEN)) == "ada"

    facts = {fact.job: fact for _, fact in read_facts(root, fact_paths(ladder.git, "HEAD"))}
    lost = facts["2b"]
    assert (lost.rules, lost.accepted) == (Rules("bumper", 1, 2), "2027-01-02T00:00:00Z")
    assert sorted(zip(lost.bots, lost.scores, lost.forfeited, strict=True)) == [("ant 1", 0, True), ("bee 1", 1, False)]
    for fact in facts.values():
        with opened(ladder.replay_path(fact.replay).read_bytes()) as replay:
            assert (replay.opening.seed, forfeited(replay.check_whole())) == (fact.seed, fact.forfeited)
