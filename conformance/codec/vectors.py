"""The golden vectors: how they are derived from a schema, and their files.

Run this module to write those that ship.
"""

import json
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from fusewire.conformance.raw_messages import (
    Raws,
    RawSnapshot,
    idle_raws,
    illegal_raws,
    pack_command,
    prefixed,
    samples,
    unknown_ids,
    value_of,
    values_of,
)
from fusewire.files.output import create_files
from fusewire.protocol import FusewireError, Schema
from fusewire.protocol.game import installed_games
from fusewire.protocol.schema import Block, Field, Layout, Reader

READERS: tuple[Reader, ...] = ("seat", "spectator")
_VALUE = "A field lies at its offset, and its value is raw * numerator / denominator, dividing last."
_RANGE = "A raw value outside its field's range is refused."
_COUNT = "A block holds whole records, from its least count to its most."
_SENT = "A field lies at its offset, and one that is left out does nothing."
_BLOCK = "A command block follows the record, with its id and its length."
_IDLE_BLOCK = "A command block whose fields are all idle is left out."
_UNSENDABLE = "A value that rounds to outside its field's range is refused, never clamped or wrapped."
_NEAREST = "A value goes to the nearest step."
_HALVES = "A value halfway between two steps goes upward, whatever its sign."
_DOUBLES = "Rounding is floor(value * denominator / numerator + 0.5), in that order, in doubles."
_WRAPS = "An angle is taken modulo 360, rounded, and then taken modulo a full turn of steps."
_HALF = Fraction(1, 2)
SHIPPED = Path(__file__).parent.parent / "vectors"
# A file for each, in the order in which they run: the plainest faults show first.
GROUPS = (
    *("views", "fields", "withheld", "unknown", "blocks", "envelope", "truncated"),
    *("commands", "rounding", "wrapping"),
)


class Vector(msgspec.Struct, frozen=True, omit_defaults=True):
    """One test of a codec. The testee is sent `decode` or `encode`, and must answer as `ok` or `refused` says."""

    name: str
    rule: str
    refused: bool = False
    twin: str | None = None  # of a refusal: the legal vector that is nearest to it
    decode: str | None = None  # a snapshot, in hex
    encode: dict[str, Any] | None = None  # a command; fields that are left out do nothing
    ok: Any = None  # the decoded snapshot, or the command in hex

    @property
    def part(self) -> str:
        return "encode" if self.decode is None else "decode"


def snapshot_vectors(schema: Schema) -> Iterator[Vector]:
    """Derive the vectors for decoders."""
    for reader in READERS:
        yield from _views(RawSnapshot.least(schema, reader))
    for layout in (schema.header, *schema.blocks):
        base = RawSnapshot.least(schema, layout.readers[0] if isinstance(layout, Block) else "seat")
        for field in _free_fields(layout):
            yield from _limits(base, layout, field)
            yield from _special_values(base, layout, field)
        if isinstance(layout, Block):
            yield from _counts(base, layout)
    for reader in READERS:
        yield from _unknown_blocks(RawSnapshot.least(schema, reader))
        yield from _envelope(RawSnapshot.least(schema, reader))
    yield from _versions(RawSnapshot.least(schema, "seat"))
    yield from _cuts(_one_of_each(RawSnapshot.least(schema, "seat")))


def _decodes(name: str, rule: str, snapshot: RawSnapshot, extra: Mapping[int, bytes] | None = None) -> Vector:
    return Vector(name, rule, decode=snapshot.data(extra).hex(), ok=snapshot.decoded())


def _refused(name: str, rule: str, data: bytes, twin: str) -> Vector:
    return Vector(name, rule, refused=True, twin=twin, decode=data.hex())


def _free_fields(layout: Layout) -> list[Field]:
    fixed = () if isinstance(layout, Block) else ("wire_version", "game_id", "layout_version", "block_count")
    return [field for field in layout.fields if field.name not in fixed]


def _one_of_each(snapshot: RawSnapshot) -> RawSnapshot:
    return snapshot.counted({block: max(block.least, 1) for block in snapshot.records})


