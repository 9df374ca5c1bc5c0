"""A replay is packed and written on a thread of its own, so that the tick loop never waits for a disk."""

import hashlib
import itertools
import random
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import BinaryIO, NamedTuple

import msgspec
import numpy as np

from fusewire.agent_api.replay.format import (
    FILE_START,
    Chunk,
    Closing,
    Opening,
    RecordKind,
    ReplayError,
    ViewerSnapshots,
    pack,
)
from fusewire.protocol.game import Cursors

FLUSH_SECONDS = 0.5
CHUNK_ITEMS = 1024  # bounds what a seek must unpack
MAX_WAITING_ITEMS = 200_000  # minutes of play; past this the disk is not keeping up
_THREAD_NAME = "replay writer"


class Step(NamedTuple):
    tick: int
    ticks: int
    commands: list[bytes]


class Frames(NamedTuple):
    tick: int
    viewers: Sequence[int]
    snapshots: Sequence[bytes]
    marks: tuple[Cursors, Cursors]


class Hash(NamedTuple):
    tick: int
    digest: bytes


class Debug(NamedTuple):
    tick: int
    seat: int
    data: bytes


Item = Step | Frames | Hash | Debug
Opener = Callable[[], AbstractContextManager[BinaryIO]]


class Writer:
    """Once anything fails, `on_error` is called from the writer's thread, and the rest is dropped."""

    def __init__(self, open_file: Opener, opening: Opening, on_error: Callable[[str], None]) -> None:
        self._open_file, self._opening, self._on_error = open_file, opening, on_error
        self._waiting: deque[Item] = deque()
        self._closing: Closing | None = None
        self._closed = threading.Event()
        self._digest = hashlib.sha256()
        self._failed = False
        threading.Thread(target=self._run, name=_THREAD_NAME, daemon=True).start()

    def add(self, item: Item) -> None:
        if len(self._waiting) > MAX_WAITING_ITEMS:
            self._failed = True
        if not self._failed:
            self._waiting.append(item)

    def close(self, closing: Closing) -> None:
        self._closing = closing
        self._closed.set()

    def _run(self) -> None:
        try:
            with self._open_file() as file:
                self._write(file, FILE_START + pack(RecordKind.OPENING, 0, 0, self._opening))
                last = False
                while not last:
                    # Writers that woke together would keep the interpreter from the tick loop together.
                    last = self._closed.wait(random.uniform(0, FLUSH_SECONDS))
                    self._flush(file)
                    if self._failed:
                        raise ReplayError("the disk is not keeping up")
                assert self._closing
                self._write(file, _pack_closing(self._closing, self._digest.digest()))
        except Exception as error:
            self._failed = True
            self._on_error(getattr(error, "strerror", None) or str(error))
        self._waiting.clear()

    def _write(self, file: BinaryIO, data: bytes) -> None:
        file.write(data)
        file.flush()
        self._digest.update(data)

    def _flush(self, file: BinaryIO) -> None:
        left = len(self._waiting)
        while left:
            items = [self._waiting.popleft() for _ in range(min(left, CHUNK_ITEMS))]
            left -= len(items)
            self._write(file, _pack_chunk(items))


def write_whole(file: BinaryIO, opening: Opening, chunks: Iterable[Sequence[Item]], closing: Closing) -> None:
    """Write the replay of a match that is over, on the caller's thread."""
    digest = hashlib.sha256()
    for data in itertools.chain([FILE_START + pack(RecordKind.OPENING, 0, 0, opening)], map(_pack_chunk, chunks)):
        file.write(data)
        digest.update(data)
    file.write(_pack_closing(closing, digest.digest()))


def _pack_closing(closing: Closing, digest: bytes) -> bytes:
    return pack(RecordKind.CLOSING, closing.ticks, closing.ticks, msgspec.structs.replace(closing, digest=digest))


def _pack_chunk(items: Sequence[Item]) -> bytes:
    ticks = [item.tick for item in items]
    return pack(RecordKind.CHUNK, min(ticks), max(ticks), _chunk(items))


def _chunk(items: Sequence[Item]) -> Chunk:
    viewers: dict[int, ViewerSnapshots] = {}
    for item in items:
        if isinstance(item, Frames):
            marks = np.concatenate(item.marks, axis=1, dtype="<i8")
            data, width = marks.tobytes(), marks.shape[1] * marks.itemsize
            for index, viewer in enumerate(item.viewers):
                seen = viewers.get(viewer) or viewers.setdefault(viewer, ViewerSnapshots([], [], []))
                seen.ticks.append(item.tick)
                seen.snapshots.append(item.snapshots[index])
                seen.marks.append(data[index * width : (index + 1) * width])
    return Chunk(
        steps=[item for item in items if isinstance(item, Step)],
        viewers=viewers,
        hashes=[item for item in items if isinstance(item, Hash)],
        debug=[item for item in items if isinstance(item, Debug)],
    )


def wait_for_writers(seconds: float | None = None) -> None:
    """Wait until every replay is on disk. Their matches must have ended."""
    for thread in threading.enumerate():
        if thread.name == _THREAD_NAME:
            thread.join(seconds)
