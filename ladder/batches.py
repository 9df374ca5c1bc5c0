"""Results as one file: a ZIP of slim replays, a list of them, and the client's signature of that list."""

import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, BinaryIO

import msgspec

from fusewire.agent_api.replay import slim
from fusewire.ladder.clients import sign, signer_of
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
    """A file that cannot be taken at all gets one refusal, under its own name, and so holds up no other."""
    state = ladder.look_afresh()
    with ExitStack() as files:
        try:
            archive, listing, signature = _open(path, files)
            state.check_client(client := signer_of(state, listing, signature))
            entries = decode(listing, _List, "its list").results
        except FusewireError as error:
            yield Verdict(repr(str(path)), "", reason=str(error))
            return
        yield from ingest(ladder, client, (_result(archive, place, raw) for place, raw in enumerate(entries, 1)))


def _open(path: Path, files: ExitStack) -> tuple[zipfile.ZipFile, bytes, bytes]:
    try:
        file = files.enter_context(path.open("rb"))
    except OSError as error:
        raise FusewireError(f"it cannot be read: {error.strerror}") from None
    try:
        archive = zipfile.ZipFile(file)
        return archive, _read(archive, _LIST, _MAX_LIST_BYTES), _read(archive, _SIGNATURE, _MAX_LIST_BYTES)
    except _UNREADABLE:
        raise FusewireError("it is not a whole batch: make one with `fusewire ladder submit --out`") from None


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
