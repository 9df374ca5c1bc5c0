"""`fusewire inspect`"""

import os
import reprlib
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fusewire.cli import options

_MAX_BYTES = 16 * 1024 * 1024


def inspect(
    source: Annotated[str, Argument(help="A file of bytes or of hex, hex itself, or - for standard input.")],
    command: Annotated[bool, Option("--command", help="The bytes are a command, and not a snapshot.")] = False,
    game: Annotated[
        str | None, Option(help="By default, the game that the snapshot names; for a command, defusal.")
    ] = None,
    schema_file: Annotated[
        str | None, Option("--schema", metavar="FILE", help="The schema of a game that is not installed, as JSON.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Show a snapshot or a command byte by byte, and point at the first bad byte."""
    import json

    from fusewire.codec import decode, decode_command, to_json
    from fusewire.codec.command_blocks import framing_for
    from fusewire.codec.dump import dump_command, dump_snapshot
    from fusewire.protocol import FusewireError, Schema
    from fusewire.protocol.game import find_game

    if schema_file and game:
        raise FusewireError("--schema and --game both say which layout to use: give one")
    schema = find_game(game or "defusal").schema if game or command else None
    if schema_file:
        content = _read(schema_file)
        schema = Schema.from_json(content.decode(json.detect_encoding(content), "replace"))
    if command and schema:
        data = _bytes_of(source, framing_for(schema).expand)
        lines = iter([to_json(decode_command(data, schema))]) if as_json else dump_command(data, schema)
    else:
        data = _bytes_of(source, None)
        lines = iter([to_json(decode(data, schema))]) if as_json else dump_snapshot(data, schema)
    for line in lines:
        print(line, flush=True)


def _bytes_of(source: str, as_command: Callable[[bytes], object] | None) -> bytes:
    from fusewire.codec.dump import from_file, from_hex
    from fusewire.protocol import FusewireError

    # Unlike Path.exists, this takes hex that is too long to be a file's name.
    content = _read(source) if source == "-" or os.path.exists(source) else None  # noqa: PTH110
    try:
        if content is None:
            return from_hex(source)
        # A command's bytes can look like text, but its hex is not framed as a command is.
        with suppress(LookupError):
            if as_command and as_command(content):
                return content
        return from_file(content)
    except FusewireError as error:
        what = "is no file, and is not hex" if content is None else "holds text that is not hex"
        raise FusewireError(f"{reprlib.repr(source)} {what}: {error}") from None


def _read(source: str) -> bytes:
    from fusewire.protocol import FusewireError

    try:
        with sys.stdin.buffer if source == "-" else Path(source).open("rb") as stream:
            content = stream.read(_MAX_BYTES + 1)
    except OSError as error:
        raise FusewireError(f"cannot read {source!r}: {error.strerror}") from None
    if len(content) > _MAX_BYTES:
        raise FusewireError(f"{source!r} is over {_MAX_BYTES >> 20} MiB: give one snapshot, command or schema")
    return content
