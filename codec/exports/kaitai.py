"""A Kaitai Struct description of a game's snapshots and command. Its parser refuses what our decoders do."""

import re
from typing import Any

import msgspec
import yaml

from fusewire.protocol import Block, Field, Schema
from fusewire.protocol.declare import HEADER
from fusewire.protocol.schema import WORD_BITS, Layout, raw_range

Ksy = dict[str, Any]
(_SEAT,) = (field for field in HEADER.fields if field.name == "seat")
_SPECTATING = f"_root.header.seat_raw == {_SEAT.absent}"
_GUIDE = """\
Each of `blocks` has an `id` and a `body` of `records`. An unknown block's body is plain bytes.
A field NAME_raw is the integer on the wire, and NAME is its value, which is missing where it is withheld.
Each entry of a repeated field holds its `value` in the same way.
To read a command, parse the type `command_record`. Each of its `command_blocks`, if any, has one record as `body`."""
_BLOCKS = "command_blocks"
_PREVIOUS = f"(_index == 0 ? 0 : {_BLOCKS}[_index - 1].id.as<s4>)"


def kaitai_struct(schema: Schema) -> str:
    fixed = {name: getattr(schema, name) for name in ("wire_version", "game_id", "layout_version")}
    header, command = _record(HEADER), _record(schema.command)
    for entry in header["seq"]:
        if entry["id"] in fixed:
            entry["valid"] = fixed[entry["id"]]
    types = {"header_record": header, "any_block": _any_block(schema), "command_record": command}
    if schema.command_blocks:
        command["seq"].append({"id": _BLOCKS, "type": f"any_command_block({_PREVIOUS})", "repeat": "eos"})
        types["any_command_block"] = _any_command_block(schema)
        types |= {f"{block.name}_record": _record(block) for block in schema.command_blocks}
    else:
        command["seq"].append(_check("nothing_follows", "_io.eof"))
    for block in schema.blocks:
        types |= {f"{block.name}_body": _body(block), f"{block.name}_record": _record(block)}
    document = {
        "meta": {
            "id": f"{schema.game}_snapshot",
            "title": f"A Fusewire {schema.game} snapshot, layout version {schema.layout_version}",
            "ks-version": "0.11",
            "endian": "le",
            "bit-endian": "le",
        },
        "doc": _GUIDE,
        "seq": _snapshot(schema),
        "types": types,
    }
    return yaml.safe_dump(document, sort_keys=False, width=120)


def _check(name: str, holds: str) -> Ksy:
    """Kaitai has no assertions, so this is a field of no bytes that is valid only if the condition holds."""
    return {"id": name, "size": 0, "valid": {"expr": holds}}


def _snapshot(schema: Schema) -> list[Ksy]:
    seat, spectator = (sum(b.least > 0 for b in schema.blocks_for(reader)) for reader in ("seat", "spectator"))
    before = [f"(_index == 0 ? 0 : blocks[_index - 1].{name}.as<s4>)" for name in ("id", "required_so_far")]
    return [
        {"id": "header", "type": "header_record"},
        {
            "id": "blocks",
            "type": f"any_block({', '.join(before)})",
            "repeat": "expr",
            "repeat-expr": "header.block_count",
        },
        _check("nothing_follows", "_io.eof"),
        _check(
            "nothing_is_missing",
            f"(header.block_count == 0 ? 0 : blocks.last.required_so_far) == ({_SPECTATING} ? {spectator} : {seat})",
        ),
    ]


def _any_block(schema: Schema) -> Ksy:
    required = " or ".join(f"id == {block.id}" for block in schema.blocks if block.least) or "false"
    body: Ksy = {"id": "body", "size": "len_body"}
    if schema.blocks:
        body["type"] = {"switch-on": "id", "cases": {block.id: f"{block.name}_body" for block in schema.blocks}}
    return {
        "params": [{"id": "previous_id", "type": "s4"}, {"id": "required_before", "type": "s4"}],
        "seq": [
            {"id": "id", "type": "u1", "valid": {"expr": "_ > previous_id"}},
            {"id": "len_body", "type": "u1", "valid": {"min": 1}},
            body,
        ],
        "instances": {"required_so_far": {"value": f"required_before + (({required}) ? 1 : 0)"}},
    }


