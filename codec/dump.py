"""Bytes as text for people, which is what `fusewire inspect` reads and prints.

It reads hex from a log or an editor. It prints each word's offset, hex and values, up to the first bad byte.
"""

import json
import re
from collections.abc import Iterable, Iterator

import msgspec

from fusewire.codec.fast import schema_named_by
from fusewire.codec.reference import Prefix, RawRecord, walk, walk_command
from fusewire.protocol import Block, DecodeError, Field, FusewireError, Schema
from fusewire.protocol.quantise import dequantise
from fusewire.protocol.schema import PREFIX_BYTES

_ROW_BYTES = 6
_MARGIN = len("9999  ")
_PADDING = re.compile(r"\b0x|\\x|[\s,:]", re.IGNORECASE)


def from_hex(text: str) -> bytes:
    digits = _PADDING.sub("", text)
    if stray := re.search(r"[^0-9a-fA-F]", digits):
        raise FusewireError(f"{stray.group()!r} is not a hex digit, after {stray.start()} that are")
    if len(digits) % 2:
        raise FusewireError(f"there are {len(digits)} hex digits, and each byte needs two")
    return bytes.fromhex(digits)


def from_file(content: bytes) -> bytes:
    """Read a file as hex if it is text. No snapshot is text, since its first byte is a control character."""
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeError:
        return content
    return from_hex(text) if re.fullmatch(r"[ -~\s]*", text) and (text.strip() or not content) else content


def dump_snapshot(data: bytes, schema: Schema | None = None) -> Iterator[str]:
    """Yield a line for each word. At a fault, the last line points at the byte, and then DecodeError is raised."""

    def parts() -> Iterator[RawRecord | Prefix]:
        yield from walk(data, schema or schema_named_by(data))

    return _annotate(data, parts())


def dump_command(data: bytes, schema: Schema) -> Iterator[str]:
    return _annotate(data, walk_command(data, schema))


def _annotate(data: bytes, parts: Iterable[RawRecord | Prefix]) -> Iterator[str]:
    done = first_record = 0
    try:
        for part in parts:
            if isinstance(part, Prefix):
                done = first_record = part.offset + PREFIX_BYTES
                name = part.block.name if part.block else "unknown, so skipped"
                yield _row(data, part.offset, done, f"block {part.id} ({name}), {part.length} bytes")
                if not part.block:
                    done = min(done + part.length, len(data))
                    yield from (_row(data, at, min(at + _ROW_BYTES, done)) for at in _rows(first_record, done))
            else:
                layout, done = part.layout, part.offset + part.layout.size
                many = isinstance(layout, Block) and layout.many
                index = f"[{(part.offset - first_record) // layout.size}]" if many else ""
                yield from _record(data, part, layout.name + index)
    except DecodeError as error:
        yield from _fault(data, done, error)
        raise


def _rows(start: int, end: int) -> range:
    return range(start, end, _ROW_BYTES)


def _row(data: bytes, start: int, end: int, note: str = "") -> str:
    return f"{start:4}  {data[start:end].hex(' '):{3 * _ROW_BYTES}} {note}".rstrip()


def _record(data: bytes, read: RawRecord, name: str) -> Iterator[str]:
    for word in read.layout.words():
        first = word[0]
        start, size = read.offset + first.offset // 8, sum(field.bits for field in word) // 8
        if first.count == 1:
            for field in word:
                note = f"{name}.{field.name} = {_shown(field, read.raw[field.name])}"
                yield (
                    _row(data, start, start + size, note)
                    if field is first
                    else f"{'':{_MARGIN + 3 * _ROW_BYTES}} {note}"
                )
            continue
        each_row = _ROW_BYTES // size
        for index in range(0, first.count, each_row):
            raws, at = read.raw[first.name][index : index + each_row], start + index * size
            note = f"{name}.{first.name}[{index}:{index + len(raws)}] = {_shown(first, raws)}"
            yield _row(data, at, at + len(raws) * size, note)


def _shown(field: Field, raws: list[int]) -> str:
    values = [dequantise(field, raw) for raw in raws]
    text = " ".join(msgspec.json.encode(value).decode() for value in values)
    return f"{text} {field.unit}" if field.unit and values != [None] else text


def _fault(data: bytes, done: int, error: DecodeError) -> Iterator[str]:
    """Show the bytes that were not understood, as far as the row of the bad one."""
    *before, last = _rows(min(done, error.offset), error.offset + 1)
    yield from (_row(data, at, at + _ROW_BYTES) for at in before)
    yield _row(data, last, last + _ROW_BYTES)
    yield f"{'':{_MARGIN + 3 * (error.offset - last)}}^^ {error.block}.{error.field}: {error.problem}"
