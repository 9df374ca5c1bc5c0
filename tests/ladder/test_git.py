"""Git that fails, is configured oddly, or calls a remote that says nothing."""

import fcntl
import os
import shutil
import socket

import pytest

from fusewire.ladder.audit import Finding, audit
from fusewire.ladder.jobs.scheduler import JobRequest, issue
from fusewire.ladder.storage import git as git_module
from fusewire.ladder.storage.disk import write_safely
from fusewire.ladder.storage.git import GitError
from fusewire.protocol import FusewireError
from ladders import Clock, accept, git, install, new_ladder, played, standing, with_remote, write_bot


def disown(root, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)  # which might call every folder safe
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")


def lose(name):
    def damage(root, _):
        lost = git(root, "rev-parse", name)
        (root / ".git/objects" / lost[:2] / lost[2:]).unlink()

    return damage


def gut_inside_another_repository(root, _):
    git(root.parent, "init")
    git(root.parent, "commit", "--allow-empty", "-m", "Another project")
    shutil.rmtree(root / ".git/objects")


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        (disown, "dubious ownership"),
        (lose("HEAD"), "git .* failed"),
        (lose("HEAD:jobs.json"), "git cat-file failed"),
        (lambda root, _: (root / ".git/refs/heads/main").write_text(""), "no commit|git .* failed"),
        (lambda root, _: git(root, "rm", "jobs.json") + git(root, "commit", "-m", "Oops"), "deleted jobs.json"),
        (gut_inside_another_repository, "not a git repository"),
    ],
    ids=["owner", "commit", "blob", "branch", "deleted", "nested"],
)
def test_a_failure_is_never_read_as_absence(ladder, monkeypatch, damage, problem):
    issue(ladder, "ada", JobRequest(1))
    damage(ladder.root, monkeypatch)
    for call in (lambda: ladder.state().jobs, lambda: list(audit(ladder, [], None, None)), ladder.rebuild):
        with pytest.raises(FusewireError, match=problem):
            call()


def test_the_users_configuration_changes_nothing(tmp_path, monkeypatch):
    (tmp_path / "attributes").write_text("* text eol=crlf\n")
    (tmp_path / "config").write_text(
        "[log]\nshowSignature = true\nfollow = true\nshowRoot = false\n[color]\nui = always\n"
        "[i18n]\nlogOutputEncoding = UTF-16\n[diff]\nrenames = copies\n[gpg]\nprogram = false\n"
        f"[core]\nautocrlf = true\nabbrev = 4\nattributesFile = {tmp_path / 'attributes'}\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    ladder = new_ladder(tmp_path / "ladder", clock=(clock := Clock()))
    accept(ladder, played(ladder, 1))
    head, signature = git(ladder.root, "cat-file", "commit", "HEAD"), "\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n\n"
    signed = head.replace("\n\n", signature, 1).encode()
    signed_id = ladder.git.run("hash-object", "-t", "commit", "-w", "--stdin", given=signed).decode().strip()
    git(ladder.root, "update-ref", "HEAD", signed_id)
    clock.time = "2030-02-01"
    ladder.rebuild()
    assert standing(ladder, period="2030-01") == standing(ladder)
    assert sorted(audit(ladder, [], None, None)) == [Finding("1a"), Finding("1b")]
    git(ladder.root, "rm", "history/2030-01/duel/bots.json")
    git(ladder.root, "commit", "-qm", "Nothing to see")
    assert Finding("history/2030-01/duel/bots.json", "a commit changed or deleted it") in audit(ladder, [], None, None)


@pytest.mark.parametrize("scheme", ["git", "http"])
def test_a_silent_remote_fails_the_write_and_leaves_nothing_waiting(ladder, monkeypatch, scheme):
    monkeypatch.setattr(git_module, "STALL_SECONDS", 1.5)
    monkeypatch.setattr(os, "isatty", lambda _: False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        git(ladder.root, "remote", "add", "origin", f"{scheme}://127.0.0.1:{silent.getsockname()[1]}/ladder.git")
        with pytest.raises(GitError, match=r"cannot reach the remote.*said nothing for 1.5 s"):
            ladder.rebuild()
        silent.settimeout(30)
        with silent.accept()[0] as caller:
            caller.settimeout(30)
            while caller.recv(4096):  # until it hangs up
                pass
    git(ladder.root, "remote", "remove", "origin")
    assert len(issue(ladder, "ada", JobRequest(1)).jobs) == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hook", "script", "arrives"),
    [
        ("pre-receive", "sleep 60", False),
        ("post-receive", "sleep 60", True),
        ("pre-receive", "for each in 1 2 3 4 5 6 7 8; do echo working; sleep 1; done", True),
    ],
    ids=["stalled", "answer-lost", "slow"],
)
def test_a_push_is_given_up_only_if_it_is_silent_and_did_not_arrive(ladder, monkeypatch, hook, script, arrives):
    remote, before = with_remote(ladder), git(ladder.root, "rev-parse", "HEAD")
    (remote / "hooks" / hook).write_text(f"#!/bin/sh\n{script}\n")
    (remote / "hooks" / hook).chmod(0o755)
    monkeypatch.setattr(git_module, "STALL_SECONDS", 4)
    monkeypatch.setattr(os, "isatty", lambda _: False)
    if arrives:
        assert issue(ladder, "ada", JobRequest(1)).notes == []
    else:
        with pytest.raises(GitError, match=r"cannot push.*said nothing"):
            issue(ladder, "ada", JobRequest(1))
    head = git(ladder.root, "rev-parse", "HEAD")
    assert (head != before, git(remote, "rev-parse", "main")) == (arrives, head)


def test_on_macos_a_write_goes_past_the_drives_cache(ladder, tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda file, order: asked.append((os.fstat(file).st_ino, order)))
    write_safely(path := tmp_path / "file", b"kept")
    assert asked == [(path.stat().st_ino, 51), (tmp_path.stat().st_ino, 51)]
    git(ladder.root, "config", "core.fsyncMethod", "writeout-only")  # the default there
    assert ladder.git.text("config", "core.fsyncMethod") == "fsync"


def test_all_that_a_rebuild_cannot_make_again_is_flushed(ladder, tmp_path, monkeypatch):
    results, flushed = played(ladder, 1), set()
    monkeypatch.setattr(os, "fsync", lambda file: flushed.add(os.fstat(file).st_ino))
    accept(ladder, results)
    install(ladder.root, write_bot(tmp_path, "ant"))
    patterns = "facts/**/*", "replays/*", "jobs.json", ".fusewire/bots/**/*"
    kept = [path for pattern in patterns for path in ladder.root.glob(pattern)]
    assert (len(kept), [path for path in kept if path.stat().st_ino not in flushed]) == (11, [])