def _views(least: RawSnapshot) -> Iterator[Vector]:
    name = f"views/{least.reader}"
    yield _decodes(f"{name}-least", "A block that is left out decodes to null, or to an empty list.", least)
    yield _decodes(f"{name}-every-block", _VALUE, _one_of_each(least))
    yield _decodes(f"{name}-most", _COUNT, least.counted({block: block.most for block in least.records}))


def _limits(base: RawSnapshot, layout: Layout, field: Field) -> Iterator[Vector]:
    """Try a field's ends. Its neighbours are at their other end, so a mask that is a bit too wide or narrow shows."""
    name, illegal = f"{layout.name}.{field.name}", dict(illegal_raws(field))
    for end, raw in (("lowest", field.low), ("highest", field.high)):
        if end == "highest" or field.signed or end in illegal:
            others = {other.name: other.low if end == "highest" else other.high for other in _free_fields(layout)}
            snapshot = base.having(layout, {**others, field.name: raw})
            twin = _decodes(f"fields/{name}-{end}", _VALUE, snapshot)
            yield twin
            if end in illegal:
                data = snapshot.having(layout, {field.name: illegal[end]}).data()
                yield _refused(f"fields/{name}-past-{end}", _RANGE, data, twin.name)


def _special_values(base: RawSnapshot, layout: Layout, field: Field) -> Iterator[Vector]:
    name = f"{layout.name}.{field.name}"

    def at(raw: int) -> RawSnapshot:
        return base.having(layout, {field.name: raw})

    if field.absent is not None and name != "header.seat":  # with no seat it is a spectator's view
        yield _decodes(f"withheld/{name}", "A field's reserved value decodes to null.", at(field.absent))
        if field.low <= 0 <= field.high:
            yield _decodes(f"withheld/{name}-zero", "Zero is a value, and is not null.", at(0))
    for raw, choice in enumerate(field.choices):
        if 0 < raw < field.high:  # the ends are among the limits
            yield _decodes(f"fields/{name}-{choice}", "A choice decodes to its name.", at(raw))
    if field.choices and len(field.choices) <= field.high:
        rule = "A kind with no name is passed on as its number."
        yield _decodes(f"unknown/{name}", rule, at(len(field.choices)))


def _counts(base: RawSnapshot, block: Block) -> Iterator[Vector]:
    name = f"blocks/{block.name}"
    fewest, fullest = base.counted({block: max(block.least, 1)}), base.counted({block: block.most})
    few = _decodes(f"{name}-fewest", _COUNT, fewest)
    full = _decodes(f"{name}-most", _COUNT, fullest) if block.most > max(block.least, 1) else few
    yield from [few] if full is few else [few, full]
    payload = fewest.blocks()[block.id][2:]
    wrong = {"empty": b"", "a-byte-short": payload[:-1], "a-byte-long": payload + b"\0"}
    for how, other in wrong.items():
        if len(other) < 256 and (how == "empty" or len(other) % block.size):
            rule = _COUNT if other else "A block with no records is left out, so a length of 0 is refused."
            yield _refused(f"{name}-{how}", rule, fewest.data({block.id: prefixed(block.id, other)}), few.name)
    if (block.most + 1) * block.size < 256:
        yield _refused(f"{name}-too-many", _COUNT, base.counted({block: block.most + 1}).data(), full.name)
    if block.least > 1:
        yield _refused(f"{name}-too-few", _COUNT, base.counted({block: block.least - 1}).data(), few.name)
    for reader in READERS:
        other_view = RawSnapshot.least(base.schema, reader)
        if reader not in block.readers:
            rule, how, count = "A known block that is never sent to this reader is refused.", "sent-to", block.most
        elif block.least:
            rule, how, count = "A snapshot without a block that its reader always gets is refused.", "missing-for", 0
        else:
            continue
        data = other_view.counted({block: count}).data()
        yield _refused(f"{name}-{how}-{reader}", rule, data, f"views/{reader}-least")


