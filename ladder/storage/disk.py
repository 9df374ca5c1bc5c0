"""These writes leave a file whole or absent after a crash, and these locks end when their holder dies."""

import contextlib
import fcntl
import hashlib
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from fusewire.protocol import FusewireError

PRIVATE = ".fusewire"
_SCRATCH = "installing-"


def private_folder(root: Path) -> Path:
    """Return the folder that Git never sees. It holds installed bots, the secret, unsent results and the cache."""
    folder = root / PRIVATE
    if not (folder / ".gitignore").exists():
        folder.mkdir(0o700, parents=True, exist_ok=True)
        write_safely(folder / ".gitignore", b"*\n")
    return folder


@contextmanager
def writing_safely(path: Path, mode: int = 0o644, *, alone: bool = False) -> Iterator[BinaryIO]:
    """Write a hidden draft, and rename it once it is on the disk.

    A writer that is `alone` in its folder, under a lock, reuses one draft, so those of killed writers do not pile up.
    """
    if not path.parent.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
        flush(path.parent.parent)
    draft = path.with_name(".draft" if alone else _draft_name(path, secrets.token_hex(8)))
    draft.unlink(missing_ok=True)
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            yield file
        flush(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    flush(path.parent)


def write_safely(path: Path, data: bytes, mode: int = 0o644, *, alone: bool = False) -> None:
    with writing_safely(path, mode, alone=alone) as file:
        file.write(data)


def remove_drafts(path: Path) -> None:
    """Delete the drafts that killed writers of this file left. One that is still at work then fails."""
    for draft in path.parent.glob(_draft_name(path, "*")):
        with contextlib.suppress(OSError):  # it may be another user's
            draft.unlink()


def _draft_name(path: Path, writer: str) -> str:
    return f".{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}-{writer}.draft"


def flush(*paths: Path) -> None:
    """Make these files or folders, which share a disk, survive a power cut."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
            # On macOS, fsync stops at the drive's cache. This empties all of it, so once is enough.
            if path == paths[-1] and hasattr(fcntl, "F_FULLFSYNC"):
                with contextlib.suppress(OSError):  # not every file system has it
                    fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        finally:
            os.close(descriptor)


def flush_under(root: Path, files: Iterable[Path]) -> None:
    """Flush these files, whose paths are relative to `root`, and every folder on the way to them."""
    flush(*{root / each for file in files for each in (file, *file.parents)})


@contextmanager
def scratch_folder(root: Path) -> Iterator[Path]:
    """Yield an empty private folder. It is removed when the block ends or, after a kill, at the next `sweep`."""
    private = private_folder(root)
    sweep(root)
    with (private / "scratch").open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        with TemporaryDirectory(dir=private, prefix=_SCRATCH) as folder:
            yield Path(folder)


def sweep(root: Path) -> None:
    """Remove the scratch folders of killed processes, unless a living one has any."""
    with (root / PRIVATE / "scratch").open("ab") as lock, contextlib.suppress(BlockingIOError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        for folder in (root / PRIVATE).glob(f"{_SCRATCH}*"):
            shutil.rmtree(folder, ignore_errors=True)


def read_if_there(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


@contextmanager
def locked(path: Path, *, if_busy: str | None = None) -> Iterator[int]:
    """Wait for a lock or, with `if_busy`, raise that message. A child that is passed the descriptor holds it too."""
    with path.open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (fcntl.LOCK_NB if if_busy else 0))
        except BlockingIOError:
            raise FusewireError(if_busy) from None
        try:
            yield file.fileno()
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)
