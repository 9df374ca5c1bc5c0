"""Making files without replacing any unasked."""

import os
from pathlib import Path
from typing import BinaryIO

from fusewire.agent_api.replay.container import ReplayError


def create_file(path: Path, *, overwrite: bool) -> BinaryIO:
    """Only its owner may read it, since it holds the seed and every seat's view while the match goes on."""
    flags = os.O_WRONLY | os.O_CREAT | (os.O_TRUNC if overwrite else os.O_EXCL)
    return os.fdopen(os.open(path, flags, 0o600), "wb")


def check_destination(path: Path, *, overwrite: bool) -> None:
    """So that a mistake shows before the work begins."""
    if os.path.lexists(path) and not overwrite:
        raise ReplayError(f"{str(path)!r} exists: choose another name, or add --overwrite")
    if not path.parent.is_dir():
        raise ReplayError(f"there is no folder {str(path.parent)!r}: make it first")
