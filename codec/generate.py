"""Writes a schema's decoder as straight-line Python, which runs several times faster than a loop over fields.

Only integers and names that the schema has checked go into the source.
"""

import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from fusewire.codec.command_blocks import framing_for
from fusewire.protocol import Block, Field, Schema
from fusewire.protocol.declare import HEADER, classes_of
from fusewire.protocol.quantise import dequantise, is_legal
from fusewire.protocol.schema import PREFIX_BYTES, Layout, Reader, raw_range

Decoder = Callable[[bytes], Any]
REFUSALS = (LookupError, struct.error)  # how a generated decoder says that bytes are bad
_LETTERS = {8: "B", 16: "H", 32: "I"}
_NEXT_ID = "found = data[at] if left else 256"


def _refuse() -> None:
    raise LookupError


def generate_decoders(schema: Schema) -> tuple[Decoder, Decoder]:
    """The decoders of snapshots and of commands."""
    writer = _Writer(schema)
    source = [*writer.snapshot(), *writer.command()]
    exec(compile("\n".join(source), f"<{schema.game} decoder>", "exec"), writer.names)
    return writer.names["snapshot"], writer.names["command"]


def _indent(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


@dataclass
class _Unpacking:
    """One call of `struct`: its format, the variables that it fills, and the lines that must follow it."""

    letters: str = "<"
    words: list[str] = field(default_factory=list)
    then: list[str] = field(default_factory=list)

    def take(self, letters: str) -> str:
        self.letters += letters
        self.words.append(f"w{len(self.words)}")
        return self.words[-1]


class _Writer:
    def __init__(self, schema: Schema) -> None:
        self.schema, self.classes = schema, classes_of(schema)
        self.names: dict[str, Any] = {"refuse": _refuse, "pick": itemgetter}
        self.tables: dict[object, str] = {}

    def snapshot(self) -> list[str]:
        schema, header = self.schema, _Unpacking()
        named = dict(zip((each.name for each in HEADER.fields), self.values(HEADER, header), strict=True))
        fixed = {name: getattr(schema, name) for name in ("wire_version", "game_id", "layout_version")}
        body = [
            *self.unpack(header, "unpack_from", "data"),
            f"if {' or '.join(f'{named[name]} != {value}' for name, value in fixed.items())}: refuse()",
            *(f"{name} = {named[name]}" for name in ("tick", "seat", "last_command")),
            f"left = {named['block_count']}",
            f"at = {HEADER.size}",
            "previous = 0",
            _NEXT_ID,
            "if seat is None:",
            *_indent(self.view("spectator")),
            *self.view("seat"),
        ]
        return ["def snapshot(data):", *_indent(body)]

    def command(self) -> list[str]:
        """The fields of a block that is left out keep their defaults, which are idle."""
        schema, body = self.schema, self.returned(self.schema.command)
        if schema.command_blocks:
            whole = [f"data = {self.bind(framing_for(schema).expand)}(data)", *self.returned(schema.whole_command)]
            body = [f"if len(data) > {schema.command.size}:", *_indent(whole), *body]
        return ["def command(data):", *_indent(body)]

    def returned(self, layout: Layout) -> list[str]:
        unpacking = _Unpacking()
        made = self.record(layout, unpacking)
        return [*self.unpack(unpacking, "unpack", "data"), f"return {made}"]

    def view(self, reader: Reader) -> list[str]:
        """Known blocks come in a known order, so each is one `if`, with unknown ones skipped between."""
        known = self.bind(frozenset(block.id for block in self.schema.blocks))
        skip = [
            f"if found <= previous or found in {known} or not data[at + 1]: refuse()",
            "previous = found",
            f"at += {PREFIX_BYTES} + data[at + 1]",
            "left -= 1",
            _NEXT_ID,
        ]
        body, blocks = [], self.schema.blocks_for(reader)
        for run in _runs(blocks):
            first, moved_on = run[0], [f"previous = {run[-1].id}", f"left -= {len(run)}", _NEXT_ID]
            body += [f"while found < {first.id}:", *_indent(skip)]
            if _is_fixed(first):
                body += [*self.fixed(run), *moved_on]
            else:
                otherwise = "refuse()" if first.least else f"block{first.id} = {_empty(first)}"
                present = self.listed(first) if first.many else self.fixed(run)
                body += [f"if found == {first.id}:", *_indent([*present, *moved_on]), f"else: {otherwise}"]
        body += ["while left:", *_indent(skip), "if at != len(data): refuse()"]
        held = self.classes.schema.blocks_for(reader)  # the class may have blocks that are newer than the schema
        read = {block.id: f"block{block.id}" for block in blocks}
        arguments = "".join(f", {read.get(block.id, _empty(block))}" for block in held)
        return [*body, f"return {self.bind(self.classes.views[reader])}(tick, seat, last_command{arguments})"]

    def fixed(self, run: Sequence[Block]) -> list[str]:
        """Full blocks with nothing between them, read in one call, prefixes and all."""
        unpacking, wrong, made = _Unpacking(), [], []
        for block in run:
            wrong.append(f"{unpacking.take('H')} != {block.id | block.size * block.most << 8}")
            records = ", ".join(self.record(block, unpacking) for _ in range(block.most))
            made.append(f"block{block.id} = [{records}]" if block.many else f"block{block.id} = {records}")
        return [
            *self.unpack(unpacking, "unpack_from", "data, at"),
            f"if {' or '.join(wrong)}: refuse()",
            *made,
            f"at += {struct.calcsize(unpacking.letters)}",
        ]

    def listed(self, block: Block) -> list[str]:
        unpacking, counts = _Unpacking(), range(max(block.least, 1), block.most + 1)
        made = self.record(block, unpacking)
        each = [*self.unpack(unpacking, "unpack_from", "data, at"), f"records.append({made})", f"at += {block.size}"]
        whole_sizes = self.bind({count * block.size: PREFIX_BYTES + count * block.size for count in counts})
        return [
            f"end = at + {whole_sizes}[data[at + 1]]",
            f"at += {PREFIX_BYTES}",
            f"block{block.id} = records = []",
            "while at < end:",
            *_indent(each),
        ]

    def unpack(self, unpacking: _Unpacking, method: str, arguments: str) -> list[str]:
        call = self.bind(getattr(struct.Struct(unpacking.letters), method))
        return [f"{', '.join(unpacking.words)}, = {call}({arguments})", *unpacking.then]

    def record(self, layout: Layout, unpacking: _Unpacking) -> str:
        """A call that makes the record: by position, which is quicker, unless its class wants keywords."""
        record, values = self.classes.records[layout.name], self.values(layout, unpacking)
        if record.__match_args__ != tuple(each.name for each in layout.fields):
            values = [f"{each.name}={value}" for each, value in zip(layout.fields, values, strict=True)]
        return f"{self.bind(record)}({', '.join(values)})"

    def values(self, layout: Layout, unpacking: _Unpacking) -> list[str]:
        """Each field's expression."""
        values = []
        for word in layout.words():
            first, letter = word[0], _LETTERS[sum(each.bits for each in word)]
            if letter == "B" and len(word) > 1:
                byte = unpacking.take(letter)
                parts = [f"{byte}_{index}" for index in range(len(word))]
                unpacking.then.append(f"{', '.join(parts)} = {self.shared_table(layout, word)}[{byte}]")
                values += parts
            elif letter == "B" and first.count > 1:
                values.append(f"pick(*{unpacking.take(f'{first.count}s')})({self.table(layout, first)})")
            else:
                letter = letter.lower() if first.signed and letter != "B" else letter
                raws = [unpacking.take(letter) for _ in range(first.count)]
                each = [self.value(layout, own, _extract(raw, own, word)) for raw in raws for own in word]
                values += each if first.count == 1 else [f"({', '.join(each)})"]
        return values

    def value(self, layout: Layout, field: Field, raw: str) -> str:
        floor, ceiling = raw_range(field.bits, field.signed)
        whole = field.kind == "integer" and (field.low, field.high) == (floor, ceiling)
        if field.bits <= 8:
            return raw if whole and not field.signed else f"{self.table(layout, field)}[{raw}]"
        numerator, denominator = field.step
        scaled = f"{raw} / {denominator}" if numerator == 1 else f"{raw} * {numerator} / {denominator}"
        value = {"integer": raw, "flag": f"{raw} == 1"}.get(field.kind, scaled)
        checks = [f"{raw} >= {field.low}"] * (field.low > floor) + [f"{raw} <= {field.high}"] * (field.high < ceiling)
        if not checks:
            return value
        otherwise = "refuse()" if field.absent is None else f"None if {raw} == {field.absent} else refuse()"
        return f"({value} if {' and '.join(checks)} else {otherwise})"

    def table(self, layout: Layout, field: Field) -> str:
        """Every legal value of a small field, by its bits. Looking up any other is a refusal."""
        choices = self.classes.choices.get((layout.name, field.name), ())
        key = (field.kind, field.signed, field.low, field.high, field.absent, field.step, field.choices, id(choices))
        if key not in self.tables:
            floor, ceiling = raw_range(field.bits, field.signed)
            legal = [raw for raw in range(floor, ceiling + 1) if is_legal(field, raw)]
            self.tables[key] = self.bind(_lookup({raw % 256: dequantise(field, raw, choices) for raw in legal}))
        return self.tables[key]

    def shared_table(self, layout: Layout, word: tuple[Field, ...]) -> str:
        """The same for all the fields that share a byte."""
        if (layout.name, word) not in self.tables:
            tables, legal = [self.names[self.table(layout, each)] for each in word], {}
            for byte in range(256):
                raws = [byte >> each.offset % 8 & (1 << each.bits) - 1 for each in word]
                if all(map(is_legal, word, raws)):
                    legal[byte] = tuple(table[raw] for table, raw in zip(tables, raws, strict=True))
            self.tables[layout.name, word] = self.bind(_lookup(legal))
        return self.tables[layout.name, word]

    def bind(self, value: object) -> str:
        name = f"g{len(self.names)}"
        self.names[name] = value
        return name


def _empty(block: Block) -> str:
    return "[]" if block.many else "None"


def _is_fixed(block: Block) -> bool:
    return block.least == block.most


def _runs(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Blocks that are always there and full, with no id left between them, go together. Any other goes alone."""
    run: list[Block] = []
    for block in blocks:
        if run and not (_is_fixed(run[-1]) and _is_fixed(block) and block.id == run[-1].id + 1):
            yield run
            run = []
        run.append(block)
    if run:
        yield run


def _lookup(legal: dict[int, Any]) -> object:
    """A tuple is quicker, where the keys leave no gap."""
    return tuple(legal[key] for key in range(len(legal))) if set(legal) == set(range(len(legal))) else legal


def _extract(name: str, field: Field, word: tuple[Field, ...]) -> str:
    if len(word) == 1:
        return name
    shift = field.offset - word[0].offset
    shifted = f"{name} >> {shift}" if shift else name
    return f"({shifted})" if field is word[-1] else f"({shifted} & {(1 << field.bits) - 1})"
