"""Writes a schema's decoders and encoders as straight-line Python, which is several times faster than a loop.

The generated code only notices that something is wrong, and asks the reference codec for the error.
Only numbers and names that the schema has checked go into its source.
"""

import math
import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any, NoReturn

from msgspec.structs import astuple

from fusewire.codec.command_blocks import framing_for
from fusewire.protocol import Block, DecodeError, Field, Record, Schema, View
from fusewire.protocol.declare import HEADER, classes_of
from fusewire.protocol.quantise import dequantise, is_legal, quantiser, rounding
from fusewire.protocol.schema import PREFIX_BYTES, Layout, Reader, raw_range

_LETTERS = {8: "B", 16: "H", 32: "I"}
_PAST_LAST_ID = 256
_REMEMBERED = 1024  # runs of each long repeated field
_UNUSUAL = (ValueError, TypeError, OverflowError, LookupError, AttributeError, struct.error)  # what stops an encoder
_LONG_CALL = 30  # arguments
_LONG_RUN = 8  # from this many values, a repeated field is quicker to convert in one call


def snapshot_decoder(schema: Schema) -> Callable[[Any], Any]:
    writer = _DecoderWriter(schema)
    return writer.decoder(writer.snapshot(), partial(refusal, schema=schema))


def command_decoder(schema: Schema) -> Callable[[Any], Any]:
    writer = _DecoderWriter(schema)
    return writer.decoder(writer.command(), partial(refusal, schema=schema, command=True))


@lru_cache(maxsize=64)
def snapshot_encoder(schema: Schema, *, wary: bool = False) -> Callable[[View], bytes]:
    """Make the quickest encoder. It passes what it cannot take to a wary one, and that one to the reference codec."""

    def slower(snapshot: View) -> bytes:
        return _reference().encode(snapshot, schema) if wary else snapshot_encoder(schema, wary=True)(snapshot)

    writer = _EncoderWriter(schema, wary=wary)
    return writer.encoder(writer.snapshot(), slower)


def command_encoder(schema: Schema) -> Callable[[Record], bytes]:
    writer = _EncoderWriter(schema, wary=True)  # a policy's commands are often NumPy's numbers
    return writer.encoder(writer.command(), lambda command: _reference().encode_command(command, schema))


def refusal(data: bytes, schema: Schema, *, command: bool = False) -> DecodeError:
    """Get the reference codec's error for bytes that a faster codec would not take."""
    try:
        (_reference().decode_command if command else _reference().decode)(data, schema)
    except DecodeError as error:
        return error
    raise AssertionError(f"the codecs disagree about {bytes(data).hex()}")


def _reference() -> Any:
    from fusewire.codec import reference  # construct is slow to import, and good input never needs it

    return reference


def _refuse() -> NoReturn:
    raise LookupError


class _Writer:
    """The globals of some generated functions, and the means to compile those."""

    def __init__(self, schema: Schema) -> None:
        self.schema, self.classes = schema, classes_of(schema)
        self.names: dict[str, Any] = {"refuse": _refuse}

    def bind(self, value: object) -> str:
        name = f"g{len(self.names)}"
        self.names[name] = value
        return name

    def function(self, parameter: str, body: list[str]) -> Callable[[Any], Any]:
        source = "\n".join([f"def generated({parameter}):", *_indent(body)])
        exec(compile(source, f"<{self.schema.game} codec>", "exec"), self.names)
        return self.names["generated"]  # type: ignore[no-any-return]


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


