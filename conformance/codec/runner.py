"""Runs the vectors against a testee, having first found which later additions to the game it lacks.

So a codec never fails for what was added after it was written, and never passes without what was there from the start.
"""

import json
import reprlib
import sys
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from fusewire.conformance.codec.vectors import Vector, derived_files, vectors_in
from fusewire.conformance.raw_messages import Raws, RawSnapshot, idle_raws, pack_command, values_of
from fusewire.conformance.report import Verdict
from fusewire.conformance.testees import BreakdownError, Pipe, PipingLauncher
from fusewire.matches.entrants import Entrant
from fusewire.protocol import Block, Field, Schema
from fusewire.protocol.schema import AnyLayout, CommandBlock, Layout

OWN_TESTEE = (sys.executable, "-P", "-m", "fusewire.conformance.codec.testee")
FIRST_LAYOUTS = Path(__file__).parent.parent / "first_layouts"  # each layout version's schema, as it was first released
_OPTIONAL = "A codec may lack the blocks, and the names of an open choice, that were added to its layout later."
MAX_BREAKDOWNS = 3  # in a group, or before any answer. Each costs a restart, and perhaps the whole timeout.


def check_codec(
    command: Sequence[str], schema: Schema, vectors: Sequence[Vector], timeout: float, *, strict: bool = False
) -> Iterator[Verdict]:
    """Judge each vector. Unless `strict`, a testee that lacks later additions gets the vectors without them."""
    breakdowns, has_answered = Counter[str](), False
    with PipingLauncher() as launcher:
        pipe = Pipe(launcher, Entrant("the testee", tuple(command)), {"game": schema.game}, timeout)
        known = schema if strict else known_part(schema, pipe, {vector.part for vector in vectors})
        if known != schema:
            wanted = {vector.name for vector in vectors}
            vectors = [vector for vector in vectors_in(derived_files(known)) if vector.name in wanted]
        for vector in vectors:
            group, began = vector.name.partition("/")[0], time.monotonic()
            if (breakdowns[group] if has_answered else breakdowns.total()) >= MAX_BREAKDOWNS:
                yield Verdict(vector.name, vector.rule, skipped=f"the testee broke down {MAX_BREAKDOWNS} times")
                continue
            question = {vector.part: getattr(vector, vector.part)}
            try:
                problem, has_answered = judge(vector, pipe.ask(question)), True
            except BreakdownError as error:
                problem = str(error)
                breakdowns[group] += 1
            problem = problem and f"{problem}\nsent: {json.dumps({'id': 1, **question})}"
            yield Verdict(vector.name, vector.rule, problem, seconds=time.monotonic() - began)
        pipe.close()
    yield from (Verdict(f"optional/{name}", _OPTIONAL, skipped=why) for name, why in skipped_parts(schema, known))


def judge(vector: Vector, answer: dict[str, Any]) -> str:
    """Say what is wrong with an answer. The text is empty if it is right."""
    if vector.refused:
        return "" if "refused" in answer else f"it accepted this; the nearest legal case is {vector.twin}"
    if "refused" in answer:
        return f"it refused this, saying {str(answer['refused'])[:200]!r}"
    if vector.part == "encode":
        return next(differences("the command", vector.ok, _lower(answer["ok"])), "")
    return "; ".join(list(differences("snapshot", vector.ok, answer["ok"]))[:3])


def differences(path: str, wanted: Any, found: Any) -> Iterator[str]:
    """Describe each difference. Extra keys are let through, so that a decoder may pass on what it does not know."""
    if isinstance(wanted, dict) and isinstance(found, dict):
        for key, value in wanted.items():
            yield from differences(f"{path}.{key}", value, found[key]) if key in found else [f"{path}.{key} is missing"]
    elif isinstance(wanted, list) and isinstance(found, list):
        if len(wanted) != len(found):
            yield f"{path} has {len(found)} items, and must have {len(wanted)}"
        for index, pair in enumerate(zip(wanted, found, strict=False)):
            yield from differences(f"{path}[{index}]", *pair)
    elif wanted != found or isinstance(wanted, bool) != isinstance(found, bool):
        yield f"{path} is {_shown(found)}, and must be {_shown(wanted)}"


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _shown(value: Any) -> str:
    return reprlib.repr(value) if isinstance(value, dict | list) else json.dumps(value)[:200]


def first_layout(schema: Schema) -> Schema:
    """Find the schema with which this layout version was released. With no record of it, nothing counts as later."""
    path = FIRST_LAYOUTS / f"{schema.game}-{schema.layout_version}.json"
    return Schema.from_json(path.read_bytes()) if path.exists() else schema


