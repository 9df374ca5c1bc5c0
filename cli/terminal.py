"""The commands print through these helpers. A user's text is never taken for markup or control codes."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager


def say(text: str, *, aside: bool = False) -> None:
    from fusewire.protocol.errors import printable

    print(printable(text), file=sys.stderr if aside else sys.stdout, flush=True)


def saying_when_compiling() -> AbstractContextManager[None]:
    from fusewire.jit import announcing_compilation

    notice = "Compiling. This takes up to half a minute, and happens once."
    return announcing_compilation(lambda: print(notice, file=sys.stderr, flush=True))


def dashed(score: Sequence[int]) -> str:
    return "-".join(map(str, score))


def print_table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a column of labels, and then columns of figures."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    label, *figures = map(_printable, heads)
    columns = [Column(head, justify="right", overflow="fold") for head in figures]
    table = Table(Column(label, overflow="fold"), *columns, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*map(_printable, row))
    Console(markup=False, emoji=False, highlight=False).print(table)


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)
