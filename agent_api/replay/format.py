"""A replay file is a signature, then checksummed records that can each be read alone.

Stored files depend on the names of the records' fields, so add fields with defaults, and change none.
"""

import os
import re
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec
import zstandard

from fusewire.protocol import FusewireError
from fusewire.protocol.session import Forfeit

FORMAT_VERSION = 2  # what is written. Every earlier one is read.
SUFFIX = ".fwr"
SIGNATURE = b"FUSEWIRE REPLAY\n"
MAX_RECORD_BYTES = 256 * 1024 * 1024  # unpacked
_VERSION = struct.Struct("<H")
_PREFIX = struct.Struct("<BIIII")  # kind, first tick, last tick, length and CRC-32 of the payload
_CHECK = struct.Struct("<I")  # CRC-32 of the prefix
FILE_START = SIGNATURE + _VERSION.pack(FORMAT_VERSION)
_RESYNC_BLOCK = 4096
_MAX_RESYNC_TRIES = 200_000  # for a whole file, which is enough to cross 25 MB of noise

Content = TypeVar("Content")


class ReplayError(FusewireError):
    """A replay cannot be written, read or verified. `problem` is the message without the file's name."""

    def __init__(self, problem: str, path: Path | None = None) -> None:
        super().__init__(f"{str(path)!r}: {problem}" if path else problem)
        self.problem = problem


class RecordKind(IntEnum):
    OPENING = 1
    CHUNK = 2
    CLOSING = 3


_LATER_KINDS = re.compile(b"[%c%c]" % (RecordKind.CHUNK, RecordKind.CLOSING))


@dataclass(frozen=True)
class IndexEntry:
    """An entry says where a record lies in the file, and which ticks it covers."""

    kind: int
    first_tick: int
    last_tick: int
    length: int
    checksum: int
    start: int  # of its prefix

    @property
    def end(self) -> int:
        return self.start + _PREFIX.size + _CHECK.size + self.length


def pack(kind: RecordKind, first_tick: int, last_tick: int, content: object) -> bytes:
    payload = zstandard.compress(msgspec.msgpack.encode(content))
    prefix = _PREFIX.pack(kind, first_tick, last_tick, len(payload), zlib.crc32(payload))
    return prefix + _CHECK.pack(zlib.crc32(prefix)) + payload


def read_version(file: BinaryIO) -> int:
    file.seek(0)
    start = file.read(len(FILE_START))
    if len(start) < len(FILE_START) or not start.startswith(SIGNATURE):
        raise ReplayError("it is not a Fusewire replay")
    (version,) = _VERSION.unpack_from(start, len(SIGNATURE))
    if not 1 <= version <= FORMAT_VERSION:
        known = f"this release reads 1 to {FORMAT_VERSION}"
        raise ReplayError(f"it has format version {version}, and {known}: upgrade Fusewire")
    return int(version)


def read_index(file: BinaryIO) -> tuple[list[IndexEntry], bool]:
    """Return an entry for each record that can be found, and whether the file ends inside a record.

    A damaged prefix leaves a hole: the next entry, or the end of the file, lies past the end of the last.
    """
    read_version(file)
    entries, at, size = list[IndexEntry](), len(FILE_START), file.seek(0, os.SEEK_END)
    tries = iter(range(_MAX_RESYNC_TRIES))
    while at < size:
        if at + _PREFIX.size + _CHECK.size > size:
            return entries, True
        entry = _entry_at(file, at) or _resync(file, at + 1, tries)
        if not entry or entry.end > size:
            return entries, bool(entry)
        entries.append(entry)
        at = entry.end
    return entries, False


def _entry_at(file: BinaryIO, at: int) -> IndexEntry | None:
    file.seek(at)
    prefix, check = file.read(_PREFIX.size), file.read(_CHECK.size)
    if _CHECK.pack(zlib.crc32(prefix)) != check:
        return None
    return IndexEntry(*_PREFIX.unpack(prefix), start=at)  # type: ignore[misc]


