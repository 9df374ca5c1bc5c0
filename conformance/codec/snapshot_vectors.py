"""The vectors for decoders, derived from a schema."""

from collections.abc import Iterator, Mapping

from fusewire.conformance.codec.drafts import Draft, illegal_raws, prefixed, unknown_ids
from fusewire.conformance.codec.vector import Vector
from fusewire.protocol.schema import Block, Field, Layout, Reader, Schema

READERS: tuple[Reader, ...] = ("seat", "spectator")
_VALUE = "A field lies at its offset, and its value is raw * numerator / denominator, dividing last."
_RANGE = "A raw value outside its field's range is refused."
_COUNT = "A block holds whole records, from its least count to its most."


def snapshot_vectors(schema: Schema) -> Iterator[Vector]:
    for reader in READERS:
        yield from _views(Draft.least(schema, reader))
    for layout in (schema.header, *schema.blocks):
        base = Draft.least(schema, layout.readers[0] if isinstance(layout, Block) else "seat")
        for field in _free_fields(layout):
            yield from _limits(base, layout, field)
            yield from _special_values(base, layout, field)
        if isinstance(layout, Block):
            yield from _counts(base, layout)
    for reader in READERS:
        yield from _unknown_blocks(Draft.least(schema, reader))
        yield from _envelope(Draft.least(schema, reader))
    yield from _versions(Draft.least(schema, "seat"))
    yield from _cuts(_one_of_each(Draft.least(schema, "seat")))


def _legal(name: str, rule: str, draft: Draft, extra: Mapping[int, bytes] | None = None) -> Vector:
    return Vector(name, rule, decode=draft.data(extra).hex(), ok=draft.decoded())


def _refused(name: str, rule: str, data: bytes, twin: str) -> Vector:
    return Vector(name, rule, refused=True, twin=twin, decode=data.hex())


def _free_fields(layout: Layout) -> list[Field]:
    fixed = () if isinstance(layout, Block) else ("wire_version", "game_id", "layout_version", "block_count")
    return [field for field in layout.fields if field.name not in fixed]


def _one_of_each(draft: Draft) -> Draft:
    return draft.counted({block: max(block.least, 1) for block in draft.records})


def _views(least: Draft) -> Iterator[Vector]:
    name = f"views/{least.reader}"
    yield _legal(f"{name}-least", "A block that is left out decodes to null, or to an empty list.", least)
    yield _legal(f"{name}-every-block", _VALUE, _one_of_each(least))
    yield _legal(f"{name}-most", _COUNT, least.counted({block: block.most for block in least.records}))


def _limits(base: Draft, layout: Layout, field: Field) -> Iterator[Vector]:
    """Its neighbours are at their other end, so a mask that is a bit too wide or narrow shows."""
    name, illegal = f"{layout.name}.{field.name}", dict(illegal_raws(field))
    for end, raw in (("lowest", field.low), ("highest", field.high)):
        if end == "highest" or field.signed or end in illegal:
            others = {other.name: other.low if end == "highest" else other.high for other in _free_fields(layout)}
            draft = base.having(layout, {**others, field.name: raw})
            twin = _legal(f"fields/{name}-{end}", _VALUE, draft)
            yield twin
            if end in illegal:
                data = draft.having(layout, {field.name: illegal[end]}).data()
                yield _refused(f"fields/{name}-past-{end}", _RANGE, data, twin.name)


def _special_values(base: Draft, layout: Layout, field: Field) -> Iterator[Vector]:
    name = f"{layout.name}.{field.name}"

    def at(raw: int) -> Draft:
        return base.having(layout, {field.name: raw})

    if field.absent is not None and name != "header.seat":  # with no seat it is a spectator's view
        yield _legal(f"withheld/{name}", "A field's reserved value decodes to null.", at(field.absent))
        if field.low <= 0 <= field.high:
            yield _legal(f"withheld/{name}-zero", "Zero is a value, and is not null.", at(0))
    for raw, choice in enumerate(field.choices):
        if 0 < raw < field.high:  # the ends are among the limits
            yield _legal(f"fields/{name}-{choice}", "A choice decodes to its name.", at(raw))
    if field.choices and len(field.choices) <= field.high:
        rule = "A kind with no name is passed on as its number."
        yield _legal(f"unknown/{name}", rule, at(len(field.choices)))


