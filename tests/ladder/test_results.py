import hashlib
import io
import json
import zipfile

import pytest
from msgspec.structs import replace

from fusewire.agent_api.replay.format import FILE_START, Closing, RecordKind, pack
from fusewire.games import bumper, defusal
from fusewire.ladder.jobs.clients import register, sign
from fusewire.ladder.jobs.results import ingest, ingest_file, write_batch
from fusewire.ladder.jobs.scheduler import JobRequest, issue, withdraw
from fusewire.ladder.jobs.verification import scores_of
from fusewire.ladder.moderation import moderate
from fusewire.protocol import FusewireError
from fusewire.protocol.session import Forfeit
from ladders import TOKEN, accept, data, files_in, git, played, result_of, standing


def test_jobs_come_in_swapped_pairs_whose_seeds_stay_out_of_the_repository(ladder):
    assignment = issue(ladder, "ada", JobRequest(3))
    firsts, seconds = assignment.jobs[::2], assignment.jobs[1::2]
    assert sorted(sorted(job.bots) for job in firsts) == [["ant 1", "bee 1"], ["ant 1", "cat 1"], ["bee 1", "cat 1"]]
    assert [(job.bots[::-1], job.seed_sha256) for job in firsts] == [(job.bots, job.seed_sha256) for job in seconds]
    history = git(ladder.root, "log", "--patch")
    assert len(set(assignment.seeds.values())) == 3
    assert not any(secret in history for secret in (TOKEN, *assignment.seeds.values()))
    assert hashlib.sha256(TOKEN.encode()).hexdigest() in history


def test_a_client_gets_no_new_jobs_until_it_returns_the_old_or_they_are_withdrawn(ladder):
    first, second = played(ladder, 1)
    accept(ladder, [first])
    assert [job.id for job in issue(ladder, "ada", JobRequest(5)).jobs] == ["1b"]
    assert [data(ladder, "clients")["clients"][0][each] for each in ("accepted", "counted", "unreturned")] == [1, 0, 1]
    ladder.write(lambda state: withdraw(state, "ada"))
    assert [job.id for job in issue(ladder, "ada", JobRequest(1)).jobs] == ["2a", "2b"]
    assert data(ladder, "clients")["clients"][0]["withdrawn"] == 1
    assert "no such job" in next(ingest(ladder, "ada", [second])).reason


def test_clients_get_different_pairings_and_only_of_bots_that_they_have(ladder):
    mine = issue(ladder, "operator", JobRequest(2, installed={"ant 1", "bee 1", "dog 1"}))
    theirs = issue(ladder, "ada", JobRequest(2))
    assert {frozenset(job.bots) for job in mine.jobs} == {frozenset({"ant 1", "bee 1"})}
    assert all("cat 1" in job.bots for job in theirs.jobs)


def test_a_receipt_names_a_committed_fact_that_names_a_replay_outside_git(ladder):
    results = played(ladder, 3)
    for result, verdict in zip(results, accept(ladder, results), strict=True):
        stored = git(ladder.root, "show", f"{verdict.commit}:facts/0000/{verdict.fact}.json") + "\n"
        assert hashlib.sha256(stored.encode()).hexdigest() == verdict.fact
        assert (ladder.root / f"replays/{json.loads(stored)['replay']}.fwr").read_bytes() == result.replay
    assert standing(ladder) == [("ant 1", 100, 4), ("bee 1", 50, 4), ("cat 1", 0, 4)]
    assert git(ladder.root, "status", "--short") == git(ladder.root, "ls-files", "replays", ".fusewire") == ""


def test_a_retry_succeeds_again_and_a_different_result_is_refused(ladder):
    assignment = issue(ladder, "ada", JobRequest(1))
    honest, other = (result_of(assignment, assignment.jobs[0], loser=loser) for loser in (0, 1))
    first, again, refused = ingest(ladder, "ada", [honest, honest, other])
    ladder.replay_path(first.replay).unlink()
    assert first == again
    assert list(ingest(ladder, "ada", [other, honest])) == [refused, first]
    assert (refused.fact, refused.reason) == ("", "this job has a different result already, which stands")
    assert files_in(ladder.root / "replays") == {f"{first.replay}.fwr": honest.replay}


def test_each_result_is_judged_alone_and_a_refusal_has_its_reason(ladder):
    assignment, others = issue(ladder, "ada", JobRequest(1)), played(ladder, 1, "operator")
    job = assignment.jobs[0]
    honest = result_of(assignment, job)
    bomb = FILE_START + pack(RecordKind.OPENING, 0, 0, bytes(33_000_000))
    wrong = {
        "gives the scores": replace(honest, scores=honest.scores[::-1]),
        "its seed is not the job's": result_of(assignment, job, room={"seed": 1}),
        "its kind of room": result_of(assignment, job, room={"ranked": False, "realtime": False}),
        "its seating": result_of(assignment, job, room={"seats": 3}, stop_at=8),
        "its number of rounds": result_of(assignment, job, room={"rounds": 1}),
        "a step of 2 ticks": result_of(assignment, job, step=2),
        "stopped at tick 8": result_of(assignment, job, stop_at=8),
        "its forfeits are not": result_of(assignment, job, stop_at=8, forfeits=[Forfeit(2, 8, "ended")]),
        "holds snapshots": result_of(assignment, job, slim=False),
        "cut off": replace(honest, replay=honest.replay[:-1]),
        "not a Fusewire replay": replace(honest, replay=b""),
        "32,000,000 unpacked": replace(honest, replay=bomb),
        "ada has no such job": others[0],
        "never issued": replace(honest, job="../../x"),
    }
    *refusals, receipt = ingest(ladder, "ada", [*wrong.values(), honest])
    for reason, verdict in zip(wrong, refusals, strict=True):
        assert reason in verdict.reason
        assert (verdict.fact, verdict.commit, "/tmp" in verdict.reason) == ("", "", False)
    assert [path.stem for path in ladder.root.glob("facts/*/*")] == [receipt.fact]
    assert [path.stem for path in ladder.root.glob("replays/*")] == [receipt.replay]


