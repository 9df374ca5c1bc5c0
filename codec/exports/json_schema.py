"""A JSON Schema of a game's decoded snapshots and commands."""

from typing import Any

from fusewire.protocol import Block, Field, Schema, View
from fusewire.protocol.declare import HEADER
from fusewire.protocol.quantise import dequantise
from fusewire.protocol.schema import Layout, Reader

Json = dict[str, Any]
_NULL = {"type": "null"}


def json_schema(schema: Schema) -> Json:
    # A command that is sent may leave fields out.
    command = {key: value for key, value in _record(schema.whole_command).items() if key != "required"}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"A {schema.game} snapshot, layout version {schema.layout_version}",
        "oneOf": [_snapshot(schema, "seat"), _snapshot(schema, "spectator")],
        "$defs": {**{block.name: _record(block) for block in schema.blocks}, "command": command},
    }


def _object(description: str, properties: Json) -> Json:
    return {
        "description": description,
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _snapshot(schema: Schema, reader: Reader) -> Json:
    header = {field.name: field for field in HEADER.fields}
    properties = {name: _field(header[name]) for name in View.__struct_fields__}
    properties["seat"] = _value(header["seat"]) if reader == "seat" else dict(_NULL)
    return _object(f"What a {reader} gets.", properties | {b.name: _block(b) for b in schema.blocks_for(reader)})


def _block(block: Block) -> Json:
    record = {"$ref": f"#/$defs/{block.name}"}
    if block.many:
        return _array(record, block.least, block.most)
    return record if block.least else {"anyOf": [record, _NULL]}


def _array(items: Json, least: int, most: int) -> Json:
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


def _record(layout: Layout) -> Json:
    return _object(layout.meaning, {field.name: _field(field) for field in layout.fields})


def _field(field: Field) -> Json:
    one = _value(field) if field.absent is None else {"anyOf": [_value(field), _NULL]}
    description = f"{field.meaning} Unit: {field.unit}." if field.unit else field.meaning
    return {"description": description, **(one if field.count == 1 else _array(one, field.count, field.count))}


def _value(field: Field) -> Json:
    if field.kind == "flag":
        return {"type": "boolean"}
    if field.kind == "choice":
        named, unnamed = {"enum": list(field.choices)}, len(field.choices)
        beyond = {"type": "integer", "minimum": unnamed, "maximum": field.high}
        return {"anyOf": [named, beyond]} if unnamed <= field.high else named
    # No multipleOf: validators test it in binary floating point, where 0.07 is no multiple of 0.01.
    kind = "integer" if field.kind == "integer" else "number"
    return {"type": kind, "minimum": dequantise(field, field.low), "maximum": dequantise(field, field.high)}
