"""The vocabulary in which a game declares its blocks, and its reduction to a schema."""

import inspect
import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from fractions import Fraction
from itertools import groupby
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

import msgspec

from fusewire.protocol.quantise import dequantise
from fusewire.protocol.schema import (
    ROW_LIMIT,
    WIRE_VERSION,
    Block,
    CommandBlock,
    Field,
    Kind,
    Layout,
    Reader,
    Schema,
    raw_range,
)

Marker = TypeVar("Marker")


@dataclass(frozen=True)
class Wire:
    """A declaration of how a field travels. Its Python type says the rest: flag, choice, number, and `| None`."""

    storage: str  # "u" or "i", then the bits: "u4", "i16"
    meaning: str
    _: KW_ONLY
    unit: str = ""
    step: str = "1"  # exact, so text: "0.01", "1/64"
    low: float | None = None  # in the field's unit; by default, whatever the storage holds
    high: float | None = None
    wraps: bool = False  # a compass angle: any finite number is taken modulo 360
    count: int = 1
    press: bool = False


@dataclass(frozen=True)
class Carried:
    """A declaration of how a block travels. Its Python type says the rest: a record, `| None`, or a list."""

    id: int
    audience: str
    _: KW_ONLY
    least: int = 0
    most: int = 1
    fleeting: bool = False


@dataclass(frozen=True)
class InBlock:
    """A marker that puts a command's field in an optional block: `Annotated[bool, Wire(...), THROWING]`."""

    id: int
    name: str
    meaning: str = ""


class Record(msgspec.Struct, gc=False):
    """The base of every block's record, and of commands."""


Tick = Annotated[int, Wire("u32", "Ticks since the match began.")]
Seat = Annotated[int | None, Wire("u8", "The seat whose view this is. None for a spectator.")]
LastCommand = Annotated[
    int | None, Wire("u32", "The tick named by the seat's newest command to have entered the game. None before any.")
]


class Header(Record):
    """The start of every snapshot, in every game."""

    wire_version: Annotated[int, Wire("u8", "The version of this header and of the block prefix.")]
    game_id: Annotated[int, Wire("u16", "Which game's blocks follow.")]
    layout_version: Annotated[int, Wire("u8", "The version of that game's blocks and command.")]
    tick: Tick
    seat: Seat
    last_command: LastCommand
    block_count: Annotated[int, Wire("u8", "How many blocks follow.")]


class View(msgspec.Struct):
    """The base of a game's decoded snapshots. Its blocks follow these fields, in rising id."""

    tick: Tick
    seat: Seat
    last_command: LastCommand


@dataclass(frozen=True)
class Classes:
    """The Python types that a schema's values decode to."""

    schema: Schema  # the one that they were made for, which may have blocks that an older one lacks
    views: Mapping[Reader, type[View]]
    records: Mapping[str, type[Record]]  # by block name, and "command"
    choices: Mapping[tuple[str, str], tuple[str, ...]]  # by block and field name


_classes: dict[Schema, Classes] = {}
_schemas: dict[type, Schema] = {}
_declared: dict[str, Schema] = {}  # by game


def declare(
    game: str,
    *,
    game_id: int,
    layout_version: int,
    snapshot: type[View],
    command: type[Record],
    overview: type[View] | None = None,
) -> Schema:
    """Reduce a game's classes to its schema. `snapshot` is a seat's view, `overview` a spectator's."""
    views: dict[Reader, type[View]] = {"seat": snapshot, "spectator": overview or View}
    blocks: dict[str, Block] = {}
    records = {"command": command}
    for reader, view in views.items():
        own = [(name, hint) for name, hint in _hints(view).items() if name not in View.__struct_fields__]
        for name, hint in own:
            block, records[name] = _block(name, hint, (*blocks[name].readers, reader) if name in blocks else (reader,))
            if name in blocks and msgspec.structs.replace(blocks[name], readers=block.readers) != block:
                raise ValueError(f"{name} is declared differently for seats and spectators")
            blocks[name] = block
        ids = [blocks[name].id for name, _ in own]
        if ids != sorted(ids):
            raise ValueError(f"{view.__name__} must list its blocks in rising id")
    own_record, command_blocks = _command(command)
    schema = Schema(
        wire_version=WIRE_VERSION,
        game=game,
        game_id=game_id,
        layout_version=layout_version,
        header=HEADER,
        blocks=tuple(sorted(blocks.values(), key=lambda block: block.id)),
        command=own_record,
        command_blocks=command_blocks,
    )
    choices = {
        (block, name): tuple(options)
        for block, record in records.items()
        for name, hint in _hints(record).items()
        if (options := _choice_type(hint))
    }
    _register(schema, Classes(schema, views, records, choices))
    _declared[game] = schema
    return schema


def classes_of(schema: Schema) -> Classes:
    """Get the game's own classes, if they hold all that the schema can, or else plain ones with the same fields."""
    if schema not in _classes:
        from fusewire.protocol.game import game_if_installed  # that module needs this one

        installed = game_if_installed(schema.game)
        own = installed.schema if installed else _declared.get(schema.game)
        if own and own in _classes and not own.why_cannot_read(schema):
            _classes[schema] = _classes[own]
        else:
            _register(schema, _plain_classes(schema))
    return _classes[schema]


def _plain_classes(schema: Schema) -> Classes:
    records = {block.name: _made(block.name, Record, [f.name for f in block.fields]) for block in schema.blocks}
    idle = [(field.name, Any, idle_value(field)) for field in schema.whole_command.fields]
    records["command"] = _made("command", Record, idle)
    readers: tuple[Reader, ...] = ("seat", "spectator")
    views = {reader: _made(reader, View, [b.name for b in schema.blocks_for(reader)]) for reader in readers}
    return Classes(schema, views, records, {})