def _unknown_blocks(least: RawSnapshot) -> Iterator[Vector]:
    name, rule = f"unknown/{least.reader}", "A block with an unknown id is skipped by its length."
    snapshot, free = _one_of_each(least), unknown_ids(least.schema)
    first, last = free[0], free[-1]
    one = _decodes(f"{name}-block", rule, snapshot, {first: prefixed(first, b"\x07")})
    yield one
    yield _decodes(f"{name}-longest-block", rule, snapshot, {last: prefixed(last, bytes(range(255)))})
    yield _decodes(f"{name}-block-holding-a-snapshot", rule, snapshot, {first: prefixed(first, least.data()[:255])})
    yield _decodes(f"{name}-every-free-id", rule, snapshot, {each: prefixed(each, bytes([each])) for each in free})
    rule = "An unknown block still has a rising id, a length above 0, and all its bytes."
    known, extra = list(snapshot.blocks().values()), prefixed(last, b"\x07")
    wrong = {
        "empty": snapshot.data({first: prefixed(first, b"")}),
        "cut": snapshot.around([*known, extra])[:-1],
        "twice": snapshot.around([*known, extra, extra]),
        "out-of-order": snapshot.around([extra, *(known or [prefixed(first, b"\x07")])]),
    }
    for how, data in wrong.items():
        yield _refused(f"unknown/{least.reader}-block-{how}", rule, data, one.name)


def _envelope(least: RawSnapshot) -> Iterator[Vector]:
    snapshot, name, twin = _one_of_each(least), f"envelope/{least.reader}", f"views/{least.reader}-every-block"
    blocks, header = list(snapshot.blocks().values()), snapshot.schema.header
    order, end = "Block ids rise, from 1.", "The snapshot ends exactly where its last counted block does."
    wrong = [
        ("block-id-0", order, snapshot.around([prefixed(0, b"\x07"), *blocks])),
        ("byte-after-the-end", end, snapshot.data() + b"\0"),
        ("count-too-high", end, snapshot.having(header, {"block_count": len(blocks) + 1}).data()),
    ]
    if blocks:
        wrong.append(("block-twice", order, snapshot.around([*blocks, blocks[-1]])))
        wrong.append(("count-too-low", end, snapshot.having(header, {"block_count": len(blocks) - 1}).data()))
    if len(blocks) > 1:
        wrong.append(("blocks-swapped", order, snapshot.around([*blocks[:-2], blocks[-1], blocks[-2]])))
    for how, rule, data in wrong:
        yield _refused(f"{name}-{how}", rule, data, twin)


def _versions(least: RawSnapshot) -> Iterator[Vector]:
    rule = "Another wire version, game or layout version is refused."
    for name in ("wire_version", "game_id", "layout_version"):
        others = {"older": -1, "newer": 1} if name != "game_id" else {"low-byte": -1, "high-byte": 256}
        for how, change in others.items():
            data = least.having(least.schema.header, {name: least.header[name] + change}).data()
            yield _refused(f"envelope/{name}-{how}", rule, data, "views/seat-least")


def _cuts(snapshot: RawSnapshot) -> Iterator[Vector]:
    data, rule = snapshot.data(), "A snapshot that is cut short is refused."
    for length in reversed(range(len(data))):
        yield _refused(f"truncated/to-{length}-bytes", rule, data[:length], "views/seat-every-block")


def command_vectors(schema: Schema) -> Iterator[Vector]:
    """Derive the vectors for encoders. Each works back from a raw integer to a value, so no quantiser has a say."""
    record, whole = schema.command, schema.whole_command
    idle = idle_raws(record)
    yield _encodes(schema, "commands/nothing", _SENT, _repeated(record), {})
    yield _encodes(schema, "commands/nothing-spelt-out", "Null is the reserved value.", values_of(record, idle), {})
    for number in range(4):
        raws = samples(record, number)
        yield _encodes(schema, f"commands/every-field-{number}", _SENT, values_of(record, raws), raws)
    for block in schema.command_blocks:
        idle = {field.name: value_of(field, field.idle) for field in block.fields if field.count == 1}
        yield _encodes(schema, f"commands/block-{block.name}-idle", _IDLE_BLOCK, _repeated(record) | idle, {})
        raws = samples(block)
        yield _encodes(schema, f"commands/block-{block.name}", _BLOCK, _repeated(record) | values_of(block, raws), raws)
    if schema.command_blocks:
        raws = samples(whole)
        backwards = dict(reversed(values_of(whole, raws).items()))
        yield _encodes(schema, "commands/every-block", "Command blocks go in rising id.", backwards, raws)
    for layout in (record, *schema.command_blocks):
        yield from _field_vectors(schema, layout)


