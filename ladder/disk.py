"""Files that are whole or absent after a crash, and locks that die with their holder."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from fusewire.protocol import FusewireError

PRIVATE = ".fusewire"


def private_folder(root: Path) -> Path:
    """What belongs to this machine alone: installed bots, the secret behind seeds, unsent results and the cache."""
    folder = root / PRIVATE
    if not (folder / ".gitignore").exists():
        folder.mkdir(0o700, parents=True, exist_ok=True)
        write_safely(folder / ".gitignore", b"*\n")
    return folder


@contextmanager
def writing_safely(path: Path, mode: int = 0o644) -> Iterator[BinaryIO]:
    if not path.parent.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
        flush(path.parent.parent)
    draft = path.with_name(f".{secrets.token_hex(8)}.draft")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            yield file
        flush(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    flush(path.parent)


def write_safely(path: Path, data: bytes, mode: int = 0o644) -> None:
    with writing_safely(path, mode) as file:
        file.write(data)


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def read_if_there(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


@contextmanager
def locked(path: Path, *, if_busy: str | None = None) -> Iterator[int]:
    """Waits its turn, unless `if_busy` gives an error to raise. A child that is passed the descriptor holds it too."""
    with path.open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (fcntl.LOCK_NB if if_busy else 0))
        except BlockingIOError:
            raise FusewireError(if_busy) from None
        try:
            yield file.fileno()
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)
