"""The reader uses only what a replay holds, so it works whatever the rules have become."""

import hashlib
import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Self

from fusewire.agent_api.replay.format import (
    Chunk,
    Closing,
    Format1Chunk,
    Opening,
    RecordKind,
    ReplayError,
    read_index,
    read_version,
    unpack,
)
from fusewire.files.output import DRAFT_SUFFIX
from fusewire.protocol import FusewireError, Schema
from fusewire.protocol.game import SPECTATOR

_READ_BYTES = 1024 * 1024


@dataclass
class Moment:
    """A moment is what one viewer saw and did at one tick."""

    tick: int
    snapshot: bytes | None = None  # None if the seat was sent none at this tick
    command: bytes | None = None  # what the game applied from this tick on; None at the end, and for a spectator
    debug: list[bytes] = field(default_factory=list)  # what the seat sent with its answers to this tick


class Replay:
    """This is an open replay. If `problem` is set, the file is incomplete, and holds what came before the fault."""

    def __init__(self, path: str | Path, file: BinaryIO | None = None) -> None:
        """If `file` is given, that is read, and `path` only names it."""
        self.path = Path(path)
        draft = Path(f"{path}{DRAFT_SUFFIX}")
        with self.naming_errors():
            if not self.path.exists() and draft.exists():
                raise ReplayError(f"its recording has not finished. What there is of it is in {str(draft)!r}")
            self._file = file or self.path.open("rb")
        try:
            with self.naming_errors():
                self._read_ends()
        except ReplayError:
            self._file.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    @property
    def has_ticks(self) -> bool:
        return bool(self._chunks)

    @property
    def last_tick(self) -> int:
        # In a slim replay, no chunk need name the tick at which the last step ends.
        return self.closing.ticks if self.closing else max((entry.last_tick for entry in self._chunks), default=0)

    @property
    def has_value_hashes(self) -> bool:
        """Format 1 hashed the memory of the release that wrote it, so its hashes cannot be made again."""
        return self.format_version > 1

    def chunks(self, start: int = 0) -> Iterator[Chunk]:
        """Yield the chunks in order. Those that end before the tick `start` are not read."""
        for entry in self._chunks:
            if entry.last_tick < start:
                continue
            if self.format_version == 1:
                yield unpack(self._file, entry, Format1Chunk).split(self.schema.command.size)
            else:
                yield unpack(self._file, entry, Chunk)

    def moments(self, seat: int | None, start: int = 0) -> Iterator[Moment]:
        """Yield a seat's moments from the tick `start` on or, if `seat` is None, the spectator's."""
        if seat is not None and not 0 <= seat < self.opening.seats:
            raise ReplayError(f"{str(self.path)!r} has no seat {seat}: choose 0 to {self.opening.seats - 1}")
        held: dict[int, Moment] = {}
        entries = [entry for entry in self._chunks if entry.last_tick >= start]
        # A late answer's debug bytes name an earlier tick, so a tick is whole only once no later chunk reaches it.
        reach = [*itertools.accumulate((entry.first_tick for entry in reversed(entries)), min, initial=math.inf)]
        with self.naming_errors():
            for number, chunk in enumerate(self.chunks(start), 1):
                self._gather(chunk, seat, held)
                for tick in sorted(tick for tick in held if tick < reach[-1 - number]):
                    moment = held.pop(tick)
                    if tick >= start:
                        yield moment

    def check_whole(self) -> Closing:
        """Raise unless every byte is as it was written."""
        if self.problem or not self.closing:
            raise ReplayError(str(self.problem))
        digest, left = hashlib.sha256(), self._closing_start
        self._file.seek(0)
        while left and (data := self._file.read(min(left, _READ_BYTES))):
            digest.update(data)
            left -= len(data)
        if digest.digest() != self.closing.digest:
            for _ in self.chunks():  # names the place, if one chunk is at fault
                pass
            raise ReplayError("it is damaged: its records are not those that were written")
        return self.closing

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ReplayError(f"cannot read {str(self.path)!r}: {error.strerror}") from None
        except FusewireError as error:
            raise ReplayError(str(error), self.path) from None

    def _read_ends(self) -> None:
        self.format_version = read_version(self._file)
        entries, self.problem = read_index(self._file)
        if not entries or entries[0].kind != RecordKind.OPENING:
            raise ReplayError(f"{self.problem or 'it is cut off'}, before the end of its opening record")
        self.opening = unpack(self._file, entries[0], Opening)
        self.schema = Schema.from_json(self.opening.schema_json)
        self._chunks = [entry for entry in entries if entry.kind == RecordKind.CHUNK]
        self.closing: Closing | None = None
        if entries[-1].kind == RecordKind.CLOSING:
            self.closing, self._closing_start = unpack(self._file, entries[-1], Closing), entries[-1].start
        elif not self.problem:
            self.problem = "it is incomplete: it has no closing record"

    def _gather(self, chunk: Chunk, seat: int | None, held: dict[int, Moment]) -> None:
        def at(tick: int) -> Moment:
            return held.get(tick) or held.setdefault(tick, Moment(tick))

        if seen := chunk.viewers.get(SPECTATOR if seat is None else seat):
            for tick, snapshot in zip(seen.ticks, seen.snapshots, strict=True):
                at(tick).snapshot = snapshot
        if seat is not None:
            for tick, _, commands in chunk.steps:
                if len(commands) != self.opening.seats:
                    raise ReplayError(f"it is damaged at tick {tick}: a step needs a command for each seat")
                at(tick).command = commands[seat]
            for tick, sender, debug in chunk.debug:
                if sender == seat:
                    at(tick).debug.append(debug)