class _DecoderWriter(_Writer):
    """A writer of decoders. Their source raises LookupError or `struct.error` at bad bytes."""

    def __init__(self, schema: Schema) -> None:
        super().__init__(schema)
        self.tables: dict[object, str] = {}

    def decoder(self, body: list[str], explain: Callable[[bytes], DecodeError]) -> Callable[[Any], Any]:
        # A memoryview may have gaps, or items that are not unsigned bytes.
        plain = "if type(data) is not bytes: data = memoryview(data).tobytes()"
        failure = f"except {self.bind((LookupError, struct.error))}: raise {self.bind(explain)}(data) from None"
        return self.function("data", [plain, "try:", *_indent(body), failure])

    def snapshot(self) -> list[str]:
        header = _Unpacking()
        signature = header.take("I")
        tick, seat, last_command, block_count = self.values(HEADER, header, after=struct.calcsize(header.letters))
        return [
            *self.unpack(header, "unpack_from", "data"),
            f"if {signature} != {self.schema.signature}: refuse()",
            f"tick = {tick}; seat = {seat}; last_command = {last_command}",
            f"left = {block_count}; at = {HEADER.size}",
            "if seat is not None:",
            *_indent(self.view("seat")),
            *self.view("spectator"),
        ]

    def command(self) -> list[str]:
        """The fields of a block that is left out keep their defaults, which are idle."""
        schema, body = self.schema, self.returned(self.schema.command, "data")
        if schema.command_blocks:
            whole = self.returned(schema.whole_command, f"{self.bind(framing_for(schema).expand)}(data)")
            body = [f"if len(data) > {schema.command.size}:", *_indent(whole), *body]
        return body

    def returned(self, layout: Layout, data: str) -> list[str]:
        unpacking = _Unpacking()
        made = self.record(layout, unpacking)
        return [*self.unpack(unpacking, "unpack", data), f"return {made}"]

    def view(self, reader: Reader) -> list[str]:
        """Known blocks come in a known order, so each is one `if`. A block that is out of place is left over."""
        body: list[str] = []
        blocks, previous = self.schema.blocks_for(reader), 0
        for run in _runs(blocks):
            first = run[0]
            body += self.skip_unknown(previous, first.id)
            if _is_fixed(first):
                body += [*self.fixed(run), f"at += {sum(map(_full_size, run))}; left -= {len(run)}"]
            else:
                otherwise = "refuse()" if first.least else f"block{first.id} = {_empty(first)}"
                present = self.listed(first) if first.many else [*self.fixed(run), f"at += {_full_size(first)}"]
                body += [
                    f"if left and data[at] == {first.id}:",
                    *_indent([*present, "left -= 1"]),
                    f"else: {otherwise}",
                ]
            previous = run[-1].id
        body += ["if left:", *_indent([*self.skip_unknown(previous, _PAST_LAST_ID), "if left: refuse()"])]
        body += ["if at != len(data): refuse()"]
        held = self.classes.schema.blocks_for(reader)  # the class may have blocks that are newer than the schema
        read = {block.id: f"block{block.id}" for block in blocks}
        arguments = "".join(f", {read.get(block.id, _empty(block))}" for block in held)
        return [*body, f"return {self.bind(self.classes.views[reader])}(tick, seat, last_command{arguments})"]

    def skip_unknown(self, above: int, below: int) -> list[str]:
        """Skip the blocks with ids between two of this reader's, unless they are the other reader's."""
        if above + 1 == below:
            return []
        known = self.bind(frozenset(block.id for block in self.schema.blocks))
        return [
            f"previous = {above}",
            f"while left and previous < data[at] < {below}:",
            "    previous = data[at]",
            f"    if previous in {known} or not data[at + 1]: refuse()",
            f"    at += {PREFIX_BYTES} + data[at + 1]; left -= 1",
        ]

    def fixed(self, run: Sequence[Block]) -> list[str]:
        """Read full blocks that have nothing between them in one call, prefixes and all."""
        unpacking, wrong, made = _Unpacking(), [], []
        for block in run:
            wrong.append(f"{unpacking.take('H')} != {block.id | block.size * block.most << 8}")
            records = ", ".join(self.record(block, unpacking) for _ in range(block.most))
            made.append(f"block{block.id} = [{records}]" if block.many else f"block{block.id} = {records}")
        return [*self.unpack(unpacking, "unpack_from", "data, at"), f"if {' or '.join(wrong)}: refuse()", *made]

    def listed(self, block: Block) -> list[str]:
        unpacking, counts = _Unpacking(), range(max(block.least, 1), block.most + 1)
        made = self.record(block, unpacking)
        each = [*self.unpack(unpacking, "unpack_from", "data, at"), f"records.append({made})", f"at += {block.size}"]
        whole_sizes = self.bind({count * block.size: PREFIX_BYTES + count * block.size for count in counts})
        return [
            f"end = at + {whole_sizes}[data[at + 1]]",
            f"at += {PREFIX_BYTES}",
            f"block{block.id} = records = []",
            "while True:",
            *_indent([*each, "if at == end: break"]),
        ]

    def unpack(self, unpacking: _Unpacking, method: str, arguments: str) -> list[str]:
        call = self.bind(getattr(struct.Struct(unpacking.letters), method))
        return [f"{', '.join(unpacking.words)}, = {call}({arguments})", *unpacking.then]

    def record(self, layout: Layout, unpacking: _Unpacking) -> str:
        """Write a call that makes the record. It passes values by position, which is quicker, if the class allows."""
        record, values = self.classes.records[layout.name], self.values(layout, unpacking)
        if not self.is_positional(layout):
            values = [f"{each.name}={value}" for each, value in zip(layout.fields, values, strict=True)]
        return f"{self.bind(record)}({', '.join(values)})"

    def is_positional(self, layout: Layout) -> bool:
        return self.classes.records[layout.name].__match_args__ == tuple(each.name for each in layout.fields)

    def is_spread(self, layout: Layout) -> bool:
        """Python gathers the arguments of a long call in a list, and then it is quicker to add several at once."""
        return len(layout.fields) > _LONG_CALL and self.is_positional(layout)

    def values(self, layout: Layout, unpacking: _Unpacking, after: int = 0) -> list[str]:
        """Write an expression for each field that lies after that many bytes."""
        values = []
        for word in (word for word in layout.words() if word[0].offset >= 8 * after):
            first, letter = word[0], _LETTERS[sum(each.bits for each in word)]
            if letter == "B" and len(word) > 1 and self.is_spread(layout):
                values.append(f"*{self.shared_table(layout, word)}[{unpacking.take(letter)}]")
            elif letter == "B" and len(word) > 1:
                byte = unpacking.take(letter)
                parts = [f"{byte}_{index}" for index in range(len(word))]
                unpacking.then.append(f"{', '.join(parts)} = {self.shared_table(layout, word)}[{byte}]")
                values += parts
            elif letter == "B" and first.count >= _LONG_RUN:
                read_run = self.bind(_run_reader(self.names[self.table(layout, first)]))
                values.append(f"{read_run}({unpacking.take(f'{first.count}s')})")
            else:
                letter = letter.lower() if first.signed and letter != "B" else letter
                raws = [unpacking.take(letter) for _ in range(first.count)]
                each = [self.value(layout, own, _extract(raw, own, word)) for raw in raws for own in word]
                values += each if first.count == 1 else [f"({', '.join(each)})"]
        return values

    def value(self, layout: Layout, field: Field, raw: str) -> str:
        floor, ceiling = raw_range(field.bits, field.signed)
        if field.bits <= 8 and (field.kind != "integer" or field.signed):
            return f"{self.table(layout, field)}[{raw}]"
        numerator, denominator = field.step
        scaled = f"{raw} / {denominator}" if numerator == 1 else f"{raw} * {numerator} / {denominator}"
        value = {"integer": raw, "flag": f"{raw} == 1"}.get(field.kind, scaled)
        outside = [f"{raw} < {field.low}"] * (field.low > floor) + [f"{raw} > {field.high}"] * (field.high < ceiling)
        otherwise = "refuse()" if field.absent is None else f"(refuse() if {raw} != {field.absent} else None)"
        return f"({otherwise} if {' or '.join(outside)} else {value})" if outside else value

    def table(self, layout: Layout, field: Field) -> str:
        """Bind a table of every legal value of a small field, by its bits. Looking up any other is a refusal."""
        choices = self.classes.choices.get((layout.name, field.name), ())
        key = (field.kind, field.signed, field.low, field.high, field.absent, field.step, field.choices, id(choices))
        if key not in self.tables:
            floor, ceiling = raw_range(field.bits, field.signed)
            legal = [raw for raw in range(floor, ceiling + 1) if is_legal(field, raw)]
            self.tables[key] = self.bind(_lookup({raw % 256: dequantise(field, raw, choices) for raw in legal}))
        return self.tables[key]

    def shared_table(self, layout: Layout, word: tuple[Field, ...]) -> str:
        """Bind such a table for all the fields that share a byte."""
        if (layout.name, word) not in self.tables:
            tables, legal = [self.names[self.table(layout, each)] for each in word], {}
            for byte in range(256):
                raws = [byte >> each.offset % 8 & (1 << each.bits) - 1 for each in word]
                if all(map(is_legal, word, raws)):
                    legal[byte] = tuple(table[raw] for table, raw in zip(tables, raws, strict=True))
            self.tables[layout.name, word] = self.bind(_lookup(legal))
        return self.tables[layout.name, word]


