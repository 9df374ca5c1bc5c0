"""A replay file's framing: a signature, then checksummed records that can each be read alone."""

import os
import struct
import zlib
from dataclasses import dataclass
from enum import IntEnum
from typing import BinaryIO, TypeVar

import msgspec
import zstandard

from fusewire.protocol import FusewireError

FORMAT_VERSION = 2  # what is written. Every earlier one is read.
SUFFIX = ".fwr"
SIGNATURE = b"FUSEWIRE REPLAY\n"
MAX_RECORD_BYTES = 256 * 1024 * 1024  # unpacked
_VERSION = struct.Struct("<H")
_PREFIX = struct.Struct("<BIIII")  # kind, first tick, last tick, length and CRC-32 of the payload
_CHECK = struct.Struct("<I")  # CRC-32 of the prefix
FILE_START = SIGNATURE + _VERSION.pack(FORMAT_VERSION)

Content = TypeVar("Content")


class ReplayError(FusewireError):
    """A replay that cannot be written, read or verified."""


class Kind(IntEnum):
    OPENING = 1
    CHUNK = 2
    CLOSING = 3


@dataclass(frozen=True)
class Entry:
    """Where a record lies. The entries of a file are its index."""

    kind: int
    first_tick: int
    last_tick: int
    length: int
    checksum: int
    start: int  # of its prefix

    @property
    def end(self) -> int:
        return self.start + _PREFIX.size + _CHECK.size + self.length


def pack(kind: Kind, first_tick: int, last_tick: int, content: object) -> bytes:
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


def read_index(file: BinaryIO) -> tuple[list[Entry], str | None]:
    """Every whole record from the start, and what is wrong if they do not reach the end of the file."""
    read_version(file)
    entries, at, size = list[Entry](), len(FILE_START), file.seek(0, os.SEEK_END)
    while at < size:
        file.seek(at)
        prefix, check = file.read(_PREFIX.size), file.read(_CHECK.size)
        if len(check) < _CHECK.size:
            return entries, f"it is cut off at byte {size}"
        if _CHECK.pack(zlib.crc32(prefix)) != check:
            return entries, f"it is damaged at byte {at}"
        entry = Entry(*_PREFIX.unpack(prefix), start=at)  # type: ignore[misc]
        if entry.end > size:
            return entries, f"it is cut off at byte {size}"
        entries.append(entry)
        at = entry.end
    return entries, None


def unpack(file: BinaryIO, entry: Entry, content: type[Content]) -> Content:
    damaged = ReplayError(f"it is damaged at byte {entry.start}, in ticks {entry.first_tick} to {entry.last_tick}")
    file.seek(entry.end - entry.length)
    payload = file.read(entry.length)
    try:
        if zlib.crc32(payload) != entry.checksum or not 0 < zstandard.frame_content_size(payload) <= MAX_RECORD_BYTES:
            raise damaged
        return msgspec.msgpack.decode(zstandard.decompress(payload), type=content)
    except (zstandard.ZstdError, msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise damaged from None


def unpacked_size(file: BinaryIO, entry: Entry) -> int:
    """As its frame declares it, which `unpack` holds it to. One that declares none counts as the largest."""
    file.seek(entry.end - entry.length)
    try:
        size = zstandard.frame_content_size(file.read(entry.length))
    except zstandard.ZstdError:
        return MAX_RECORD_BYTES
    return size if size >= 0 else MAX_RECORD_BYTES
