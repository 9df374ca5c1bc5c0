"""Only installed bots are ever started. Each is a copy of its folder, so that edits cannot change a version."""

import hashlib
import importlib.metadata
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from fusewire.files.documents import read_document
from fusewire.ladder.storage import disk
from fusewire.ladder.storage.records import Versioned, decode, encode, sha256
from fusewire.matches.entrants import MANIFEST, Entrant, Manifest, find_entrant
from fusewire.protocol import FusewireError, GameSpec
from fusewire.protocol.game import DEFAULT_GAME, find_game

MAX_BYTES = 2_000_000_000
MAX_FILES = 100_000
_LEFT_OUT = {".git", disk.PRIVATE, "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
_RECORD, _FILES = "installed.json", "files"


class _Installation(Versioned, frozen=True, kw_only=True):
    name: str
    version: str
    manifest: str | None = None  # its file's name; none for a bot that ships with Fusewire
    files_sha256: str = ""


@dataclass(frozen=True)
class InstalledBot:
    name: str
    version: str
    source: str  # as a BOT argument

    @property
    def identity(self) -> str:
        return f"{self.name} {self.version}"

    def entrant(self, spec: GameSpec) -> Entrant:
        entrant = find_entrant(self.source, spec)
        return replace(entrant, copied=entrant.folder is not None)


def installed_bots(root: Path) -> dict[str, InstalledBot]:
    """Return the installed bots by identity, except for built-in ones that another release installed."""
    found = [_installed(record, home) for record, home in _records(root) if not _is_outdated(record)]
    return {each.identity: each for each in found}


def outdated_bots(root: Path) -> dict[str, str]:
    """Return the names, by identity, of the built-in bots that another release installed."""
    return {f"{record.name} {record.version}": record.name for record, _ in _records(root) if _is_outdated(record)}


@contextmanager
def staged(root: Path, bot: str) -> Iterator[InstalledBot]:
    """Yield a copy of the bot, and install it if the block raises nothing."""
    entrant = find_entrant(bot, find_game(DEFAULT_GAME))
    if entrant.source and Path(entrant.source).is_file():
        raise FusewireError(f"a ladder needs a name and a version: give a {MANIFEST}, such as `fusewire new` writes")
    record, files = _Installation(name=entrant.name, version=_release()), list[Path]()
    if entrant.folder:
        path = Path(bot) / MANIFEST if Path(bot).is_dir() else Path(bot)
        manifest, files = read_document(path, Manifest), _files_in(entrant.folder, root)
        digest = _digest(entrant.folder, files)
        record = _Installation(name=manifest.name, version=manifest.version, manifest=path.name, files_sha256=digest)
    identity = f"{record.name} {record.version}"
    home = disk.private_folder(root) / "bots" / sha256(identity)[:16]
    if (earlier := disk.read_if_there(home / _RECORD)) not in (None, encode(record)):
        raise FusewireError(f"{identity} is installed already, with other files: raise the version in its {MANIFEST}")
    if earlier:
        yield _installed(record, home)
        return
    with disk.scratch_folder(root) as scratch:
        copy = scratch / "bot"
        for file in files:
            assert entrant.folder
            (copy / _FILES / file).parent.mkdir(parents=True, exist_ok=True)
            _copy(entrant.folder, file, copy / _FILES / file)
        disk.write_safely(copy / _RECORD, encode(record))
        yield _installed(record, copy)
        disk.flush_under(copy, (_FILES / file for file in files if _is_plain_file(copy / _FILES / file)))
        home.parent.mkdir(exist_ok=True)
        copy.rename(home)
        disk.flush(home.parent, home.parent.parent)


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _records(root: Path) -> Iterator[tuple[_Installation, Path]]:
    for path in sorted((root / disk.PRIVATE / "bots").glob(f"*/{_RECORD}")):
        yield decode(path.read_bytes(), _Installation, repr(str(path))), path.parent


def _is_outdated(record: _Installation) -> bool:
    return not record.manifest and record.version != _release()


def _installed(record: _Installation, home: Path) -> InstalledBot:
    source = str(home.absolute() / _FILES / record.manifest) if record.manifest else record.name
    return InstalledBot(record.name, record.version, source)


def _release() -> str:
    return importlib.metadata.version("fusewire")


def _files_in(folder: Path, ladder: Path) -> list[Path]:
    """List a folder's files and links as relative paths, leaving out caches and the ladder itself."""
    files, size = list[Path](), 0
    for parent, folders, names in os.walk(folder):
        inside = [Path(parent, name) for name in folders if name not in _LEFT_OUT]
        folders[:] = [path.name for path in inside if path.resolve() != ladder.resolve()]
        for path in [*inside, *(Path(parent, name) for name in names)]:
            if path.is_symlink() or path.is_file():
                files.append(path.relative_to(folder))
                size += path.lstat().st_size
        if len(files) > MAX_FILES or size > MAX_BYTES:
            limit = f"{MAX_FILES:,} files or {MAX_BYTES:,} bytes"
            raise FusewireError(f"{str(folder)!r} holds over {limit}: give the bot a folder of its own")
    return sorted(files)


def _copy(folder: Path, file: Path, destination: Path) -> None:
    """Copy a file or link. A link that leads out of the folder is made absolute, so that it still works."""
    source = folder / file
    if source.is_symlink() and not source.resolve().is_relative_to(folder.resolve()):
        destination.symlink_to(source.resolve())
    else:
        shutil.copy(source, destination, follow_symlinks=False)


def _digest(folder: Path, files: list[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(os.fsencode(file) + b"\0")
        if (folder / file).is_symlink():
            digest.update(os.fsencode((folder / file).readlink()))
        else:
            with (folder / file).open("rb") as content:
                digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()
