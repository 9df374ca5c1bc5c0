"""The vectors for command encoders, derived from a schema.

Each starts from the raw integer that is wanted and works back to a value, so no quantiser has a say in it.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from typing import Any

from fusewire.conformance.codec.drafts import Raws, idle_raws, pack_command, samples, value_of, values_of
from fusewire.conformance.codec.vector import Vector
from fusewire.protocol.schema import Field, Layout, Schema

_VALUE = "A field lies at its offset, and one that is left out does nothing."
_BLOCK = "A command block follows the record, with its id and its length."
_IDLE_BLOCK = "A command block whose fields are all idle is left out."
_RANGE = "A value that rounds to outside its field's range is refused, never clamped or wrapped."
_NEAREST = "A value goes to the nearest step."
_HALVES = "A value halfway between two steps goes upward, whatever its sign."
_DOUBLES = "Rounding is floor(value * denominator / numerator + 0.5), in that order, in doubles."
_WRAPS = "An angle is taken modulo 360, rounded, and then taken modulo a full turn of steps."
_HALF = Fraction(1, 2)


def command_vectors(schema: Schema) -> Iterator[Vector]:
    record, whole = schema.command, schema.whole_command
    idle = idle_raws(record)
    yield _legal(schema, "commands/nothing", _VALUE, _repeated(record), {})
    yield _legal(schema, "commands/nothing-spelt-out", "Null is the reserved value.", values_of(record, idle), {})
    for number in range(4):
        raws = samples(record, number)
        yield _legal(schema, f"commands/every-field-{number}", _VALUE, values_of(record, raws), raws)
    for block in schema.command_blocks:
        idle = {field.name: value_of(field, field.idle) for field in block.fields if field.count == 1}
        yield _legal(schema, f"commands/block-{block.name}-idle", _IDLE_BLOCK, _repeated(record) | idle, {})
        raws = samples(block)
        yield _legal(schema, f"commands/block-{block.name}", _BLOCK, _repeated(record) | values_of(block, raws), raws)
    if schema.command_blocks:
        raws = samples(whole)
        backwards = dict(reversed(values_of(whole, raws).items()))
        yield _legal(schema, "commands/every-block", "Command blocks go in rising id.", backwards, raws)
    for layout in (record, *schema.command_blocks):
        yield from _field_vectors(schema, layout)


def _legal(schema: Schema, name: str, rule: str, values: dict[str, Any], raws: Raws) -> Vector:
    return Vector(name, rule, encode=values, ok=pack_command(schema, raws).hex())


def _repeated(layout: Layout) -> dict[str, Any]:
    """A draft's repeated fields hold samples, so a vector must spell them out."""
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
                yield _legal(schema, f"{group}/{field.name}-{case}", rule, given | values, {field.name: outcome})


# A name, a rule, a value, and the raw integer that it becomes or, if it is refused, its twin's name.
_Case = tuple[str, str, Any, int | str]


def _cases(field: Field) -> Iterator[_Case]:
    named = {choice: raw for raw, choice in enumerate(field.choices)}
    for name, raw in {"lowest": field.low, "highest": field.high, **named}.items():
        yield f"commands/{name}", _VALUE, value_of(field, raw), raw
    if field.absent is None:
        yield "commands/null", "Null is refused where a field has no reserved value.", None, "lowest"
    if field.kind == "choice":
        yield "commands/unnamed", "A name that is not among the choices is refused.", "no such choice", "highest"
    if field.kind in ("choice", "integer"):
        yield "commands/past-lowest", _RANGE, field.low - 1, "lowest"
        yield "commands/past-highest", _RANGE, field.high + 1, "highest"
    if field.kind == "integer":
        yield "commands/fraction", "An integer field takes whole numbers only.", field.low + 0.5, "lowest"
        yield "commands/past-the-bits", _RANGE, field.low + 2**field.bits, "highest"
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
        yield f"rounding/past-{end}", _RANGE, _at(field, raw + outward * Fraction(51, 100)), f"to-{end}"
    yield "rounding/past-the-bits", _RANGE, _at(field, Fraction(field.high + 2**field.bits)), "to-highest"
    yield "rounding/huge", _RANGE, 1e308, "to-highest"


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
