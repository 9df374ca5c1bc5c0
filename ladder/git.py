"""The few Git commands that a ladder needs. None of them walks the working tree, which may hold a million facts."""

import hashlib
import io
import os
import subprocess
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from fusewire.ladder.disk import PRIVATE
from fusewire.protocol import FusewireError

# The real index is slow to load, so commands get one of just the paths in hand, or one that never exists.
_SCRATCH, _NO_INDEX = f"{PRIVATE}/index", f"{PRIVATE}/no-index"
_DRAFT = "refs/fusewire/draft"
_COMMITTER = "Fusewire ladder <ladder@fusewire.invalid>"
_SETTINGS = ("core.fsync=committed,reference,index", "core.filesRefLockTimeout=5000")
_EXTRA_SETTINGS = {"fast-import": ["pack.compression=1"]}  # its pack is unpacked again at once
# Inside a hook, these would point Git at another repository.
_INHERITED = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_PREFIX"}


class GitError(FusewireError):
    pass


class Difference(NamedTuple):
    path: str
    mode: str
    before: str | None  # a blob's id
    after: str | None


class Git:
    def __init__(self, root: Path) -> None:
        self.root = root

    def run(
        self, *arguments: str, given: bytes = b"", may_fail: bool = False, lock: int | None = None, index: str = ""
    ) -> bytes:
        """`lock` lasts as long as the command, even if this process is killed. `index` replaces the real one."""
        settings = [*_SETTINGS, *_EXTRA_SETTINGS.get(arguments[0], ())]
        command = ["git", *(word for setting in settings for word in ("-c", setting)), *arguments]
        environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        environment |= {"GIT_INDEX_FILE": str(self.root / index)} if index else {}
        holding = [] if lock is None else [lock]
        try:
            done = subprocess.run(
                command, input=given, capture_output=True, cwd=self.root, env=environment, pass_fds=holding, check=False
            )
        except FileNotFoundError:
            raise GitError("a ladder needs Git: install it") from None
        if done.returncode and not may_fail:
            raise GitError(f"git {arguments[0]} failed: {' '.join(done.stderr.decode(errors='replace').split())}")
        return b"" if done.returncode else done.stdout

    def text(self, *arguments: str, may_fail: bool = False) -> str:
        return os.fsdecode(self.run(*arguments, may_fail=may_fail)).strip()

    def commit_of(self, name: str) -> str | None:
        return self.text("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}", may_fail=True) or None

    def read(self, commit: str, path: str) -> bytes | None:
        return self.run("cat-file", "blob", f"{commit}:{path}", may_fail=True) or None

    def blobs(self, ids: Sequence[str]) -> list[bytes]:
        names = "".join(f"{each}\n" for each in ids).encode()
        stream = io.BytesIO(self.run("cat-file", "--batch=%(objectsize)", given=names) if ids else b"")
        return [stream.read(int(stream.readline()) + 1)[:-1] for _ in ids]

    def files(self, commit: str | None, *paths: str) -> dict[str, str]:
        """Blob ids by path, of all that is at or under these."""
        listing = self.text("ls-tree", "-r", "-z", commit, "--", *paths) if commit else ""
        return {path: head.split()[2] for head, _, path in (line.partition("\t") for line in listing.split("\0")[:-1])}

    def differences(self, old: str | None, new: str, *paths: str) -> list[Difference]:
        old = old or self.text("hash-object", "-t", "tree", "--stdin")
        listing = self.run("diff-tree", "-r", "-z", "--no-renames", old, new, "--", *paths, index=_NO_INDEX)
        fields, found = os.fsdecode(listing).split("\0"), []
        for head, path in zip(fields[:-1:2], fields[1::2], strict=True):
            _, mode, before, after, how = head.split()
            found.append(Difference(path, mode, None if how == "A" else before, None if how == "D" else after))
        return found

    def draft(
        self, parent: str | None, files: Mapping[str, bytes | None], message: str, when: datetime, lock: int
    ) -> str:
        """A new commit, on no branch. None deletes a file."""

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

    def check_out(self, differences: Sequence[Difference], lock: int) -> None:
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
        """Those that a killed command of ours left behind."""
        (self.root / f"{_SCRATCH}.lock").unlink(missing_ok=True)
        for name in ("index", "HEAD", branch, _DRAFT):
            (self.root / self.text("rev-parse", "--git-path", f"{name}.lock")).unlink(missing_ok=True)


def is_blob(blob_id: str | None, content: bytes | None) -> bool:
    """Whether Git has this id for this content, where None is no file."""
    if blob_id is None or content is None:
        return blob_id is None and content is None
    algorithm = "sha1" if len(blob_id) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content)).hexdigest() == blob_id
