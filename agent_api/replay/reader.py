"""The reader uses only what a replay holds, so it works whatever the rules have become."""

import hashlib
import itertools
import math
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from enum import StrEnum, auto
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO, Self

import msgspec

from fusewire.agent_api.replay.format import (
    FILE_START,
    Chunk,
    Closing,
    Format1Chunk,
    IndexEntry,
    Opening,
    RecordKind,
    ReplayError,
    is_intact,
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


class DamageKind(StrEnum):
    """These are the ways in which a replay file can fail to be whole."""

    GAP = auto()  # these ticks cannot be read, but later records can
    CUT = auto()  # the file ends early, at this tick
    CLOSING = auto()  # the record at the file's end cannot be read
    TRAILING = auto()  # bytes follow the closing record


class Damage(msgspec.Struct, frozen=True, rename="camel"):
    """This is one thing that is wrong with a replay's file. Only a gap covers more than one tick."""

    kind: DamageKind
    first_tick: int
    last_tick: int

    def describe(self, tick_rate: int) -> str:
        first, last = (
            "{}:{:02} (tick {:,})".format(*divmod(tick // max(tick_rate, 1), 60), tick)
            for tick in (self.first_tick, self.last_tick)
        )
        return {
            DamageKind.GAP: f"it is damaged from {first} to {last}",
            DamageKind.CUT: f"it is cut off at {last}",
            DamageKind.CLOSING: f"it is damaged after {last}, so it has no result",
            DamageKind.TRAILING: "it is damaged: bytes follow its closing record",
        }[self.kind]


class Replay:
    """This is an open replay file. Use it in a `with` block, which closes it.

    `opening` holds the match's settings, `schema` its game's schema, and `closing` its result. If `problem` is set,
    the file is not whole, and this holds what can be read of it.
    """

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
        """This is the last tick that the file holds."""
        # In a slim replay, no chunk need name the tick at which the last step ends.
        return self.closing.ticks if self.closing else max((entry.last_tick for entry in self._chunks), default=0)

    @property
    def problem(self) -> str | None:
        """This says what is wrong with the file, if it is not whole."""
        return "; ".join(each.describe(self.opening.tick_rate) for each in self.damage) or None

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

    def skip_damaged_chunks(self) -> None:
        """Check every chunk now. Reading then passes over those that are damaged, which `problem` names."""
        with self.naming_errors():
            self._survey([each for each in self._entries if is_intact(self._file, each)])

    def temporary_copy(self, write: Callable[[Self, BinaryIO], None] | None = None) -> Self:
        """Return a copy under the same name, which lasts until it is closed. `write` may make it another way."""
        try:
            with ExitStack() as on_failure:
                file = on_failure.enter_context(TemporaryFile())
                if write:
                    write(self, file)
                else:
                    self._file.seek(0)
                    shutil.copyfileobj(self._file, file)
                file.flush()
                on_failure.pop_all()
        except OSError as error:
            where = "in the temporary folder, which TMPDIR names"
            raise ReplayError(f"cannot keep the replay's snapshots {where}: {error.strerror}") from None
        return type(self)(self.path, file)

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
        entries, self._is_cut = read_index(self._file)
        self._entries, self._size = entries, self._file.seek(0, os.SEEK_END)
        if not entries or entries[0].kind != RecordKind.OPENING or entries[0].start != len(FILE_START):
            cut = not entries and (self._is_cut or self._size == len(FILE_START))
            raise ReplayError(f"it is {'cut off' if cut else 'damaged'} before the end of its opening record")
        self.opening = unpack(self._file, entries[0], Opening)
        self.schema = Schema.from_json(self.opening.schema_json)
        self.closing: Closing | None = None
        if entries[-1].kind == RecordKind.CLOSING:
            with suppress(ReplayError):
                self.closing, self._closing_start = unpack(self._file, entries[-1], Closing), entries[-1].start
        self._survey(entries)

    def _survey(self, readable: list[IndexEntry]) -> None:
        """Keep these records' chunks, and list as damage whatever else the file holds or lacks."""
        self._chunks = [entry for entry in readable if entry.kind == RecordKind.CHUNK]
        self.damage: list[Damage] = []
        for before, after in itertools.pairwise(readable):
            if before.end != after.start:
                first = before.last_tick + (before.kind == RecordKind.CHUNK)
                self.damage.append(Damage(DamageKind.GAP, first, max(after.first_tick - 1, first)))
        if self.closing:
            ending = DamageKind.TRAILING if readable[-1].end < self._size else None
        elif self._is_cut or (readable[-1].end == self._size and readable[-1].kind != RecordKind.CLOSING):
            ending = DamageKind.CUT
        else:
            ending = DamageKind.CLOSING
        if ending:
            self.damage.append(Damage(ending, self.last_tick, self.last_tick))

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
