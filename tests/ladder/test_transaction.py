"""Crashes and rivals, with real processes and real Git."""

import json
import os
import pickle
import shutil
import signal
import subprocess
import sys

import pytest

from fusewire.ladder.audit import Finding, audit
from fusewire.ladder.jobs.results import ingest
from fusewire.ladder.repository import Ladder, create
from fusewire.ladder.storage.disk import write_safely
from fusewire.ladder.storage.git import GitError
from fusewire.ladder.storage.records import sha256
from fusewire.protocol import FusewireError
from ladders import DUELS, accept, clone, data, git, played, standing, with_remote

# It forks a writer for each order, which spares each one Python's start. A writer with a fuse kills itself and its
# children with SIGKILL at that many steps: the start of a Git command that writes, or a change to a file.
WRITERS = """
import json, os, pathlib, pickle, signal, sys
from fusewire.ladder.jobs.results import ingest
from fusewire.ladder.repository import Ladder
import fusewire.games.bumper.simulation

WRITING = {"fast-import", "push", "update-index", "checkout-index", "update-ref", "gc"}

def write(root, batches, fuse):
    def burn(event, arguments):
        nonlocal fuse
        on_file = event in ("os.rename", "os.remove") and str(arguments[0]).startswith(root)
        if on_file or (event == "subprocess.Popen" and WRITING.intersection(arguments[1])):
            fuse -= 1
            if fuse == 0:
                os.killpg(0, signal.SIGKILL)
    os.setpgid(0, 0)
    sys.addaudithook(burn)
    for batch in batches:
        for verdict in ingest(Ladder(pathlib.Path(root)), "ada", batch):
            os.write(1, (json.dumps([verdict.fact, verdict.reason]) + "\\n").encode())
    os._exit(0)

while True:
    children = [os.fork() or write(*order) for order in pickle.load(sys.stdin.buffer)]
    print(json.dumps({"ended": [os.waitstatus_to_exitcode(os.waitpid(each, 0)[1]) for each in children]}), flush=True)
"""