def known_part(schema: Schema, pipe: Pipe, parts: Collection[str]) -> Schema:
    """Make the schema without the later blocks that the testee skips, and the later names of choices that it lacks.

    A testee that is plainly wrong is taken to know everything, and the vectors then say what is wrong.
    """
    if (first := first_layout(schema)) == schema:
        return schema
    probe, known = _Probe(schema, first, pipe), schema
    if "decode" in parts and probe.decoded(RawSnapshot.least(schema, "seat")) is not None:
        known = replace(known, blocks=tuple(probe.named(block) for block in schema.blocks if probe.reads(block)))
    if "encode" in parts and probe.encoded(schema.command, {}) is not None:
        blocks = tuple(probe.named(block) for block in schema.command_blocks if probe.writes(block))
        known = replace(known, command=probe.named(schema.command), command_blocks=blocks)
    return known


def skipped_parts(schema: Schema, known: Schema) -> Iterator[tuple[str, str]]:
    """Yield the name of each part that `known` lacks, and what the testee does about it."""
    kept = {layout.name: layout for layout in (*known.blocks, known.command, *known.command_blocks)}
    for layout in (*schema.blocks, schema.command, *schema.command_blocks):
        if layout.name not in kept:
            does = "skips the optional block" if isinstance(layout, Block) else "never sends the command block"
            yield layout.name, f"it {does} {layout.name}"
            continue
        for field, own in zip(layout.fields, kept[layout.name].fields, strict=True):
            if lacking := field.choices[len(own.choices) :]:
                name = f"{layout.name}.{field.name}"
                yield name, f"it has only a number for {', '.join(lacking)} in {name}"


class _Probe:
    """A way to ask a testee what it knows. It never asks about the first layout's parts, which are required."""

    def __init__(self, schema: Schema, first: Schema, pipe: Pipe) -> None:
        self._schema, self._pipe = schema, pipe
        self._first = {layout.name: layout for layout in (*first.blocks, first.command, *first.command_blocks)}

    def decoded(self, snapshot: RawSnapshot) -> dict[str, Any] | None:
        answer = self._ask({"decode": snapshot.data().hex()})
        return answer if isinstance(answer, dict) else None

    def encoded(self, layout: Layout, raws: Raws) -> Any:
        record = self._schema.command
        values = values_of(record, idle_raws(record)) | values_of(layout, {**idle_raws(layout), **raws})
        return self._ask({"encode": values})

    def reads(self, block: Block) -> bool:
        seen = None if block.name in self._first else self.decoded(self._with(block, {}))
        return seen is None or block.name in seen

    def writes(self, block: CommandBlock) -> bool:
        """Say whether the testee sends the block. An older encoder may refuse its fields, ignore them, or crash."""
        if block.name in self._first:
            return True
        busy = {field.name: field.low if field.high == field.idle else field.high for field in block.fields}
        answer = self.encoded(block, busy)
        return answer is not None and str(answer).lower() != pack_command(self._schema, {}).hex()

    def named(self, layout: AnyLayout) -> AnyLayout:
        """Keep only the names that the testee has. Even in a later block, it must have a choice's first."""
        fields = []
        for index, field in enumerate(layout.fields):
            count = len(field.choices)
            required = len(self._first[layout.name].fields[index].choices) if layout.name in self._first else 1
            # An open choice spans its bits, which is all that shows once its every value has a name.
            may_be_open = count <= field.high or field.high + 1 + (field.absent is not None) == 2**field.bits
            while may_be_open and count > required and self._lacks_name(layout, field, count - 1):
                count -= 1
            fields.append(replace(field, choices=field.choices[:count]))
        return replace(layout, fields=tuple(fields))

    def _lacks_name(self, layout: Layout, field: Field, raw: int) -> bool:
        if not isinstance(layout, Block):
            return self.encoded(layout, {field.name: raw}) is None
        try:
            held = (self.decoded(self._with(layout, {field.name: raw})) or {})[layout.name]
            value = (held[-1] if layout.many else held)[field.name]
            return bool((value[-1] if field.count > 1 else value) == raw)
        except (LookupError, TypeError):
            return False

    def _with(self, block: Block, raws: Raws) -> RawSnapshot:
        return RawSnapshot.least(self._schema, block.readers[0]).having(block, raws)

    def _ask(self, question: dict[str, Any]) -> Any:
        try:
            return self._pipe.ask(question).get("ok")
        except BreakdownError:
            return None
