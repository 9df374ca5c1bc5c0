"""A transaction changes a ladder's repository completely or not at all.

A change is drafted as a commit on no branch, and pushed before anything else moves, so the remote decides between
writers. One that loses drafts again on top of the winner. Then the index, the files and the branch follow, under a
journal that lets the next writer finish the move if this one is killed.
"""

import contextlib
import random
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from fusewire.ladder.storage.disk import flush_under, locked, private_folder, read_if_there, sweep, write_safely
from fusewire.ladder.storage.git import FileChange, Git, GitError, RemoteTimeoutError, is_blob
from fusewire.protocol import FusewireError

LOCK = "lock"
_GENERATED = ("facts/", "site/")  # an edit to these counts as damage, and is overwritten
_PUSH_TRIES = 3  # tries at a command that another writer's may have got in the way of


class PushConflictError(Exception):
    """Another writer pushed first."""


@contextmanager
def begin(root: Path) -> Iterator["Transaction"]:
    """Wait until no other writer is at work here, catch up with the remote, and yield a transaction."""
    private = private_folder(root)
    sweep(root)
    with locked(private / LOCK) as lock:
        yield Transaction(root, private, lock)


class Transaction:
    def __init__(self, root: Path, private: Path, lock: int) -> None:
        self.git, self._journal, self._busy, self._lock = Git(root), private / "moving", private / "busy", lock
        self._branch = self.git.find("symbolic-ref", "--quiet", "HEAD") or ""
        if not self._branch:
            raise FusewireError(f"{str(root)!r} is on no Git branch: switch to the ladder's")
        self._remote, self._their_branch = self._find_remote()
        self.head = self.git.head()
        self._recover()
        self._theirs = self._fetch()
        self._catch_up()

    def commit(self, files: Mapping[str, bytes | None], message: str, when: datetime) -> str:
        """Return a commit that holds these files, once it is on disk and on the remote. None deletes a file."""
        stored = self.git.files(self.head, *{path.rpartition("/")[0] or path for path in files})
        changed = {path: content for path, content in files.items() if not is_blob(stored.get(path), content)}
        new = self.head
        if changed:
            with self._taking_gits_locks():
                new = self.git.draft(self.head, changed, message, when, self._lock)
        assert new
        self._push(new)
        if changed:
            self._move(new)
            with contextlib.suppress(GitError):  # the change is made, and tidying can wait
                self.git.run("gc", "--auto", "--quiet")
        ours = [path for path in files.keys() - changed.keys() if path.startswith(_GENERATED)]
        if damaged := [path for path in ours if read_if_there(self.git.root / path) != files[path]]:
            with self._taking_gits_locks():
                self.git.check_out([FileChange(path, "100644", None, stored.get(path)) for path in damaged], self._lock)
        return new

    def _find_remote(self) -> tuple[str | None, str]:
        remotes = self.git.text("remote").split()
        if not remotes:
            return None, self._branch
        section = f"branch.{self._branch.removeprefix('refs/heads/')}"
        remote, branch = (self.git.find("config", f"{section}.{key}") for key in ("remote", "merge"))
        if remote in remotes:
            return remote, branch or self._branch
        return "origin" if "origin" in remotes else remotes[0], self._branch

    @contextmanager
    def _taking_gits_locks(self) -> Iterator[None]:
        """Mark that Git is at work for us, so after a kill the next writer knows that its locks are not a person's."""
        self._busy.touch()
        try:
            yield
        except GitError:
            self._busy.unlink()
            raise
        self._busy.unlink()

    def _recover(self) -> None:
        if self._busy.exists():
            with self._taking_gits_locks():
                self.git.break_locks(self._branch)
        if journal := read_if_there(self._journal):
            old, _, new = journal.decode().partition(" ")
            if old == (self.head or ""):
                self._move(new)
            self._journal.unlink(missing_ok=True)

    def _fetch(self) -> str | None:
        """Fetch the remote's newest commit, and return it. It goes to no ref, so a killed fetch leaves no lock."""
        if not self._remote:
            return None
        try:
            listed = self.git.run_remote("ls-remote", self._remote, self._their_branch).split()
            newest = dict(zip(listed[1::2], listed[::2], strict=True)).get(self._their_branch)
            if newest and not self.git.has_commit(newest):
                self.git.run_remote("fetch", "--progress", "--no-tags", "--refmap=", self._remote, self._their_branch)
        except GitError as error:
            raise GitError(f"cannot reach the remote {self._remote!r}, so nothing was changed here: {error}") from None
        return newest

    def _catch_up(self) -> None:
        if self._theirs in (None, self.head):
            return
        assert self._theirs
        base = self.head and self.git.find("merge-base", self.head, self._theirs)
        if base == self._theirs:
            return
        if base != self.head:
            raise FusewireError("this folder and its remote each have commits of their own: run `git pull --rebase`")
        for each in self.git.differences(self.head, self._theirs):
            if not each.path.startswith(_GENERATED):
                content = read_if_there(self.git.root / each.path)
                if not is_blob(each.before, content) and not is_blob(each.after, content):
                    raise FusewireError(f"{each.path} was edited both here and on the remote: commit it, and pull")
        self._move(self._theirs)

    def _push(self, commit: str) -> None:
        for tries_left in reversed(range(_PUSH_TRIES if self._remote and commit != self._theirs else 0)):
            try:
                self.git.run_remote(
                    "push", "--quiet", "--progress", str(self._remote), f"{commit}:{self._their_branch}"
                )
                return
            except GitError as error:
                time.sleep(random.uniform(0, 0.2))  # so that rivals do not meet again
                if (theirs := self._fetch()) == commit:  # only the answer was lost
                    return
                if theirs != self._theirs:
                    raise PushConflictError from None
                if isinstance(error, RemoteTimeoutError) or not tries_left:
                    raise GitError(f"cannot push to {self._remote!r}, so nothing was changed here: {error}") from None

    def _move(self, new: str) -> None:
        """Move to a commit. The branch goes last, so a person who commits after a crash cannot undo a fact."""
        write_safely(self._journal, f"{self.head or ''} {new}".encode(), alone=True)
        with self._taking_gits_locks():
            differences = self.git.differences(self.head, new)
            self.git.check_out(differences, self._lock)
            # Git does not flush these. After a power cut, an old document would pass for a person's edit.
            kept = [each.path for each in differences if each.mode == "100644" and not each.path.startswith("site/")]
            flush_under(self.git.root, map(Path, kept))
            self.git.run("update-ref", self._branch, new, self.head or "", lock=self._lock)
        self._journal.unlink()
        self.head = new
