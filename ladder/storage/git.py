"""A ladder runs only these few Git commands. None walks the working tree, which may hold a million facts.

Whatever is parsed comes from plumbing commands, whose output the user's configuration does not change.
"""

import contextlib
import hashlib
import io
import os
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from subprocess import PIPE
from typing import Any, NamedTuple

from fusewire.ladder.storage.disk import PRIVATE
from fusewire.protocol import FusewireError

# The real index is slow to load, so commands get one of just the paths in hand, or one that never exists.
_SCRATCH, _NO_INDEX = f"{PRIVATE}/index", f"{PRIVATE}/no-index"
_DRAFT = "refs/fusewire/draft"
_COMMITTER = "Fusewire ladder <ladder@fusewire.invalid>"
STALL_SECONDS = 30  # of silence from a remote. A transfer that makes progress may take any time.
_SETTINGS = (
    "core.fsync=committed,reference,index",
    "core.fsyncMethod=fsync",  # the default on macOS leaves data in the drive's cache
    "core.filesRefLockTimeout=5000",
    "core.fsmonitor=false",
    "core.autocrlf=false",  # files are named for their bytes, so nothing may convert them
    f"core.attributesFile={os.devnull}",
    "core.useReplaceRefs=false",  # `git replace` can hide a commit
)
_EXTRA_SETTINGS = {
    "fast-import": ["pack.compression=1"],  # its pack is unpacked again at once
    "fetch": ["fetch.unpackLimit=1"],  # only a pack that is kept whole reports its progress
    "push": ["push.followTags=false"],
}
# These would point Git at another repository or history, as inside a hook, or change what a path means.
_INHERITED = {
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_PREFIX"),
    *("GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE", "GIT_SHALLOW_FILE"),
    *(f"GIT_{kind}_PATHSPECS" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")),
}


class GitError(FusewireError):
    def __init__(self, problem: str, status: int | None = None) -> None:
        super().__init__(problem)
        self.status = status


class RemoteTimeoutError(GitError):
    """The remote went silent."""


class FileChange(NamedTuple):
    path: str
    mode: str
    before: str | None  # a blob's id
    after: str | None
    commit: str = ""  # that made it, if it comes from a history


class Git:
    def __init__(self, root: Path) -> None:
        self.root = root

    def run(self, *arguments: str, given: bytes = b"", lock: int | None = None, index: str = "") -> bytes:
        """Run a command. It holds `lock` even if this process is killed, and uses `index` in place of the real one."""
        with self._start(arguments, index, pass_fds=[] if lock is None else [lock]) as process:
            return _output(arguments[0], process, *process.communicate(given))

    def run_remote(self, *arguments: str) -> str:
        """Run a command that calls a remote. It is ended, with its helpers, if it is silent for too long."""
        detached = not os.isatty(0)  # at a terminal, it may have to ask for a password
        with self._start(arguments, start_new_session=detached) as process:
            try:
                return os.fsdecode(_output(arguments[0], process, *_wait_while_heard(process)))
            finally:
                if process.returncode is None:
                    with contextlib.suppress(ProcessLookupError):
                        (os.killpg if detached else os.kill)(process.pid, signal.SIGTERM)

    def text(self, *arguments: str) -> str:
        return os.fsdecode(self.run(*arguments)).strip()

    def find(self, *arguments: str) -> str | None:
        """Run a command, and return None if it exits with 1 to say "there is none". Any other failure is raised."""
        try:
            return self.text(*arguments)
        except GitError as error:
            if error.status != 1:
                raise
        return None

    def head(self) -> str | None:
        """Return HEAD, or None before the first commit. It is not looked up, or a lost one would pass for none."""
        return self.find("rev-parse", "--verify", "--quiet", "HEAD")

    def has_commit(self, commit: str) -> bool:
        return bool(self.find("rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}"))

    def read(self, commit: str, path: str) -> bytes | None:
        try:
            return self.run("cat-file", "blob", f"{commit}:{path}")
        except GitError:
            if self.files(commit, path):
                raise
        return None

    def blobs(self, ids: Sequence[str]) -> list[bytes]:
        names = "".join(f"{each}\n" for each in ids).encode()
        stream = io.BytesIO(self.run("cat-file", "--batch=%(objectsize)", given=names) if ids else b"")
        try:
            return [stream.read(int(stream.readline()) + 1)[:-1] for _ in ids]
        except ValueError:
            raise GitError("the repository has lost a file's content: see `git fsck`, or clone it again") from None

    def files(self, commit: str | None, *paths: str) -> dict[str, str]:
        """Return the blob id, by path, of every file at or under these paths."""
        listing = self.text("ls-tree", "-r", "-z", commit, "--", *paths) if commit else ""
        return {path: head.split()[2] for head, _, path in (line.partition("\t") for line in listing.split("\0")[:-1])}

    def differences(self, old: str | None, new: str, *paths: str) -> list[FileChange]:
        old = old or self.text("hash-object", "-t", "tree", "--stdin")
        listing = self.run("diff-tree", "-r", "-z", "--no-renames", old, new, "--", *paths, index=_NO_INDEX)
        return _differences(listing)

    def history(self, commit: str, *paths: str) -> list[FileChange]:
        """List each commit's changes to these paths, newest first. A merge is compared with each parent."""
        commits, options = (
            self.run("rev-list", "--topo-order", commit),
            ("--stdin", "--root", "-m", "-r", "-z", "--no-renames"),
        )
        return _differences(self.run("diff-tree", *options, "--", *paths, given=commits, index=_NO_INDEX))

    def draft(
        self, parent: str | None, files: Mapping[str, bytes | None], message: str, when: datetime, lock: int
    ) -> str:
        """Make a commit on no branch, and return its id. A content of None deletes a file."""

        def data(content: bytes) -> bytes:
            return b"data %d\n%b\n" % (len(content), content)

        script = [f"commit {_DRAFT}\nmark :1\ncommitter {_COMMITTER} {int(when.timestamp())} +0000\n".encode()]
        script += [data(f"{message}\n".encode()), f"from {parent}\n".encode() if parent else b""]
        for path, content in files.items():
            order = os.fsencode(f"D {path}\n" if content is None else f"M 100644 inline {path}\n")
            script.append(order if content is None else order + data(content))
        script.append(b"\nget-mark :1\ndone\n")
        made = self.run("fast-import", "--quiet", "--force", "--done", "--depth=0", given=b"".join(script), lock=lock)
        return made.decode().strip()

    def check_out(self, differences: Sequence[FileChange], lock: int) -> None:
        """Bring just these paths of the working tree and the index to their new state."""
        for each in differences:
            if not each.after:
                (self.root / each.path).unlink(missing_ok=True)
        entries = "".join(f"{each.mode} {each.after}\t{each.path}\0" for each in differences if each.after)
        (self.root / _SCRATCH).unlink(missing_ok=True)
        self.run("update-index", "-z", "--index-info", given=os.fsencode(entries), lock=lock, index=_SCRATCH)
        self.run("checkout-index", "--force", "--all", lock=lock, index=_SCRATCH)
        paths = os.fsencode("".join(f"{each.path}\0" for each in differences))
        options = "--add", "--remove", "--replace", "-z", "--stdin"
        self.run("update-index", *options, given=paths, lock=lock)

    def break_locks(self, branch: str) -> None:
        """Delete the lock files that a killed command of ours left behind."""
        (self.root / f"{_SCRATCH}.lock").unlink(missing_ok=True)
        for name in ("index", "HEAD", branch, _DRAFT, "reftable/tables.list"):
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                (self.root / self.text("rev-parse", "--git-path", f"{name}.lock")).unlink()

    def _start(self, arguments: Sequence[str], index: str = "", **options: Any) -> subprocess.Popen[bytes]:
        settings = [*_SETTINGS, *_EXTRA_SETTINGS.get(arguments[0], ())]
        command = ["git", *(word for setting in settings for word in ("-c", setting)), *arguments]
        environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        environment["GIT_CEILING_DIRECTORIES"] = str(self.root.resolve().parent)  # never a repository around this one
        environment["GIT_GRAFT_FILE"] = ""  # grafts can hide a commit too
        environment |= {"GIT_INDEX_FILE": str(self.root / index)} if index else {}
        try:
            return subprocess.Popen(
                command, stdin=PIPE, stdout=PIPE, stderr=PIPE, cwd=self.root, env=environment, **options
            )
        except FileNotFoundError:
            raise GitError("a ladder needs Git: install it") from None


def _wait_while_heard(process: subprocess.Popen[bytes]) -> tuple[bytes, bytes]:
    heard, silent_since = None, time.monotonic()
    while time.monotonic() - silent_since < STALL_SECONDS:
        try:
            return process.communicate(timeout=STALL_SECONDS / 10)
        except subprocess.TimeoutExpired as waiting:
            if waiting.stderr != heard:
                heard, silent_since = waiting.stderr, time.monotonic()
    raise RemoteTimeoutError(f"it said nothing for {STALL_SECONDS:g} s")


def _output(name: str, process: subprocess.Popen[bytes], output: bytes, errors: bytes) -> bytes:
    if process.returncode:
        lines = errors.decode(errors="replace").split("\n")
        said = " ".join(line for line in lines if "\r" not in line.rstrip())  # less the progress meters
        raise GitError(f"git {name} failed: {' '.join(said.split())}", process.returncode)
    return output


def _differences(listing: bytes) -> list[FileChange]:
    fields, commit, found = iter(os.fsdecode(listing).split("\0")[:-1]), "", []
    for field in fields:
        if field.startswith(":"):
            _, mode, old, new, how = field.split()
            found.append(
                FileChange(next(fields), mode, None if how == "A" else old, None if how == "D" else new, commit)
            )
        else:
            commit = field
    return found


def is_blob(blob_id: str | None, content: bytes | None) -> bool:
    """Say whether Git has this id for this content. None stands for no file."""
    if blob_id is None or content is None:
        return blob_id is None and content is None
    algorithm = "sha1" if len(blob_id) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content)).hexdigest() == blob_id
