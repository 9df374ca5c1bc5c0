"""Tables for the terminal."""

from collections.abc import Iterable, Sequence


def print_table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Labels, then columns of figures. A cell may hold a user's text, so none is read as markup or control codes."""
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
