"""Writes a schema's decoder as straight-line Python, which runs several times faster than a loop over fields.

Only integers and names that the schema has checked go into the source.
"""

import struct
from collections.abc import Callable
from operator import itemgetter
from typing import Any

from fusewire.protocol import Block, Field, Schema
from fusewire.protocol.declare import HEADER, classes_of
from fusewire.protocol.quantise import dequantise, is_legal
from fusewire.protocol.schema import PREFIX_BYTES, Layout, Reader, raw_range

Decoder = Callable[[bytes], Any]
REFUSALS = (LookupError, struct.error)  # how a generated decoder says that bytes are bad
_LETTERS = {8: "B", 16: "H", 32: "I"}


def _refuse() -> None:
    raise LookupError


def generate_decoders(schema: Schema) -> tuple[Decoder, Decoder]:
    """The decoders of snapshots and of commands."""
    writer = _Writer(schema)
    source = [*writer.view("seat"), *writer.view("spectator"), *writer.snapshot(), *writer.command()]
    exec(compile("\n".join(source), f"<{schema.game} decoder>", "exec"), writer.names)
    return writer.names["snapshot"], writer.names["command"]


def _indent(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


class _Writer:
    def __init__(self, schema: Schema) -> None:
        self.schema, self.classes = schema, classes_of(schema)
        self.names: dict[str, Any] = {"refuse": _refuse, "pick": itemgetter}
        self.tables: dict[object, str] = {}

    def snapshot(self) -> list[str]:
        shape, words, values = self.record(HEADER)
        named = dict(zip((field.name for field in HEADER.fields), values, strict=True))
        schema = self.schema
        fixed = {
            "wire_version": schema.wire_version,
            "game_id": schema.game_id,
            "layout_version": schema.layout_version,
        }
        body = [
            f"{words} = {shape}.unpack_from(data)",
            f"if {' or '.join(f'{named[name]} != {value}' for name, value in fixed.items())}: refuse()",
            f"seat = {named['seat']}",
            "read = spectator_view if seat is None else seat_view",
            f"return read(data, {named['tick']}, seat, {named['last_command']}, {named['block_count']})",
        ]
        return ["def snapshot(data):", *_indent(body)]

    def command(self) -> list[str]:
        layout = self.schema.command
        shape, words, values = self.record(layout)
        body = [f"{words} = {shape}.unpack(data)", f"return {self.made(layout, values)}"]
        return ["def command(data):", *_indent(body)]

    def made(self, layout: Layout, values: list[str]) -> str:
        """A call that makes the record: by position, which is quicker, unless its class wants keywords."""
        record = self.classes.records[layout.name]
        if record.__match_args__ != record.__struct_fields__:
            values = [f"{field.name}={value}" for field, value in zip(layout.fields, values, strict=True)]
        return f"{self.bind(record)}({', '.join(values)})"

    def view(self, reader: Reader) -> list[str]:
        """Known blocks come in a known order, so each is one `if`, with unknown ones skipped between."""
        known = self.bind(frozenset(block.id for block in self.schema.blocks))
        skip = [
            f"if found <= previous or found in {known} or not data[at + 1]: refuse()",
            "previous = found",
            f"at += {PREFIX_BYTES} + data[at + 1]",
            "left -= 1",
            "found = data[at] if left else 256",
        ]
        body = [f"at = {HEADER.size}", "previous = 0", "found = data[at] if left else 256"]
        blocks = self.schema.blocks_for(reader)
        for block in blocks:
            otherwise = "refuse()" if block.least else f"block{block.id} = {'[]' if block.many else 'None'}"
            body += [f"while found < {block.id}:", *_indent(skip)]
            body += [f"if found == {block.id}:", *_indent(self.block(block)), "else:", *_indent([otherwise])]
        body += ["while left:", *_indent(skip), "if at != len(data): refuse()"]
        arguments = "".join(f", block{block.id}" for block in blocks)
        body.append(f"return {self.bind(self.classes.views[reader])}(tick, seat, last_command{arguments})")
        return [f"def {reader}_view(data, tick, seat, last_command, left):", *_indent(body)]

    def block(self, block: Block) -> list[str]:
        shape, words, values = self.record(block)
        made = self.made(block, values)
        if block.many:
            lengths = self.bind(frozenset(count * block.size for count in range(max(block.least, 1), block.most + 1)))
            lines = [
                f"if data[at + 1] not in {lengths}: refuse()",
                f"start = at + {PREFIX_BYTES}",
                "at = start + data[at + 1]",
                f"block{block.id} = records = []",
                f"for {words} in {shape}.iter_unpack(data[start:at]): records.append({made})",
            ]
        else:
            lines = [
                f"if data[at + 1] != {block.size}: refuse()",
                f"{words} = {shape}.unpack_from(data, at + {PREFIX_BYTES})",
                f"at += {PREFIX_BYTES + block.size}",
                f"block{block.id} = {made}",
            ]
        return [*lines, f"previous = {block.id}", "left -= 1", "found = data[at] if left else 256"]

    def record(self, layout: Layout) -> tuple[str, str, list[str]]:
        """The name of a record's Struct, the variables that it unpacks to, and each field's expression."""
        letters, words, values = "<", list[str](), list[str]()
        for word in layout.words():
            first, name = word[0], f"w{len(words)}"
            letter = _LETTERS[sum(field.bits for field in word)]
            letter = letter.lower() if first.signed else letter
            if first.count == 1:
                letters += letter
                words.append(name)
                values += [self.value(layout, field, _extract(name, field, word)) for field in word]
            elif letter == "B":
                letters += f"{first.count}s"
                words.append(name)
                values.append(f"pick(*{name})({self.table(layout, first)})")
            else:
                letters += letter * first.count
                each = [f"{name}_{index}" for index in range(first.count)]
                words += each
                values.append(f"({', '.join(self.value(layout, first, raw) for raw in each)})")
        return self.bind(struct.Struct(letters)), f"{', '.join(words)},", values

    def value(self, layout: Layout, field: Field, raw: str) -> str:
        floor, ceiling = raw_range(field.bits, field.signed)
        if field.kind == "integer" and (field.low, field.high) == (floor, ceiling):
            return raw
        if field.bits <= 8:
            return f"{self.table(layout, field)}[{raw}]"
        numerator, denominator = field.step
        scaled = f"{raw} / {denominator}.0" if numerator == 1 else f"{raw} * {numerator} / {denominator}"
        value = {"integer": raw, "flag": f"{raw} == 1"}.get(field.kind, scaled)
        checks = [f"{raw} >= {field.low}"] * (field.low > floor) + [f"{raw} <= {field.high}"] * (field.high < ceiling)
        if not checks:
            return value
        otherwise = "refuse()" if field.absent is None else f"None if {raw} == {field.absent} else refuse()"
        return f"({value} if {' and '.join(checks)} else {otherwise})"

    def table(self, layout: Layout, field: Field) -> str:
        """Every legal value of a small field, by raw integer. Looking up any other is a refusal."""
        choices = self.classes.choices.get((layout.name, field.name), ())
        key = (field.kind, field.signed, field.low, field.high, field.absent, field.step, field.choices, id(choices))
        if key not in self.tables:
            floor, ceiling = raw_range(field.bits, field.signed)
            legal = {raw: dequantise(field, raw, choices) for raw in range(floor, ceiling + 1) if is_legal(field, raw)}
            from_zero = list(legal) == list(range(len(legal))) and not field.signed
            self.tables[key] = self.bind(tuple(legal.values()) if from_zero else legal)
        return self.tables[key]

    def bind(self, value: object) -> str:
        name = f"g{len(self.names)}"
        self.names[name] = value
        return name


def _extract(name: str, field: Field, word: tuple[Field, ...]) -> str:
    if len(word) == 1:
        return name
    shift = field.offset - word[0].offset
    shifted = f"{name} >> {shift}" if shift else name
    return f"({shifted})" if field is word[-1] else f"({shifted} & {(1 << field.bits) - 1})"
