"""Finding which of a schema's optional parts a testee knows, so that a codec never fails for what was added later."""

from collections.abc import Collection, Iterator
from typing import Any

from msgspec.structs import replace

from fusewire.conformance.codec.drafts import Draft, Raws, idle_raws, pack_command, values_of
from fusewire.conformance.codec.pipe import BreakdownError, Pipe
from fusewire.protocol import Block, Field, Schema
from fusewire.protocol.schema import AnyLayout, CommandBlock, Layout


def known_part(schema: Schema, pipe: Pipe, parts: Collection[str]) -> Schema:
    """The schema without the optional blocks that the testee skips, and the last names of open choices that it lacks.

    A testee that is plainly wrong is taken to know everything, and the vectors then say what is wrong.
    """
    probe, known = _Probe(schema, pipe), schema
    if "decode" in parts and probe.decoded(Draft.least(schema, "seat")) is not None:
        known = replace(known, blocks=tuple(probe.named(block) for block in schema.blocks if probe.reads(block)))
    if "encode" in parts and probe.encoded(schema.command, {}) is not None:
        blocks = tuple(probe.named(block) for block in schema.command_blocks if probe.writes(block))
        known = replace(known, command=probe.named(schema.command), command_blocks=blocks)
    return known


def skipped_parts(schema: Schema, known: Schema) -> Iterator[tuple[str, str]]:
    """The name of each part that `known` lacks, and what the testee does about it."""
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
    def __init__(self, schema: Schema, pipe: Pipe) -> None:
        self._schema, self._pipe = schema, pipe

    def decoded(self, draft: Draft) -> dict[str, Any] | None:
        answer = self._ask({"decode": draft.data().hex()})
        return answer if isinstance(answer, dict) else None

    def encoded(self, layout: Layout, raws: Raws) -> Any:
        record = self._schema.command
        values = values_of(record, idle_raws(record)) | values_of(layout, {**idle_raws(layout), **raws})
        return self._ask({"encode": values})

    def reads(self, block: Block) -> bool:
        seen = None if block.least else self.decoded(self._with(block, {}))
        return seen is None or block.name in seen

    def writes(self, block: CommandBlock) -> bool:
        """An encoder from before the block may refuse its fields, ignore them, or crash on them."""
        busy = {field.name: field.low if field.high == field.idle else field.high for field in block.fields}
        answer = self.encoded(block, busy)
        return answer is not None and str(answer).lower() != pack_command(self._schema, {}).hex()

    def named(self, layout: AnyLayout) -> AnyLayout:
        """With only the names that the testee has. Every codec must have a choice's first."""
        fields = []
        for field in layout.fields:
            count = len(field.choices)
            # An open choice spans its bits, which is all that shows once its every value has a name.
            may_be_open = count <= field.high or field.high + 1 + (field.absent is not None) == 2**field.bits
            while may_be_open and count > 1 and self._lacks_name(layout, field, count - 1):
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

    def _with(self, block: Block, raws: Raws) -> Draft:
        return Draft.least(self._schema, block.readers[0]).having(block, raws)

    def _ask(self, question: dict[str, Any]) -> Any:
        try:
            return self._pipe.ask(question).get("ok")
        except BreakdownError:
            return None
