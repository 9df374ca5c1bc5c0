"""Results as one file: a ZIP of slim replays, a list of them, and the client's signature of that list."""

import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, BinaryIO

import msgspec

from fusewire.agent_api.replay import slim
from fusewire.ladder.clients import UnknownClientError, sign, signer_of
from fusewire.ladder.ingesting import ingest
from fusewire.ladder.records import JobId, Result, Sha256, Verdict, Versioned, decode, encode, sha256
from fusewire.ladder.repository import Ladder
from fusewire.protocol import FusewireError

MAX_RESULTS = 20_000
_LIST, _SIGNATURE = "batch.json", "batch.sig"
_MAX_LIST_BYTES = 10_000_000
_UNREADABLE = (zipfile.BadZipFile, zlib.error, KeyError, EOFError, ValueError, RuntimeError, OSError)


class _Entry(msgspec.Struct):
    job: JobId
    scores: list[int]
    replay: Sha256


class _List(Versioned, frozen=True, kw_only=True):
    results: Annotated[list[msgspec.Raw], msgspec.Meta(max_length=MAX_RESULTS)]  # each is read alone


def write_batch(file: BinaryIO, results: Iterable[Result], token: str) -> None:
    entries = []
    with zipfile.ZipFile(file, "w") as archive:
        for result in results:
            entries.append(entry := _Entry(result.job, result.scores, sha256(result.replay)))
            archive.writestr(f"{entry.job}.fwr", result.replay)
        listing = encode(_List(results=[msgspec.Raw(msgspec.json.encode(entry)) for entry in entries]))
        archive.writestr(_LIST, listing)
        archive.writestr(_SIGNATURE, sign(listing, token))


def ingest_file(ladder: Ladder, path: Path) -> Iterator[Verdict]:
    what = repr(str(path))
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            listing, signature = (_read(archive, name, _MAX_LIST_BYTES) for name in (_LIST, _SIGNATURE))
        except _UNREADABLE:
            raise FusewireError(f"{what} is not a whole batch: make one with `fusewire ladder submit --out`") from None
        try:
            client = ladder.ask(lambda state: signer_of(state, listing, signature))
        except UnknownClientError as error:
            raise FusewireError(f"{what} is refused, since {error}") from None
        entries = decode(listing, _List, what).results
        yield from ingest(ladder, client, (_result(archive, place, raw) for place, raw in enumerate(entries, 1)))


def _result(archive: zipfile.ZipFile, place: int, raw: msgspec.Raw) -> Result | Verdict:
    try:
        entry = decode(bytes(raw), _Entry, "its entry")
    except FusewireError as error:
        return Verdict(f"#{place}", "", reason=str(error))
    try:
        replay = _read(archive, f"{entry.job}.fwr", slim.MAX_BYTES)
    except _UNREADABLE:
        replay = b""
    if sha256(replay) != entry.replay:
        # It names no replay, so the client keeps its own, which may be sound, and sends it again.
        return Verdict(entry.job, "", reason="its replay is missing, damaged or too large")
    return Result(entry.job, entry.scores, replay)


def _read(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile  # the other methods unpack with no limit
    with archive.open(name) as member:
        return member.read(limit)
