"""The `fusewire ladder` commands share these options and helpers."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO, ParamSpec

from typer import Option

if TYPE_CHECKING:
    from fusewire.ladder.repository import Ladder

Arguments = ParamSpec("Arguments")
HERE = Path()
Root = Annotated[Path, Option(help="The ladder's folder or, for a client, its own.", show_default="this folder")]
GameTypes = Annotated[list[str] | None, Option("--game", help="A game type. Repeat it for more. By default, all.")]
Replays = Annotated[
    str | None, Option(help="A folder or https:// address. By default, replays/ and then the ladder's replays_url.")
]


def ladder_at(root: Path) -> "Ladder":
    from fusewire.ladder.repository import Ladder

    return Ladder(root)


def naming_files(command: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """Wrap a command, so that a full disk or an unreadable file gets a one-line error like any other failure."""

    @functools.wraps(command)
    def guarded(*arguments: Arguments.args, **named: Arguments.kwargs) -> None:
        from fusewire.protocol import FusewireError

        try:
            command(*arguments, **named)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise FusewireError(f"cannot use {str(error.filename or 'the disk')!r}: {error.strerror}") from None

    return guarded


@contextmanager
def new_file(path: Path, overwrite: bool, content: str, suffix: str) -> Iterator[BinaryIO]:
    from fusewire.files.output import check_destination, check_suffix
    from fusewire.ladder.storage.disk import remove_drafts, writing_safely

    check_suffix(path, content, suffix)
    check_destination(path, overwrite=overwrite)
    remove_drafts(path)
    with writing_safely(path, 0o600) as file:
        yield file
