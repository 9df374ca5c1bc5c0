"""Where recordings go: one match's file, and a server's folder of them."""

import itertools
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from fusewire.agent_api.replay.container import SUFFIX, ReplayError
from fusewire.agent_api.replay.files import DRAFT_SUFFIX, create_file
from fusewire.agent_api.replay.reader import Replay


@contextmanager
def create_recording(path: Path, *, overwrite: bool) -> Iterator[BinaryIO]:
    """A recording that fails stays under its draft's name if any of it can be read, and the error says so.

    Only its owner may read it, since it holds the seed and every seat's view while the match goes on.
    """
    kept = ""

    def holds_ticks(draft: Path) -> bool:
        nonlocal kept
        with suppress(ReplayError), Replay(draft) as replay:
            kept = f". Ticks 0 to {replay.last_tick:,} are in {str(draft)!r}" * replay.has_ticks
        return bool(kept)

    try:
        with create_file(path, overwrite=overwrite, keep_draft=holds_ticks) as file:
            yield file
    except (OSError, ReplayError) as error:
        raise ReplayError(f"{getattr(error, 'strerror', None) or error}{kept}") from None


class Archive:
    """A folder of replays, with a limit on its size. No replay in it is ever deleted or overwritten."""

    def __init__(self, folder: Path, limit_bytes: int) -> None:
        self._folder, self._limit = folder, limit_bytes
        try:
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
        except OSError as error:
            raise ReplayError(f"cannot write in the replay folder {str(folder)!r}: {error.strerror}") from None

    def open_file(self, room: str) -> AbstractContextManager[BinaryIO]:
        """For a match that starts now. One that has started is recorded to its end."""
        sizes = self._sizes()
        if sum(sizes.values()) >= self._limit:
            raise ReplayError(f"the folder holds its limit of {self._limit:,} bytes: move some replays out")
        stem = f"{room}-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
        names = (f"{stem}{f'-{number}' * (number > 1)}{SUFFIX}" for number in itertools.count(1))
        free = next(name for name in names if name not in sizes and name + DRAFT_SUFFIX not in sizes)
        return create_recording(self._folder / free, overwrite=False)

    def _sizes(self) -> dict[str, int]:
        """Drafts count too. A file may be renamed or moved out at any moment."""
        sizes = {}
        for path in self._folder.iterdir():
            if path.suffix in (SUFFIX, DRAFT_SUFFIX):
                sizes[path.name] = 0
                with suppress(FileNotFoundError):
                    sizes[path.name] = path.stat().st_size
        return sizes