def schema_of(value: object) -> Schema:
    """Find the schema that a snapshot or command belongs to."""
    for base in type(value).__mro__:
        if base in _schemas:
            return _schemas[base]
    raise TypeError(f"expected a snapshot or a command, not {type(value).__name__}")


def code(choice: StrEnum) -> int:
    """Return a choice's number on the wire, which is its place in the declaration."""
    return list(type(choice)).index(choice)


def _register(schema: Schema, classes: Classes) -> None:
    _classes[schema] = classes
    _schemas.update(dict.fromkeys({*classes.views.values(), classes.records["command"]} - {View}, schema))


def _made(name: str, base: type, fields: list[Any]) -> Any:
    return msgspec.defstruct(name.title().replace("_", ""), fields, bases=(base,))


def idle_value(field: Field) -> Any:
    value = dequantise(field, field.idle)
    return value if field.count == 1 else (value,) * field.count


def _hints(struct: type[msgspec.Struct]) -> dict[str, Any]:
    hints = get_type_hints(struct, include_extras=True)
    return {name: hints[name] for name in struct.__struct_fields__}


def _alternatives(hint: Any) -> tuple[Any, ...]:
    """List the types that one value may have, with `Annotated`, tuples and lists peeled off."""
    while get_origin(hint) in (Annotated, tuple, list):
        hint = get_args(hint)[0]
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def _choice_type(hint: Any) -> type[StrEnum] | None:
    return next(
        (option for option in _alternatives(hint) if inspect.isclass(option) and issubclass(option, StrEnum)), None
    )


def _annotated(name: str, hint: Any, marker: type[Marker]) -> tuple[Any, Marker]:
    if (found := _marker(hint, marker)) is None:
        raise ValueError(f"declare {name} as Annotated[its type, {marker.__name__}(...)]")
    return get_args(hint)[0], found


def _marker(hint: Any, marker: type[Marker]) -> Marker | None:
    extras = get_args(hint)[1:] if get_origin(hint) is Annotated else ()
    return next((extra for extra in reversed(extras) if isinstance(extra, marker)), None)


def _block(name: str, hint: Any, readers: tuple[Reader, ...]) -> tuple[Block, type[Record]]:
    declared, carried = _annotated(name, hint, Carried)
    record, *optional = _alternatives(declared)
    many = get_origin(declared) is list
    block = Block(
        **_layout(name, _hints(record), record.__doc__),
        id=carried.id,
        least=carried.least if many else int(not optional),
        most=carried.most,
        many=many,
        readers=readers,
        audience=carried.audience,
        fleeting=carried.fleeting,
    )
    return block, record


def _command(command: type[Record]) -> tuple[Layout, tuple[CommandBlock, ...]]:
    runs = [(where, dict(run)) for where, run in groupby(_hints(command).items(), lambda x: _marker(x[1], InBlock))]
    ids = [where.id if where else 0 for where, _ in runs]
    if ids[:1] != [0] or ids != sorted(set(ids)):
        raise ValueError(
            f"{command.__name__} must list its own fields first, then each block's together, in rising id from 1"
        )
    blocks = tuple(CommandBlock(**_layout(at.name, hints, at.meaning), id=at.id) for at, hints in runs if at)
    defaults = {field.name: field.default for field in msgspec.structs.fields(command)}
    for field in (field for block in blocks for field in block.fields):
        if defaults[field.name] != idle_value(field):
            raise ValueError(f"{field.name} must default to {idle_value(field)!r}, as it is when its block is left out")
    return Layout(**_layout("command", runs[0][1], command.__doc__)), blocks


def _layout(name: str, hints: Mapping[str, Any], description: str | None) -> dict[str, Any]:
    fields, offset = [], 0
    for field_name, hint in hints.items():
        field = _field(field_name, hint, offset)
        fields.append(field)
        offset += field.bits * field.count
    meaning = " ".join(inspect.cleandoc(description or "").split())
    return {"name": name, "size": -(-offset // 8), "fields": tuple(fields), "meaning": meaning}


def _field(name: str, hint: Any, offset: int) -> Field:
    declared, wire = _annotated(name, hint, Wire)
    options, choices = _alternatives(hint), _choice_type(hint)
    if not re.fullmatch(r"[ui][1-9][0-9]?", wire.storage):
        raise ValueError(f"{name}'s storage must be u or i and then its bits, such as u4 or i16")
    if not set(options) <= {int, float, bool, NoneType, choices} or (get_origin(declared) is tuple) != (wire.count > 1):
        raise ValueError(f"{name} must be an int, float, bool or StrEnum, or with a count above 1, a tuple of them")
    bits, signed, step = int(wire.storage[1:]), wire.storage[0] == "i", Fraction(wire.step)
    low, high = raw_range(bits, signed)
    absent = None
    if NoneType in options:
        absent, low, high = (low, low + 1, high) if signed else (high, low, high - 1)
    low = max(low, -ROW_LIMIT) if wire.low is None else round(wire.low / step)
    high = min(high, ROW_LIMIT) if wire.high is None else round(wire.high / step)
    kind: Kind = "number" if float in options else "integer"
    if wire.wraps:
        kind, high = "angle", round(360 / step) - 1
    elif bool in options:
        kind, high = "flag", 1
    elif choices:
        kind, high = "choice", high if int in options else len(choices) - 1
    return Field(
        name=name,
        kind=kind,
        offset=offset,
        bits=bits,
        signed=signed,
        low=low,
        high=high,
        absent=absent,
        count=wire.count,
        step=(step.numerator, step.denominator),
        unit=wire.unit,
        choices=tuple(choice.value for choice in choices or ()),
        press=wire.press,
        meaning=wire.meaning,
    )


HEADER = Layout(**_layout("header", _hints(Header), Header.__doc__))
