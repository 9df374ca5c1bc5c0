"""The TOML of a map file: its keys, their types and their limits."""

import reprlib
import tomllib
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from fusewire.games.defusal.maps.model import MapError

WALL_MARK = "#"
MAX_BYTES = 2_000_000  # the largest grid fits, even in four-byte characters
MAX_HEIGHT = 100  # metres, up or down
MAX_NAME = 64
TOO_LARGE = f"it is over {MAX_BYTES:,} bytes, more than any map needs. Check that this is the right file."

Zone = Literal["attack_spawn", "defend_spawn", "site_a", "site_b"]
ZONES: tuple[Zone, ...] = get_args(Zone)

_SPELLING_MARKS = dict.fromkeys((0xA0, 0x200C, 0x200D))  # "unprintable", yet part of ordinary words and emoji
_REMEDIES = {
    "name": f'Give 1 to {MAX_NAME} printable characters in quotes, as in name = "closet".',
    "cell": "Write cell = 0.5 or cell = 1.0, the metres that one character covers.",
    "grid": 'Draw the rows between grid = """ and """, above [legend].',
    "legend": 'End the file with a [legend] table, with lines such as "." = { height = 0.0 }.',
    "height": f"Give a number of metres from -{MAX_HEIGHT} to {MAX_HEIGHT} without quotes, as in height = 1.4.",
    "zone": f"Use one of {', '.join(ZONES)} in quotes, or leave the zone out.",
}


def _fold_case(zone: object) -> object:
    return zone.strip().lower() if isinstance(zone, str) else zone


def _printable(name: str) -> str:
    if not name.translate(_SPELLING_MARKS).isprintable():
        raise ValueError("not printable")
    return name


def _cell_size(metres: float) -> float:
    if metres not in (0.5, 1.0):
        raise ValueError("not a cell size")
    return metres


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class Tile(_Table):
    """What one character of the grid stands for."""

    height: Annotated[float, Field(ge=-MAX_HEIGHT, le=MAX_HEIGHT, allow_inf_nan=False)]
    zone: Annotated[Zone | None, BeforeValidator(_fold_case)] = None


class Document(_Table):
    name: Annotated[str, Field(min_length=1, max_length=MAX_NAME), AfterValidator(_printable)]
    cell: Annotated[float, AfterValidator(_cell_size)]
    grid: str
    legend: dict[str, Tile]


def parse_document(text: str) -> Document:
    if len(text) > MAX_BYTES:
        raise MapError(TOO_LARGE)
    try:
        document = Document.model_validate(_parse_toml(text))
    except ValidationError as error:
        raise MapError(_explain(error)) from None
    for mark in document.legend:
        if mark == WALL_MARK:
            raise MapError(f"legend key {mark!r} is always a wall. Remove it from [legend].")
        if len(mark) != 1 or mark.isspace() or not mark.isprintable():
            raise MapError(f"legend key {reprlib.repr(mark)} is not one visible character. Use one, such as '.'.")
    return document


def _parse_toml(text: str) -> dict[str, object]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        lines = text.split("\n")
        problem = str(error).replace("(at end of document)", f"(at line {len(lines)}, column {len(lines[-1]) + 1})")
        raise MapError(f"not valid TOML: {problem}. Correct it there; text and legend keys go in quotes.") from None
    except (RecursionError, ValueError):  # how tomllib meets endless nesting and endless integers
        raise MapError("a value is too long or too deeply nested. Check that this is the right file.") from None


def _explain(error: ValidationError) -> str:
    # A misspelt key is also a missing one, and the misspelling is the better clue.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    path = [str(part) for part in fault["loc"]]
    key, value = path[-1], reprlib.repr(fault["input"])
    in_legend = len(path) > 1
    place = f"legend key {reprlib.repr(path[1])}: " if in_legend else ""
    if fault["type"] == "extra_forbidden":
        known = ", ".join(Tile.model_fields if in_legend else Document.model_fields)
        return f"{place}unknown key {reprlib.repr(key)}. Correct or remove it; the keys are {known}."
    if len(path) == 2:
        return f"{place}{value} is not a table. Write it as {{ height = 0.0 }}."
    if fault["type"] == "missing":
        return f"{place}{key} is missing. {_REMEDIES[key]}"
    return f"{place}{key} cannot be {value}. {_REMEDIES[key]}"