def test_a_forfeit_gives_the_whole_share_to_the_other(ladder):
    assignment = issue(ladder, "ada", JobRequest(1, installed={"ant 1", "bee 1"}))
    gone = [[Forfeit(job.bots.index("ant 1"), 8, "ended")] for job in assignment.jobs]
    accept(
        ladder,
        [result_of(assignment, job, stop_at=8, forfeits=each) for job, each in zip(assignment.jobs, gone, strict=True)],
    )
    rows = data(ladder, "board")["rows"]
    assert [(row["bot"], row["aps"], row["forfeits"]) for row in rows[:2]] == [("bee 1", 100, 0), ("ant 1", 0, 2)]


@pytest.mark.parametrize(
    ("game", "score", "gone", "expected"),
    [
        (defusal, [13, 7], [], [13, 7]),
        (defusal, [9, 4], [0], [0, 4]),
        (defusal, [9, 0], [0], [0, 1]),
        (defusal, [9, 4], [0, 1], [0, 0]),
        (bumper, [3, 1, 1, 0], [], [3, 1, 1, 0]),
        (bumper, [3, 1, 1, 0], [0], [0, 2, 2, 1]),
        (bumper, [0, 0, 0, 0], [0, 1, 3], [0, 0, 3, 0]),
    ],
)
def test_a_forfeiter_scores_nothing_and_loses_to_all_the_rest(game, score, gone, expected):
    rest = {"finished": True, "ticks": 1, "state_hash": "", "placements": [], "details": {}, "names": {}}
    closing = Closing(score=score, forfeits=[Forfeit(team, 0, "") for team in gone], debug_cut=[], digest=b"", **rest)
    assert scores_of(closing, game.SPEC) == expected


def test_a_banned_client_can_neither_take_jobs_nor_send_results(ladder):
    results = played(ladder, 1)
    ladder.write(lambda state: moderate(state, "banned", "ada", "cheating"))
    for call in (lambda: issue(ladder, "ada", JobRequest(1)), lambda: list(ingest(ladder, "ada", results))):
        with pytest.raises(FusewireError, match="ada is banned from this ladder: 'cheating'"):
            call()


def test_a_token_is_replaced_only_when_asked(ladder):
    with pytest.raises(FusewireError, match="--new-token"):
        ladder.write(lambda state: register(state, "Ada", "another", replacing=False))
    assert ladder.write(lambda state: register(state, "Ada", "another", replacing=True)).changed


@pytest.mark.parametrize("name", ["a b", "../ada", "-a", "", "ada\n", "a" * 40])
def test_a_clients_name_must_be_plain(ladder, name):
    with pytest.raises(FusewireError, match=r"a client cannot be called .*: use up to 39 letters"):
        ladder.write(lambda state: register(state, name, "another", replacing=False))


def batch(path, results, token=TOKEN, change=lambda members: None):
    write_batch(whole := io.BytesIO(), results, token)
    with zipfile.ZipFile(whole) as before, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as after:
        members = {name: before.read(name) for name in before.namelist()}
        assert not any(token.encode() in content for content in members.values())
        change(members)
        for name, content in members.items():
            after.writestr(name, content)
    return path


def test_one_bad_entry_of_a_batch_file_spoils_no_other(ladder, tmp_path):
    def spoil(members):
        listing = members["batch.json"].replace(b'"1a"', b"7")
        members |= {"batch.json": listing, "batch.sig": sign(listing, TOKEN), "1b.fwr": b"other"}

    verdicts = list(ingest_file(ladder, batch(tmp_path / "b.zip", played(ladder, 2), change=spoil)))
    assert [(each.job, bool(each.fact)) for each in verdicts] == [("#1", 0), ("1b", 0), ("2a", 1), ("2b", 1)]
    assert "Expected `str`" in verdicts[0].reason
    assert "damaged" in verdicts[1].reason


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"token": "a-token-of-a-stranger"}, "no registered client signed it"),
        ({"change": lambda members: members.update({"batch.json": b"{}"})}, "changed after ada signed it"),
        ({"change": lambda members: members.pop("batch.sig")}, "not a whole batch"),
    ],
)
def test_a_batch_file_that_its_client_did_not_sign_is_refused(ladder, tmp_path, options, problem):
    (verdict,) = ingest_file(ladder, batch(tmp_path / "b.zip", [], **options))
    assert (verdict.fact, "b.zip" in verdict.job, problem in verdict.reason) == ("", True, True)