class _EncoderWriter(_Writer):
    """A writer of encoders. They convert a usual value in line, and leave any other to its field's quantiser.

    Only a wary encoder asks whether a number is a float. In the other, `floor` refuses whatever did not give a double.
    """

    def __init__(self, schema: Schema, *, wary: bool) -> None:
        super().__init__(schema)
        self.wary, floor = wary, math.floor if wary else float.__floor__
        self.quantisers: list[Callable[[Any], int]] = []
        self.names |= {"floor": floor, "astuple": astuple, "is_run": _is_run, "quantisers": self.quantisers}

    def encoder(self, body: list[str], slower: Callable[[Any], bytes]) -> Callable[[Any], bytes]:
        failure = f"except {self.bind(_UNUSUAL)}: pass"
        return self.function(
            "given, int=int, float=float", ["try:", *_indent(body), failure, f"return {self.bind(slower)}(given)"]
        )

    def snapshot(self) -> list[str]:
        own = [word for word in HEADER.words() if word[0].name in View.__struct_fields__]
        letters, words = self.words(HEADER, own)
        return [
            "parts = [None]; count = 0",
            "if given.seat is not None:",
            *_indent(self.view("seat")),
            "else:",
            *_indent(self.view("spectator")),
            *(f"v_{name} = given.{name}" for name in View.__struct_fields__),
            f"parts[0] = {self.packer(f'I{letters}B')}({self.schema.signature}, {words}, count)",
            "return b''.join(parts)",
        ]

    def command(self) -> list[str]:
        """The class may have blocks that are newer than the schema. Those must be idle."""
        own = self.classes.schema
        lines, whole = self.record(own.whole_command)
        if len(own.command_blocks) > len(self.schema.command_blocks):
            whole = f"{self.bind(partial(framing_for(own).compact_for, self.schema))}({whole})"
        elif own.command_blocks:
            whole = f"{self.bind(framing_for(own).compact)}({whole})"
        return ["record = given", *lines, f"return {whole}"]

    def view(self, reader: Reader) -> list[str]:
        blocks = self.schema.blocks_for(reader)
        return [line for block in blocks for line in (self.listed if block.many else self.single)(block)] or ["pass"]

    def single(self, block: Block) -> list[str]:
        lines, packed = self.record(block, prefix=block.id | block.size << 8)
        lines.append(f"parts.append({packed}); count += 1")
        return [
            f"record = given.{block.name}",
            *(lines if block.least else ["if record is not None:", *_indent(lines)]),
        ]

    def listed(self, block: Block) -> list[str]:
        lines, packed = self.record(block)
        counts = range(max(block.least, 1), block.most + 1)
        prefixes = self.bind({count: bytes((block.id, count * block.size)) for count in counts})
        return [
            f"records = given.{block.name}",
            "if records.__class__ is not list and type(records) is not tuple: refuse()",
            "if records:",
            f"    parts.append({prefixes}[len(records)]); count += 1",
            *_indent(["for record in records:", *_indent([*lines, f"parts.append({packed})"])]),
            *["else: refuse()"] * bool(block.least),
        ]

    def record(self, layout: Layout, prefix: int | None = None) -> tuple[list[str], str]:
        """Write the lines that take `record` apart, and an expression for its bytes."""
        usual, names = self.classes.records[layout.name], tuple(each.name for each in layout.fields)
        lines = [
            f"if record.__class__ is not {self.bind(usual)} and record.__struct_fields__ != {names}: refuse()",
            f"{''.join(f'v_{name}, ' for name in names)}= astuple(record)",
        ]
        letters, words = self.words(layout, list(layout.words()))
        if prefix:
            letters, words = f"H{letters}", f"{prefix}, {words}"
        return lines, f"{self.packer(letters)}({words})"

    def packer(self, letters: str) -> str:
        return self.bind(struct.Struct(f"<{letters}").pack)

    def words(self, layout: Layout, words: Sequence[tuple[Field, ...]]) -> tuple[str, str]:
        """Write the `struct` format of these words, and the arguments that fill it."""
        letters, arguments = "", []
        for word in words:
            first, letter = word[0], _LETTERS[sum(each.bits for each in word)]
            letter = letter.lower() if first.signed else letter
            if first.count >= _LONG_RUN:
                letters += f"{first.count * first.bits // 8}s"
                arguments.append(f"{self.bind(_run_packer(layout, first, letter))}(v_{first.name})")
            elif first.count > 1:
                letters += letter * first.count
                values = [f"v_{first.name}[{index}]" for index in range(first.count)]
                raws = [self.raw(layout, first, word, value) for value in values]
                arguments += [f"{raws[0]} if is_run(v_{first.name}, {first.count}) else refuse()", *raws[1:]]
            else:
                letters += letter
                arguments.append(" + ".join(self.raw(layout, each, word, f"v_{each.name}") for each in word))
        return letters, ", ".join(arguments)

    def raw(self, layout: Layout, field: Field, word: tuple[Field, ...], value: str) -> str:
        """Write an expression for a value's raw integer, times its place in its word."""
        place = 1 << field.offset - word[0].offset
        times = f" * {place}" * (place > 1)
        low, high = (dequantise(field, raw) for raw in (field.low, field.high))
        doubts = [f"{value} < {low!r}", f"{value} > {high!r}"]
        if len(word) == 1 and field.kind != "angle" and (field.low, field.high) == raw_range(field.bits, field.signed):
            doubts = []  # `struct` checks this range
        self.quantisers.append(quantiser(layout.name, field))
        judged = f"quantisers[{len(self.quantisers) - 1}]({value}){times}"
        if field.kind == "flag":
            raw = f"({place} if {value} is True else {judged}) if {value} is not False else 0"
        elif field.kind == "choice":
            usual = type(self.classes.choices.get((layout.name, field.name), field.choices)[0])
            codes = self.bind({name: code * place for code, name in enumerate(field.choices)})
            raw = f"{judged} if {value}.__class__ is not {self.bind(usual)} else {codes}[{value}]"
        else:  # `floor` refuses NaN, which is outside no range
            whole = field.kind == "integer"
            if whole or self.wary:
                doubts.insert(0, f"{value}.__class__ is not {'int' if whole else 'float'}")
            raw = f"{value if whole else rounding(field.step, value)}{times}"
            raw = f"{judged} if {' or '.join(doubts)} else {raw}" if doubts else raw
        return f"({raw})" if field.absent is None else f"({field.absent * place} if {value} is None else {raw})"