def _encodes(schema: Schema, name: str, rule: str, values: dict[str, Any], raws: Raws) -> Vector:
    return Vector(name, rule, encode=values, ok=pack_command(schema, raws).hex())


def _repeated(layout: Layout) -> dict[str, Any]:
    """Give the values of a layout's repeated fields. Those hold samples, so a vector must spell them out."""
    values = values_of(layout, idle_raws(layout))
    return {field.name: values[field.name] for field in layout.fields if field.count > 1}


def _field_vectors(schema: Schema, layout: Layout) -> Iterator[Vector]:
    given = _repeated(schema.command) | _repeated(layout)
    for field in layout.fields:
        for name, rule, value, outcome in _cases(field):
            values = {field.name: [*given[field.name][:-1], value] if field.count > 1 else value}
            group, _, case = name.partition("/")
            if isinstance(outcome, str):
                twin = f"{group}/{field.name}-{outcome}"
                yield Vector(f"{group}/{field.name}-{case}", rule, refused=True, twin=twin, encode=given | values)
            else:
                yield _encodes(schema, f"{group}/{field.name}-{case}", rule, given | values, {field.name: outcome})


# A name, a rule, a value, and the raw integer that it becomes or, if it is refused, its twin's name.
_Case = tuple[str, str, Any, int | str]


def _cases(field: Field) -> Iterator[_Case]:
    named = {choice: raw for raw, choice in enumerate(field.choices)}
    for name, raw in {"lowest": field.low, "highest": field.high, **named}.items():
        yield f"commands/{name}", _SENT, value_of(field, raw), raw
    if field.absent is None:
        yield "commands/null", "Null is refused where a field has no reserved value.", None, "lowest"
    if field.kind == "choice":
        yield "commands/unnamed", "A name that is not among the choices is refused.", "no such choice", "highest"
    if field.kind in ("choice", "integer"):
        yield "commands/past-lowest", _UNSENDABLE, field.low - 1, "lowest"
        yield "commands/past-highest", _UNSENDABLE, field.high + 1, "highest"
    if field.kind == "integer":
        yield "commands/fraction", "An integer field takes whole numbers only.", field.low + 0.5, "lowest"
        yield "commands/past-the-bits", _UNSENDABLE, field.low + 2**field.bits, "highest"
    if field.kind in ("number", "angle"):
        yield from _between_quanta(field)
        yield from _wrapping(field) if field.kind == "angle" else _ends(field)


def _at(field: Field, steps: Fraction) -> float:
    return float(steps * Fraction(*field.step))


def _between_quanta(field: Field) -> Iterator[_Case]:
    sides = {"positive": range(max(field.low, 0), field.high), "negative": range(-1, field.low - 1, -1)}
    if field.kind == "angle":
        sides["negative"] = range(-1, -field.high, -1)
    turn = field.high + 1 if field.kind == "angle" else None
    for side, raws in sides.items():
        for name, rule, steps, raw in _fractions(field, raws) if raws else ():
            yield f"rounding/{side}-{name}", rule, _at(field, steps), raw % turn if turn else raw