def _counts(base: Draft, block: Block) -> Iterator[Vector]:
    name = f"blocks/{block.name}"
    fewest, fullest = base.counted({block: max(block.least, 1)}), base.counted({block: block.most})
    few = _legal(f"{name}-fewest", _COUNT, fewest)
    full = _legal(f"{name}-most", _COUNT, fullest) if block.most > max(block.least, 1) else few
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
        other_view = Draft.least(base.schema, reader)
        if reader not in block.readers:
            rule, how, count = "A known block that is never sent to this reader is refused.", "sent-to", block.most
        elif block.least:
            rule, how, count = "A snapshot without a block that its reader always gets is refused.", "missing-for", 0
        else:
            continue
        data = other_view.counted({block: count}).data()
        yield _refused(f"{name}-{how}-{reader}", rule, data, f"views/{reader}-least")


def _unknown_blocks(least: Draft) -> Iterator[Vector]:
    name, rule = f"unknown/{least.reader}", "A block with an unknown id is skipped by its length."
    draft, free = _one_of_each(least), unknown_ids(least.schema)
    first, last = free[0], free[-1]
    one = _legal(f"{name}-block", rule, draft, {first: prefixed(first, b"\x07")})
    yield one
    yield _legal(f"{name}-longest-block", rule, draft, {last: prefixed(last, bytes(range(255)))})
    yield _legal(f"{name}-block-holding-a-snapshot", rule, draft, {first: prefixed(first, least.data()[:255])})
    yield _legal(f"{name}-every-free-id", rule, draft, {each: prefixed(each, bytes([each])) for each in free})
    rule = "An unknown block still has a rising id, a length above 0, and all its bytes."
    known, extra = list(draft.blocks().values()), prefixed(last, b"\x07")
    wrong = {
        "empty": draft.data({first: prefixed(first, b"")}),
        "cut": draft.around([*known, extra])[:-1],
        "twice": draft.around([*known, extra, extra]),
        "out-of-order": draft.around([extra, *(known or [prefixed(first, b"\x07")])]),
    }
    for how, data in wrong.items():
        yield _refused(f"unknown/{least.reader}-block-{how}", rule, data, one.name)


def _envelope(least: Draft) -> Iterator[Vector]:
    draft, name, twin = _one_of_each(least), f"envelope/{least.reader}", f"views/{least.reader}-every-block"
    blocks, header = list(draft.blocks().values()), draft.schema.header
    order, end = "Block ids rise, from 1.", "The snapshot ends exactly where its last counted block does."
    wrong = [
        ("block-id-0", order, draft.around([prefixed(0, b"\x07"), *blocks])),
        ("byte-after-the-end", end, draft.data() + b"\0"),
        ("count-too-high", end, draft.having(header, {"block_count": len(blocks) + 1}).data()),
    ]
    if blocks:
        wrong.append(("block-twice", order, draft.around([*blocks, blocks[-1]])))
        wrong.append(("count-too-low", end, draft.having(header, {"block_count": len(blocks) - 1}).data()))
    if len(blocks) > 1:
        wrong.append(("blocks-swapped", order, draft.around([*blocks[:-2], blocks[-1], blocks[-2]])))
    for how, rule, data in wrong:
        yield _refused(f"{name}-{how}", rule, data, twin)


def _versions(least: Draft) -> Iterator[Vector]:
    rule = "Another wire version, game or layout version is refused."
    for name in ("wire_version", "game_id", "layout_version"):
        others = {"older": -1, "newer": 1} if name != "game_id" else {"low-byte": -1, "high-byte": 256}
        for how, change in others.items():
            data = least.having(least.schema.header, {name: least.header[name] + change}).data()
            yield _refused(f"envelope/{name}-{how}", rule, data, "views/seat-least")


def _cuts(draft: Draft) -> Iterator[Vector]:
    data, rule = draft.data(), "A snapshot that is cut short is refused."
    for length in reversed(range(len(data))):
        yield _refused(f"truncated/to-{length}-bytes", rule, data[:length], "views/seat-every-block")
