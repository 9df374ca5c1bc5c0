"""`fusewire schema`"""

from enum import StrEnum
from typing import Annotated

from typer import Option


class Format(StrEnum):
    LAYOUT = "layout"
    JSON_SCHEMA = "json-schema"
    KAITAI = "kaitai"


_FORMAT_HELP = "The wire layout as JSON, a JSON Schema of the decoded form, or a Kaitai Struct file."


def schema(
    form: Annotated[Format, Option("--format", case_sensitive=False, help=_FORMAT_HELP)] = Format.LAYOUT,
    game: Annotated[str, Option(help="The game to describe.")] = "defusal",
) -> None:
    """Print a game's wire layout, for tools in other languages."""
    import json

    from fusewire.codec.exports.json_schema import json_schema
    from fusewire.codec.exports.kaitai import kaitai_struct
    from fusewire.protocol.game import find_game

    layout = find_game(game).schema
    if form is Format.KAITAI:
        print(kaitai_struct(layout), end="")
    else:
        print(json.dumps(json.loads(layout.to_json()) if form is Format.LAYOUT else json_schema(layout), indent=2))