def _resync(file: BinaryIO, start: int, tries: Iterator[int]) -> IndexEntry | None:
    """Find the next record by its prefix's checksum, trying each byte that could be a kind."""
    file.seek(start)
    while block := file.read(_RESYNC_BLOCK):
        for found in _LATER_KINDS.finditer(block):
            if next(tries, None) is None:
                return None
            if entry := _entry_at(file, start + found.start()):
                return entry
        start = file.seek(start + len(block))
    return None


def is_intact(file: BinaryIO, entry: IndexEntry) -> bool:
    """Check a payload against its checksum, which is far quicker than unpacking it."""
    file.seek(entry.end - entry.length)
    return zlib.crc32(file.read(entry.length)) == entry.checksum


def unpack(file: BinaryIO, entry: IndexEntry, content: type[Content]) -> Content:
    damaged = ReplayError(f"it is damaged at byte {entry.start}, in ticks {entry.first_tick} to {entry.last_tick}")
    file.seek(entry.end - entry.length)
    payload = file.read(entry.length)
    try:
        if zlib.crc32(payload) != entry.checksum or not 0 < zstandard.frame_content_size(payload) <= MAX_RECORD_BYTES:
            raise damaged
        return msgspec.msgpack.decode(zstandard.decompress(payload), type=content)
    except (zstandard.ZstdError, msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise damaged from None


def unpacked_size(file: BinaryIO, entry: IndexEntry) -> int:
    """Return the size that a record declares, which `unpack` enforces. If it declares none, assume the largest."""
    file.seek(entry.end - entry.length)
    try:
        size = zstandard.frame_content_size(file.read(entry.length))
    except zstandard.ZstdError:
        return MAX_RECORD_BYTES
    return size if size >= 0 else MAX_RECORD_BYTES


class Opening(msgspec.Struct, frozen=True, kw_only=True):
    """The first record holds all that is fixed for the match."""

    game: str
    behaviour_version: int
    schema_json: str
    setup: bytes  # a fusewire.v1.Setup, with the floor plan even if the seats were not sent it
    room: str
    began: str  # ISO 8601, UTC
    seed: str  # in decimal, since it has 128 bits
    seats: int
    teams: list[int]  # by seat
    map: str | None
    rounds: int | None
    motor_seats: list[int]
    tick_rate: int
    step: int
    realtime: bool
    layout: bool
    names: dict[int, str]  # by seat, of those who were there at the start
    ranked: bool = False


class ViewerSnapshots(msgspec.Struct, frozen=True, array_like=True):
    """A chunk stores each viewer's snapshots together, since they compress far better so than by tick."""

    ticks: list[int]
    snapshots: list[bytes]
    marks: list[bytes]  # for each: the viewer's sent and acknowledged marks, with which it can be made again

    def __post_init__(self) -> None:
        if not len(self.ticks) == len(self.snapshots) == len(self.marks):
            raise ValueError("a viewer's lists differ in length")


class _ChunkBase(msgspec.Struct, frozen=True, kw_only=True):
    viewers: dict[int, ViewerSnapshots]  # by seat; -1 is the spectator's view
    hashes: list[tuple[int, bytes]]  # the state at a tick
    debug: list[tuple[int, int, bytes]]  # the tick answered, the seat, and its bytes


class Chunk(_ChunkBase, frozen=True, kw_only=True):
    """A chunk holds a stretch of the match."""

    steps: list[tuple[int, int, list[bytes]]]  # the tick it began at, its ticks, and each seat's command as applied


class Format1Chunk(_ChunkBase, frozen=True, kw_only=True):
    """Format 1 joined a step's commands, since they all had one size."""

    steps: list[tuple[int, int, bytes]]

    def split(self, size: int) -> Chunk:
        steps = [
            (tick, ticks, [joined[start : start + size] for start in range(0, len(joined), size)])
            for tick, ticks, joined in self.steps
        ]
        return Chunk(steps=steps, viewers=self.viewers, hashes=self.hashes, debug=self.debug)


class Closing(msgspec.Struct, frozen=True, kw_only=True):
    finished: bool  # false if the match was stopped early
    ticks: int
    state_hash: str
    score: list[int]
    placements: list[list[int]]
    details: dict[str, Any]
    names: dict[int, str]
    debug_cut: list[int]  # the seats whose debug bytes went over their allowance
    forfeits: list[Forfeit] = []
    digest: bytes  # SHA-256 of every byte before this record
