"""A ladder that the first release wrote, less its site. It must open in every later one, so never make it again."""

import shutil
from pathlib import Path

from fusewire.ladder.checking import forfeited, opened
from fusewire.ladder.clients import holder_of, sign, signer_of
from fusewire.ladder.records import Rules
from fusewire.ladder.repository import Ladder
from fusewire.ladder.table import fact_paths, read_facts
from ladders import TOKEN, Clock, data, git, standing


def test_a_format_1_ladder_opens_and_ranks_as_it_did(tmp_path):
    root = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "ladder")
    for command in (["init"], ["add", "."], ["commit", "-m", "As it was stored"]):
        git(root, *command)
    ladder = Ladder(root, Clock("2027-01-20"))
    ladder.rebuild()
    assert standing(ladder) == [("ant 1", 75, 4), ("bee 1", 25, 4), ("cat 1", 0, 0)]
    assert standing(ladder, period="2026-12") == [("ant 1", 100, 2), ("bee 1", 0, 2), ("cat 1", 0, 0)]
    totals = {"client": "ada", "accepted": 6, "counted": 4, "unreturned": 2, "withdrawn": 2, "banned": False}
    assert data(ladder, "clients")["clients"][0] == totals
    state = ladder.look()
    assert holder_of(state, TOKEN) == signer_of(state, b"a batch", sign(b"a batch", TOKEN)) == "ada"

    facts = {fact.job: fact for _, fact in read_facts(root, fact_paths(ladder.git, "HEAD"))}
    lost = facts["2b"]
    assert (lost.rules, lost.accepted) == (Rules("bumper", 1, 2), "2027-01-02T00:00:00Z")
    assert sorted(zip(lost.bots, lost.scores, lost.forfeited, strict=True)) == [("ant 1", 0, True), ("bee 1", 1, False)]
    for fact in facts.values():
        with opened(ladder.replay_path(fact.replay).read_bytes()) as replay:
            assert (replay.opening.seed, forfeited(replay.check_whole())) == (fact.seed, fact.forfeited)
