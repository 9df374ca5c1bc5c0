"""The generated parts of docs/wire/. Each page calls these from a cog comment, and `make generate` runs cog."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction

from wire_example import COMMAND, SNAPSHOT

from fusewire.codec import decode, encode, to_json
from fusewire.codec.budget import Budget, budget_for
from fusewire.codec.dump import dump_command, dump_snapshot
from fusewire.protocol import API_VERSION, WIRE_VERSION, Block, ErrorCode, Field, session
from fusewire.protocol.declare import HEADER
from fusewire.protocol.defusal import SCHEMA
from fusewire.protocol.game import DEFAULT_GAME, find_game
from fusewire.protocol.quantise import dequantise, quantiser
from fusewire.protocol.schema import Layout

_LIMITS = {
    "BANDWIDTH_CAP": "Bytes a second to a real-time seat, headers included.",
    "MAX_STEP": "Ticks for each lockstep decision.",
    "IN_FLIGHT_SECONDS": "Game time in unanswered frames, after which the server skips.",
    "STALE_TICKS": "Ticks with no new command, after which a seat stands still.",
    "MISSED_DEADLINES": "Lockstep deadlines missed in a row, after which the room stops waiting for a stream.",
    "JOIN_SECONDS": "From opening a stream to its Join.",
    "READY_SECONDS": "From the Welcome to Ready.",
    "MAX_REQUEST_BYTES": "One serialised PlayRequest.",
    "MAX_NAME_LENGTH": "Characters in `Join.name`.",
    "MAX_DEBUG_BYTES": "One seat's entry in `Commands.debug`.",
    "HOLD_SECONDS": "For which a dropped stream keeps its seats.",
    "MAX_REPEATS": "Messages a second that answer a real-time frame again.",
    "ALLOWANCE_SECONDS": "The most thinking time that a stream can have in hand, in a ranked room.",
    "KEEPALIVE_MS": "Between HTTP/2 pings. A client that pings at under half of this may be cut off.",
    "KEEPALIVE_TIMEOUT_MS": "For the answer to a ping.",
}


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", r"\|") for cell in line) + " |" for line in lines)


def header() -> str:
    return _fields(HEADER)


def command(game: str = DEFAULT_GAME) -> str:
    schema = find_game(game).schema
    layout = schema.command
    parts = [f"{layout.meaning} {layout.size} bytes.", _fields(layout, presses=True)]
    for block in schema.command_blocks:
        about = f"An optional [command block](snapshot.md#command-blocks): id {block.id}, length {block.size}."
        parts += [f"### {block.name}", f"{about} {block.meaning}", _fields(block, presses=True)]
    return "\n\n".join(parts)


def block_list(game: str = DEFAULT_GAME) -> str:
    rows = [
        (block.id, f"[{block.name}](#{block.name})", block.size, _counts(block), _form(block), ", ".join(block.readers))
        for block in find_game(game).schema.blocks
    ]
    return table(["Id", "Block", "Record bytes", "Records", "Decodes to", "Readers"], rows)


def blocks(game: str = DEFAULT_GAME) -> str:
    return "\n\n".join(
        f"### {block.name}\n\n{block.meaning}\n\nId {block.id}. Who gets it: {block.audience}\n\n{_fields(block)}"
        for block in find_game(game).schema.blocks
    )


def versions() -> str:
    spec = find_game(SCHEMA.game)
    rows = [
        ("Wire", WIRE_VERSION, "Byte 0 of a snapshot; the Welcome", "The header or the block prefix changes."),
        ("API", API_VERSION, "The Join; the Welcome", "A message or its order changes so that old clients break."),
        ("Defusal's layout", SCHEMA.layout_version, "The header; the Welcome", "Released bytes are read another way."),
        ("Defusal's behaviour", spec.behaviour_version, "The Welcome", "A seed and commands could give another match."),
    ]
    return table(["Version", "Now", "Where", "Rises when"], rows)


def identity(game: str = DEFAULT_GAME) -> str:
    spec = find_game(game)
    return (
        f"Game id {spec.schema.game_id}, key `{game}`, layout version {spec.schema.layout_version}, "
        f"{spec.tick_rate} ticks a second."
    )


def transitions() -> str:
    rows = [(state, f"`{message}`", after) for (state, message), after in session.TRANSITIONS.items()]
    return table(["In state", "The client may send", "Which leads to"], rows)


def error_codes() -> str:
    rows = [(code.number, f"`{code.name}`", f"`{code.status}`", code.meaning) for code in ErrorCode]
    return table(["Number", "Code", "gRPC status", "Meaning"], rows)


def limits() -> str:
    numbers = {name: value for name, value in vars(session).items() if isinstance(value, int | float)}
    declared = {name: value for name, value in numbers.items() if name.isupper() and name != "API_VERSION"}
    if unexplained := declared.keys() - _LIMITS.keys():
        raise LookupError(f"say what {', '.join(sorted(unexplained))} limits, in {__name__}._LIMITS")
    rows = [(f"`{name}`", f"{value:,g}", _LIMITS[name]) for name, value in declared.items()]
    return table(["Limit", "Value", "Of what"], rows)


def rounding() -> str:
    fields = {field.name: field for field in SCHEMA.command.fields}
    cases = {"move_x": (0.125, -0.125, 0.145, 1.004), "yaw": (-90, 359.996, 720.125, -0.125), "pitch": (-90.004,)}
    rows = []
    for name, values in cases.items():
        raws = map(quantiser("command", fields[name]), values)
        rows += [
            (f"`{name}`", value, raw, dequantise(fields[name], raw)) for value, raw in zip(values, raws, strict=True)
        ]
    return table(["Command field", "Value", "Raw", "Decodes to"], rows)


def example_snapshot() -> str:
    data = encode(SNAPSHOT)
    return _example(data, dump_snapshot(data))


def example_command() -> str:
    data = encode(COMMAND)
    return _example(data, dump_command(data, SCHEMA))


def example_json() -> str:
    return f"```json\n{to_json(decode(encode(SNAPSHOT)))}\n```"


def worst_blocks() -> str:
    usual, most = _budgets()
    larger = {share.block: share.bytes for share in most.blocks}
    rows = [(share.block, share.bytes, larger[share.block]) for share in usual.blocks]
    total = ("**Snapshot**", f"**{usual.snapshot_bytes}**", f"**{most.snapshot_bytes}**")
    return table(["Bytes, with each block's prefix", "5v5", "8v8"], [*rows, total])


def worst_costs() -> str:
    usual, most = _budgets()
    rows = [
        (f"`{cost.transport}`", *(f"{n:,}" for n in (cost.downstream, more.downstream, more.margin, cost.upstream)))
        for cost, more in zip(usual.transports, most.transports, strict=True)
    ]
    return table(["Transport", "5v5 down", "8v8 down", "8v8's margin to the cap", "Up"], rows)


def _budgets() -> tuple[Budget, Budget]:
    spec = find_game(SCHEMA.game)
    return budget_for(spec, 10), budget_for(spec, 16)


def _example(data: bytes, lines: Iterable[str]) -> str:
    return "\n".join(["```hex", data.hex("\n", -48), "```", "", "```text", *lines, "```"])


def _counts(block: Block) -> str:
    return str(block.most) if block.least == block.most else f"{block.least} to {block.most}"


def _form(block: Block) -> str:
    return "list" if block.many else "record" if block.least else "record or null"


def _fields(layout: Layout, *, presses: bool = False) -> str:
    headings = ["Byte.bit", "Field", "Type", "Kind", "Legal raw", "Null", "Step", "Meaning"]
    rows = [_field(field) for field in layout.fields]
    if presses:
        headings.insert(-1, "Acts")
        for row, field in zip(rows, layout.fields, strict=True):
            row.insert(-1, "once" if field.press else "held")
    return table(headings, rows)


def _field(field: Field) -> list[object]:
    storage = f"{'i' if field.signed else 'u'}{field.bits}" + (f"[{field.count}]" if field.count > 1 else "")
    kind, meaning = str(field.kind), re.sub(r"(?<=[a-z;] )None", "null", field.meaning).replace("None", "Null")
    if field.choices:
        kind = "open choice" if field.high >= len(field.choices) else kind
        meaning += " " + ", ".join(f"{raw} `{name}`" for raw, name in enumerate(field.choices)) + "."
    step = f"{Fraction(*field.step)} {field.unit}".rstrip() if field.kind in ("number", "angle") else ""
    absent = "" if field.absent is None else field.absent
    place = f"{field.offset // 8}.{field.offset % 8}"
    return [place, f"`{field.name}`", storage, kind, f"{field.low} to {field.high}", absent, step, meaning]
