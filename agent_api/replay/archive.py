"""A server's folder of replays, with a limit on its size. Nothing in it is ever deleted or overwritten."""

import itertools
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from fusewire.agent_api.replay.container import ReplayError
from fusewire.agent_api.replay.files import create_file

SUFFIX = ".fwr"


class Archive:
    def __init__(self, folder: Path, limit_bytes: int) -> None:
        self._folder, self._limit = folder, limit_bytes
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ReplayError(f"cannot make the replay folder {str(folder)!r}: {error.strerror}") from None

    def open_file(self, room: str) -> BinaryIO:
        """For a match that starts now. One that has started is recorded to its end."""
        if sum(path.stat().st_size for path in self._folder.glob(f"*{SUFFIX}")) >= self._limit:
            raise ReplayError(f"the folder holds its limit of {self._limit:,} bytes: move some replays out")
        stem = f"{room}-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
        names = (f"{stem}{f'-{number}' * (number > 1)}{SUFFIX}" for number in itertools.count(1))
        return create_file(next(path for name in names if not (path := self._folder / name).exists()), overwrite=False)