def _fractions(field: Field, raws: range) -> Iterator[tuple[str, str, Fraction, int]]:
    middle = raws[len(raws) // 3]
    yield "under-half", _NEAREST, middle + Fraction(49, 100), middle
    yield "over-half", _NEAREST, middle + Fraction(51, 100), middle + 1
    numerator, denominator = field.step
    exact = (raw for raw in raws if Fraction(_at(field, raw + _HALF)) * denominator / numerator == raw + _HALF)
    for parity, raw in {raw % 2: raw for raw in islice(exact, 2)}.items():
        yield f"half-above-{'odd' if parity else 'even'}", _HALVES, raw + _HALF, raw + 1
    # A decimal half is seldom a double. The product's own rounding then decides, and it can fall either way.
    found: dict[str, tuple[int, int]] = {}
    for raw in raws[:1000]:
        value = _at(field, raw + _HALF)
        product = float(Fraction(float(Fraction(value) * denominator)) / numerator)
        up = float(Fraction(product) + _HALF) >= raw + 1
        if not up:
            found.setdefault("decimal-half-falls-short", (raw, raw))
        if up != (value / (numerator / denominator) >= raw + 0.5):
            found.setdefault("decimal-half-is-not-divided-by-the-step", (raw, raw + up))
    for name, (raw, wanted) in found.items():
        yield name, _DOUBLES, raw + _HALF, wanted


def _ends(field: Field) -> Iterator[_Case]:
    for end, raw, outward in (("lowest", field.low, -1), ("highest", field.high, 1)):
        yield f"rounding/to-{end}", _NEAREST, _at(field, raw + outward * Fraction(49, 100)), raw
        yield f"rounding/past-{end}", _UNSENDABLE, _at(field, raw + outward * Fraction(51, 100)), f"to-{end}"
    yield "rounding/past-the-bits", _UNSENDABLE, _at(field, Fraction(field.high + 2**field.bits)), "to-highest"
    yield "rounding/huge", _UNSENDABLE, 1e308, "to-highest"


def _wrapping(field: Field) -> Iterator[_Case]:
    turn = field.high + 1
    quarter = turn // 4
    cases = {
        "full-turn": (Fraction(turn), 0),
        "up-to-a-full-turn": (turn - Fraction(49, 100), 0),
        "short-of-a-full-turn": (turn - Fraction(51, 100), turn - 1),
        "just-under-zero": (Fraction(-49, 100), 0),
        "over-a-turn": (Fraction(turn + quarter), quarter),
        "negative": (Fraction(-quarter), turn - quarter),
        "negative-turns": (Fraction(-3 * turn - quarter), turn - quarter),
        "a-million-turns": (Fraction(10**6 * turn + quarter), quarter),
    }
    for name, (steps, raw) in cases.items():
        yield f"wrapping/{name}", _WRAPS, _at(field, steps), raw
    huge = 2**1000  # a double holds it exactly
    yield "wrapping/huge", _WRAPS, float(huge), int(huge % 360 / Fraction(*field.step) + _HALF) % turn


def derived_files(schema: Schema) -> dict[str, str]:
    groups: dict[str, list[str]] = {group: [] for group in GROUPS}
    for vector in (*snapshot_vectors(schema), *command_vectors(schema)):
        keys = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in msgspec.to_builtins(vector).items()]
        groups[vector.name.partition("/")[0]].append(" {" + ",\n  ".join(keys) + "}")
    return {f"{group}.json": "[\n" + ",\n".join(vectors) + "\n]\n" for group, vectors in groups.items()}


def files_of(schema: Schema) -> dict[str, str]:
    """Get the text of each file that ships for this game. For someone else's game, derive it now."""
    folder = SHIPPED / schema.game
    if not folder.is_dir():
        return derived_files(schema)
    return {f"{group}.json": (folder / f"{group}.json").read_text() for group in GROUPS}


def vectors_of(schema: Schema) -> list[Vector]:
    return vectors_in(files_of(schema))


def vectors_in(files: dict[str, str]) -> list[Vector]:
    return [vector for text in files.values() for vector in msgspec.json.decode(text, type=list[Vector])]


def export(schema: Schema, folder: Path) -> None:
    files = {folder / name: text.encode() for name, text in files_of(schema).items()}
    try:
        for path, data in files.items():
            if path.exists() and path.read_bytes() != data:
                raise FusewireError(f"{str(path)!r} exists and differs: remove it, or export to another folder")
        folder.mkdir(parents=True, exist_ok=True)
        create_files({path: data for path, data in files.items() if not path.exists()})
    except OSError as error:
        raise FusewireError(f"cannot write in {str(folder)!r}: {error.strerror}") from None


def own_schemas() -> list[Schema]:
    return [game.schema for game in installed_games().values() if game.create.startswith("fusewire.")]


if __name__ == "__main__":
    for own in own_schemas():
        (SHIPPED / own.game).mkdir(exist_ok=True)
        for name, text in derived_files(own).items():
            (SHIPPED / own.game / name).write_text(text)
