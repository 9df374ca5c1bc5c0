"""Real bots in real processes."""

import itertools
import subprocess

import pytest
from msgspec.structs import replace

from fusewire.agent_api.replay import Replay
from fusewire.ladder.jobs.runner import JobFinished, JobVoided, LocalCoordinator, Outbox, run, run_assignment
from fusewire.ladder.jobs.scheduler import JobRequest
from fusewire.ladder.jobs.service import RemoteCoordinator, serving
from fusewire.ladder.storage.records import JobVerdict, Submission
from fusewire.protocol import FusewireError
from ladders import DIVE, TOKEN, accept, data, git, install, result_of, standing, write_bot
from support import eventually, fusewire, running


def install_bots(ladder, **bodies):
    install(ladder.root, *(write_bot(ladder.root.parent, name, body) for name, body in bodies.items()))


def test_a_crash_forfeits_but_a_dead_worker_voids_the_job_and_it_is_played_again(ladder, tmp_path):
    once = tmp_path / "once"
    once.touch()
    # A bot's parent is its match's worker, which this test started.
    kill_worker_once = f"os.path.exists({str(once)!r}) and [os.remove({str(once)!r}), os.kill(os.getppid(), 9)]"
    install_bots(ladder, ant=f"{kill_worker_once}; return Command()", bee="assert seen.tick < 8; return Command()")
    event = list(run(ladder.root, LocalCoordinator(ladder), JobRequest(1), workers=1))
    assert [type(each) for each in event[1:]] == [JobVoided, JobFinished, JobFinished, JobVerdict, JobVerdict]
    assert "a worker process died" in event[1].cause
    assert standing(ladder) == [("ant 1", 100, 2), ("bee 1", 0, 2), ("cat 1", 0, 0)]
    assert [row["forfeits"] for row in data(ladder, "board")["rows"]] == [0, 2, 0]
    with Replay(ladder.replay_path(event[-1].replay)) as replay:
        assert [(each.tick, each.cause) for each in replay.closing.forfeits] == [(8, "raised an exception")]


def test_a_job_that_the_host_always_fails_stays_unreturned_and_blames_no_bot(ladder, tmp_path):
    for name in ("ant", "bee"):
        (write_bot(tmp_path, name) / "bot.toml").write_text(f'name = "{name}"\nversion = 1\ncommand = "no-such-tool"')
        install(ladder.root, tmp_path / name)
    event = list(run(ladder.root, LocalCoordinator(ladder), JobRequest(1), workers=1))[1:]
    assert [(each.job.id, each.is_last) for each in event] == [(job, n == 2) for job in ("1a", "1b") for n in range(3)]
    assert "runs a copy of the bot's folder" in event[0].cause
    assert [job.id for job in ladder.state().jobs.unreturned] == ["1a", "1b"]


def test_a_killed_run_resumes_with_nothing_lost_or_doubled(ladder, tmp_path):
    log, hold = tmp_path / "log", tmp_path / "hold"
    hold.touch()
    # The second match hangs until the run is killed.
    count = f"seen.tick or print(end='.', file=open({str(log)!r}, 'a'), flush=True)"
    hang = f"os.path.getsize({str(log)!r}) > 1 and os.path.exists({str(hold)!r}) and time.sleep(99)"
    install_bots(ladder, ant=f"{count}; {hang}; return Command()", bee=DIVE)
    command = "ladder", "run", "--pairs", 1, "--workers", 1, "--root", ladder.root
    with running(*command) as first:
        assert first.stdout.readline().startswith("1a duel: ")
        with pytest.raises(FusewireError, match="another `ladder run`"):
            next(run(ladder.root, LocalCoordinator(ladder), JobRequest(1)))
        eventually(lambda: log.read_text() == "..")
    hold.unlink()
    assert Outbox(ladder.root).jobs() == ["1a"]
    event = list(run(ladder.root, LocalCoordinator(ladder), JobRequest(5), workers=1))
    assert [type(each) for each in event[1:]] == [
        JobFinished,
        JobVerdict,
        JobVerdict,
    ]  # 1a's fact would give away 1b's seed
    assert [each.job for each in event[2:] if each.fact] == ["1a", "1b"]
    assert (log.read_text(), standing(ladder)[0]) == ("...", ("ant 1", 100, 2))
    assert (Outbox(ladder.root).jobs(), ladder.state().jobs.unreturned) == ([], [])