def _run_reader(table: Any) -> Callable[[bytes], tuple[Any, ...]]:
    """Make the function that reads a long run of bytes. It remembers recent runs, as they often come again."""
    return lru_cache(_REMEMBERED)(lambda run: itemgetter(*run)(table))


def _is_run(values: Any, count: int) -> bool:
    return type(values) in (tuple, list) and len(values) == count


def _run_packer(layout: Layout, field: Field, letter: str) -> Callable[[Any], bytes]:
    """Make the function that writes a long repeated field. It remembers recent runs, as they often come again."""
    quantise, pack = quantiser(layout.name, field), struct.Struct(f"<{field.count}{letter}").pack
    doubles = struct.Struct(f"{field.count}d")
    small = range(field.low, field.high + 1) if field.bits == 8 else ()
    steps = {dequantise(field, raw): raw % 256 for raw in small}

    @lru_cache(_REMEMBERED)
    def pack_doubles(key: bytes) -> bytes:
        values = doubles.unpack(key)
        try:
            return bytes(itemgetter(*values)(steps))
        except KeyError:
            return pack(*map(quantise, values))

    def pack_run(values: Any) -> bytes:
        if not _is_run(values, field.count):
            _refuse()
        try:
            plain = type(sum(values, 0.0)) is float  # None, names, and NumPy's and complex numbers give none
        except TypeError:
            plain = False
        return pack_doubles(doubles.pack(*values)) if plain else pack(*map(quantise, values))

    return pack_run


def _indent(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _full_size(block: Block) -> int:
    return PREFIX_BYTES + block.most * block.size


def _empty(block: Block) -> str:
    return "[]" if block.many else "None"


def _is_fixed(block: Block) -> bool:
    return block.least == block.most


def _runs(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Group the blocks that are always there and full, with no id left between them. Any other goes alone."""
    run: list[Block] = []
    for block in blocks:
        if run and not (_is_fixed(run[-1]) and _is_fixed(block) and block.id == run[-1].id + 1):
            yield run
            run = []
        run.append(block)
    if run:
        yield run


def _lookup(legal: dict[int, Any]) -> object:
    """Turn the table into a tuple if its keys leave no gap, since that is quicker."""
    return tuple(legal[key] for key in range(len(legal))) if set(legal) == set(range(len(legal))) else legal


def _extract(name: str, field: Field, word: tuple[Field, ...]) -> str:
    if len(word) == 1:
        return name
    shift = field.offset - word[0].offset
    shifted = f"{name} >> {shift}" if shift else name
    return f"({shifted})" if field is word[-1] else f"({shifted} & {(1 << field.bits) - 1})"