@pytest.fixture(scope="module")
def write_at_once():
    """Takes (root, batches, fuse) for each writer. Gives their exit codes, and all the verdicts that they saw."""
    with subprocess.Popen(
        [sys.executable, "-P", "-c", WRITERS], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as parent:

        def run(*orders):
            pickle.dump([(str(root), *rest) for root, *rest in orders], parent.stdin)
            parent.stdin.flush()
            verdicts = []
            while isinstance(line := json.loads(parent.stdout.readline()), list):
                verdicts.append(line)
            return line["ended"], verdicts

        yield run
        parent.kill()


def facts_in(repository):
    return {path[-69:-5] for path in git(repository, "ls-tree", "-r", "--name-only", "main", "facts").split()}


def assert_sound(ladder, results):
    assert git(ladder.root, "status", "--short") == ""
    assert sorted(audit(ladder, [], None, None)) == sorted(Finding(result.job) for result in results)


@pytest.mark.parametrize("has_remote", [False, True])
@pytest.mark.slow
def test_kill_9_at_any_step_loses_no_receipted_fact_and_doubles_none(ladder, write_at_once, has_remote):
    keeper = with_remote(ladder) if has_remote else ladder.root
    results, receipts = played(ladder, 10), set()
    for fuse, result in enumerate(results, 1):
        (code,), verdicts = write_at_once((ladder.root, [[result]], fuse))
        assert facts_in(keeper) >= receipts | {fact for fact, _ in verdicts}
        receipts.add(accept(ladder, [result])[0].fact)
        assert (facts_in(keeper), data(ladder, "board")["battles"]) == (receipts, fuse // 2 * 2)
        if code != -signal.SIGKILL:
            break
    assert (code, fuse > 12) == (0, True)
    assert_sound(ladder, results[:fuse])
    assert [*ladder.root.rglob("*.draft")] == []


def test_locks_that_git_left_when_it_was_killed_are_broken_but_a_persons_are_not(ladder, write_at_once):
    first, second = played(ladder, 1)
    write_safely(ladder.replay_path(sha256(first.replay)), first.replay)  # so that the first step is Git's
    write_at_once((ladder.root, [[first]], 1))
    assert (ladder.root / ".fusewire/busy").exists()
    for name in ("index", "HEAD", "refs/heads/main", "refs/fusewire/draft"):
        (ladder.root / f".git/{name}.lock").touch()
    accept(ladder, [first])
    (ladder.root / ".git/index.lock").touch()
    for _ in range(2):
        with pytest.raises(GitError, match=r"index\.lock"):
            accept(ladder, [second])
    (ladder.root / ".git/index.lock").unlink()
    accept(ladder, [second])
    assert_sound(ladder, [first, second])


def test_writers_in_one_folder_and_in_clones_lose_nothing(ladder, write_at_once):
    remote, results = with_remote(ladder), played(ladder, 6)
    roots = [ladder.root, ladder.root, clone(remote, "second").root, clone(remote, "third").root]
    # Each also sends a result of its neighbour's.
    orders = [(root, [[each] for each in (results * 2)[3 * n : 3 * n + 4]], 0) for n, root in enumerate(roots)]
    codes, verdicts = write_at_once(*orders)
    assert (codes, {reason for _, reason in verdicts}, len(verdicts)) == ([0] * 4, {""}, 16)
    assert facts_in(remote) == {fact for fact, _ in verdicts}
    for root in roots[2:]:
        shutil.copytree(root / "replays", ladder.root / "replays", dirs_exist_ok=True)
    assert not ladder.rebuild()
    assert_sound(ladder, results)


def test_with_no_push_there_is_no_receipt_and_no_change(ladder):
    remote, results = with_remote(ladder), played(ladder, 1)
    head, hook = git(ladder.root, "rev-parse", "HEAD"), remote / "hooks/pre-receive"
    hook.write_text("#!/bin/sh\necho closed for the night\nexit 1\n")
    hook.chmod(0o755)
    with pytest.raises(FusewireError, match=r"cannot push.*closed for the night"):
        next(ingest(ladder, "ada", results))
    hook.unlink()
    away = remote.rename(remote.with_name("away"))
    with pytest.raises(FusewireError, match="cannot reach the remote"):
        next(ingest(ladder, "ada", results))
    assert (git(ladder.root, "rev-parse", "HEAD"), git(ladder.root, "status", "--short")) == (head, "")
    away.rename(remote)
    assert accept(ladder, results)[0].commit == git(remote, "rev-parse", "main")
    assert git(ladder.root, "status", "--short", "--branch") == "## main"


def test_a_persons_work_is_never_overwritten(ladder):
    other = clone(with_remote(ladder), "other")
    (other.root / "ladder.toml").write_text(DUELS.replace("Duels", "Theirs"))
    other.rebuild()
    (ladder.root / "ladder.toml").write_text(DUELS.replace("Duels", "Ours"))
    with pytest.raises(FusewireError, match=r"ladder\.toml was edited both here and on the remote"):
        ladder.rebuild()
    git(ladder.root, "commit", "-am", "Rename")
    with pytest.raises(FusewireError, match="git pull --rebase"):
        ladder.rebuild()
    assert "Ours" in (ladder.root / "ladder.toml").read_text()


def test_what_a_person_staged_or_added_to_the_site_stays(ladder):
    (ladder.root / "site/CNAME").write_text("ladder.example.org")
    git(ladder.root, "add", "site/CNAME")
    accept(ladder, played(ladder, 1))
    assert git(ladder.root, "status", "--short") == "A  site/CNAME"


def test_init_takes_only_an_empty_folder_or_an_empty_clone(ladder, tmp_path):
    with pytest.raises(FusewireError, match="is not empty"):
        create(ladder, "Again")
    git(tmp_path, "init", "--bare", "--initial-branch=trunk", "empty.git")
    create(fresh := clone(tmp_path / "empty.git", "fresh"), 'A "quoted" $title \\')
    assert fresh.state().settings.title == 'A "quoted" $title \\'
    assert standing(clone(tmp_path / "empty.git", "copy"), game_type="defusal") == []
    with pytest.raises(FusewireError, match="is not a ladder"):
        Ladder(tmp_path).rebuild()


def test_it_works_inside_another_repositorys_hook(ladder, tmp_path, monkeypatch):
    with monkeypatch.context() as hook:
        hook.setitem(os.environ, "GIT_DIR", str(tmp_path / "elsewhere"))
        accept(ladder, played(ladder, 1))
    assert len(facts_in(ladder.root)) == 2