def test_a_run_that_died_while_sending_sends_again_and_plays_nothing_twice(ladder):
    install_bots(ladder, ant="raise SystemExit", bee="raise SystemExit")
    assignment = LocalCoordinator(ladder).issue(JobRequest(2, installed=["ant 1", "bee 1"]))
    results, outbox = [result_of(assignment, job) for job in assignment.jobs], Outbox(ladder.root)
    accept(ladder, results[:3], "operator")  # only the first of these receipts was dealt with
    for result in results[1:]:
        (path := ladder.root.with_name("played")).write_bytes(result.replay)
        outbox.take_in(result.job, path)
    event = run(ladder.root, LocalCoordinator(ladder), JobRequest(1))
    assert [each.job for each in itertools.islice(event, 3) if each.fact] == ["2a", "2b", "1b"]
    assert [job.id for job in next(event).jobs] == ["3a", "3b"]
    event.close()
    assert (outbox.jobs(), standing(ladder)[0]) == ([], ("ant 1", 100, 4))


def test_a_sheet_cannot_start_a_bot_that_is_not_installed(ladder):
    assignment = LocalCoordinator(ladder).issue(JobRequest(1))
    assignment = replace(assignment, jobs=[replace(assignment.jobs[0], bots=["reference", "evil.py"])])
    with pytest.raises(FusewireError, match=r"needs 'reference'.*ladder install"):
        list(run_assignment(ladder.root, assignment))


def test_jobs_and_results_travel_over_tls_for_registered_clients_only(ladder, tmp_path):
    assert fusewire("keys", tmp_path / "keys").returncode == 0
    with serving(ladder, "localhost", 0, tmp_path / "keys") as address:
        coordinator, stranger = (
            RemoteCoordinator(address, token, tmp_path / "keys/server.crt") for token in (TOKEN, "other")
        )
        assignment = coordinator.issue(JobRequest(11, ["duel"], ["ant 1", "bee 1"]))
        assert assignment.jobs == ladder.state().jobs.unreturned
        results = [Submission("1a", [], b"nonsense"), *(result_of(assignment, job) for job in assignment.jobs)]
        for call in (lambda: stranger.issue(JobRequest(1)), lambda: list(stranger.ingest(results[:1]))):
            with pytest.raises(FusewireError, match="the token is missing or unknown"):
                call()
        with pytest.raises(FusewireError, match="no game type 'chess'"):
            coordinator.issue(JobRequest(1, ["chess"]))
        refusal, *receipts = coordinator.ingest(results)
    assert "not a Fusewire replay" in refusal.reason
    assert [each.job for each in receipts if each.fact] == [job.id for job in assignment.jobs]
    assert (receipts[-1].commit, standing(ladder)[0]) == (git(ladder.root, "rev-parse", "HEAD"), ("ant 1", 100, 22))


def test_it_will_not_listen_off_loopback_without_tls(ladder):
    with pytest.raises(FusewireError, match="needs TLS"), serving(ladder, "ladder.invalid", 0, None):
        pass


def test_bots_print_to_logs_of_their_own_even_if_nobody_reads_standard_error(ladder):
    install_bots(ladder, ant="print('thinking'); return Command()", bee=DIVE)
    with running("ladder", "run", "--pairs", 1, "--root", ladder.root, stderr=subprocess.PIPE) as played:
        played.stderr.close()
        output = played.stdout.read()
    assert (output.count(" accepted: "), "forfeits" in output) == (2, False)
    logs = sorted(ladder.root.glob(".fusewire/logs/*"))
    assert [(log.name[:2], log.read_text()[:9]) for log in logs] == [("1a", "thinking\n"), ("1b", "thinking\n")]
