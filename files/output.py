"""An output file is whole and of the format that its name says, or is absent. None is replaced unasked."""

import errno
import itertools
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from fusewire.protocol import FusewireError

DRAFT_SUFFIX = ".part"
OWNER_ONLY, ORDINARY = 0o600, 0o666
# Endings from which people and programs infer a format. Any other, or none, promises nothing.
_FORMATS = re.compile(
    r"\.(7z|arrow|avi|avro|bz2|csv|db|dem|feather|fwr|gif|gz|h5|hdf5|html?|jpe?g|js|jsonl?|mat|md|mkv|mov|mp4|msgpack"
    r"|ndjson|np[yz]|parquet|pb|pdf|pickle|pkl|png|pt|py|sqlite|svg|tar|tfrecord|tgz|toml|tsv|web[mp]|xlsx?|xml|xz"
    r"|ya?ml|zip|zst)"
)


def check_suffix(path: Path, content: str, *suffixes: str) -> None:
    """Refuse a name that promises another format than the content has."""
    if (suffix := path.suffix.lower()) not in suffixes and _FORMATS.fullmatch(suffix):
        raise FusewireError(
            f"{str(path)!r} would hold {content}, not {suffix[1:].upper()}: end it with {' or '.join(suffixes)}"
        )


def check_destination(path: Path, *, overwrite: bool) -> None:
    """Refuse a path that cannot be written. Call it before the work begins, so that a mistake does not waste it."""
    if os.path.lexists(path) and not overwrite:
        raise FusewireError(f"{str(path)!r} exists: choose another name, or add --overwrite")
    if path.exists() and not path.is_file():
        raise FusewireError(f"cannot write {str(path)!r}, which is not an ordinary file: choose another name")
    if not path.parent.is_dir():
        raise FusewireError(f"there is no folder {str(path.parent)!r}: make it first")


@contextmanager
def create_file(
    path: Path, *, overwrite: bool, mode: int = OWNER_ONLY, keep_draft: Callable[[Path], bool] = lambda _: False
) -> Iterator[BinaryIO]:
    """Write a draft beside `path`, which gets that name once it is whole and on the disk.

    If that fails, the draft is deleted, unless `keep_draft` says that it is worth having.
    """
    _check_free(path, overwrite)
    path = path.resolve() if path.is_symlink() else path
    draft, file = _open_draft(path, mode)
    try:
        with file:
            yield file
            file.flush()
            os.fsync(file.fileno())  # some disks report that they are full only now
        _check_free(path, overwrite)
        draft.replace(path)
    except BaseException:
        if not keep_draft(draft):
            draft.unlink(missing_ok=True)
        raise


def create_files(contents: Mapping[Path, bytes], mode: int = ORDINARY) -> None:
    """Write all of these new files or, if one fails, none."""
    with ExitStack() as undo:
        for path, content in contents.items():
            with create_file(path, overwrite=False, mode=mode) as file:
                file.write(content)
            undo.callback(path.unlink)
        undo.pop_all()


def _check_free(path: Path, overwrite: bool) -> None:
    if os.path.lexists(path) and not overwrite:
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(path))


def _open_draft(path: Path, mode: int) -> tuple[Path, BinaryIO]:
    """A draft that is already there is another writer's, or all that a crash left, so this takes the next name."""
    numbers = itertools.count(1)
    while True:
        number = next(numbers)
        draft = path.with_name(path.name + f".{number}" * (number > 1) + DRAFT_SUFFIX)
        with suppress(FileExistsError):
            return draft, os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb")