def _any_command_block(schema: Schema) -> Ksy:
    blocks = schema.command_blocks
    known = " or ".join(f"(id == {block.id} and _ == {block.size})" for block in blocks)
    cases = {block.id: f"{block.name}_record" for block in blocks}
    return {
        "params": [{"id": "previous_id", "type": "s4"}],
        "seq": [
            {"id": "id", "type": "u1", "valid": {"expr": "_ > previous_id"}},
            {"id": "len_body", "type": "u1", "valid": {"expr": known}},
            {"id": "body", "size": "len_body", "type": {"switch-on": "id", "cases": cases}},
        ],
    }


def _body(block: Block) -> Ksy:
    size = block.size
    checks = [
        _check(
            "length_is_legal",
            f"_io.size % {size} == 0 and _io.size >= {block.least * size} and _io.size <= {block.most * size}",
        )
    ]
    if len(block.readers) == 1:
        checks.append(_check("reader_gets_it", f"not ({_SPECTATING})" if "seat" in block.readers else _SPECTATING))
    records = {"id": "records", "type": f"{block.name}_record", "repeat": "eos"}
    return {"doc": f"Who gets it: {block.audience}", "seq": [*checks, records]}


def _record(layout: Layout) -> Ksy:
    return {"doc": layout.meaning, **_fields(layout.fields)}


def _fields(fields: tuple[Field, ...]) -> Ksy:
    parts: Ksy = {"seq": [], "instances": {}, "enums": {}, "types": {}}
    for field in fields:
        doc = f"{field.meaning} Unit: {field.unit}." if field.unit else field.meaning
        if field.count > 1:
            entry = f"{field.name}_entry"
            parts["types"][entry] = _fields((msgspec.structs.replace(field, name="value", count=1),))
            parts["seq"].append({"id": field.name, "type": entry, "repeat": "expr", "repeat-expr": field.count})
            continue
        raw = f"{field.name}_raw"
        value = _value(field, raw)
        if value == {"value": raw}:
            parts["seq"].append({"id": field.name, **_storage(field), "doc": doc})
            continue
        parts["seq"].append({"id": raw, **_storage(field)})
        parts["instances"][field.name] = {**value, "doc": doc}
        if field.choices:
            parts["enums"][value["enum"]] = {code: _identifier(name) for code, name in enumerate(field.choices)}
    return {key: part for key, part in parts.items() if part}


def _identifier(choice: str) -> str:
    return re.sub(r"^(?![a-z])", "is_", choice.lower().replace("-", "_"))


def _integer(field: Field, name: str) -> str:
    """Kaitai reads a single bit as a boolean."""
    return f"{name}.to_i" if field.bits == 1 else name


def _storage(field: Field) -> Ksy:
    whole = field.bits in WORD_BITS and field.offset % 8 == 0
    storage: Ksy = {"type": f"{'s' if field.signed else 'u'}{field.bits // 8}" if whole else f"b{field.bits}"}
    floor, ceiling = raw_range(field.bits, field.signed)
    if field.high - field.low + (field.absent is not None) < ceiling - floor:
        raw = _integer(field, "_")
        legal = f"{raw} >= {field.low} and {raw} <= {field.high}"
        storage["valid"] = {"expr": legal if field.absent is None else f"({legal}) or {raw} == {field.absent}"}
    return storage


def _value(field: Field, name: str) -> Ksy:
    raw = _integer(field, name)
    value: Ksy = {"value": raw}
    if field.kind == "flag":
        value["value"] = name if field.bits == 1 else f"{raw} == 1"
    elif field.kind == "choice":
        value["enum"] = f"{field.name}_choice"
    elif field.kind != "integer":
        value["value"] = f"{raw} * {field.step[0]}.0 / {field.step[1]}.0"
    return value if field.absent is None else {**value, "if": f"{raw} != {field.absent}"}
