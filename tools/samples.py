"""Random schemas and bytes, for the property tests and the fuzzer. It packs its bytes with no help from a codec."""

from random import Random
from typing import Any

from fusewire.protocol import WIRE_VERSION, Block, Field, Schema
from fusewire.protocol.declare import HEADER
from fusewire.protocol.schema import (
    MAX_BLOCK_BYTES,
    ROW_LIMIT,
    WORD_BITS,
    CommandBlock,
    Kind,
    Layout,
    Reader,
    raw_range,
)

_STEPS = [(1, 1), (1, 100), (1, 64), (3, 2), (7, 1000), (999_983, 1_000_000), (250, 1)]
_READERS: list[tuple[Reader, ...]] = [("seat",), ("spectator",), ("seat", "spectator")]


def random_schema(rng: Random) -> Schema:
    blocks = []
    for block_id in sorted(rng.sample([*range(1, 12), 128, 254, 255], rng.randint(0, 6))):
        layout, many = _layout(rng, f"block_{block_id}"), rng.random() < 0.6
        most = rng.randint(1, min(4, MAX_BLOCK_BYTES // layout["size"])) if many else 1
        least = rng.choice([0, rng.randint(0, most)])
        blocks.append(Block(**layout, id=block_id, least=least, most=most, many=many, readers=rng.choice(_READERS)))
    return Schema(
        wire_version=WIRE_VERSION,
        game="sample",
        game_id=rng.randint(1, 65535),
        layout_version=rng.randint(1, 255),
        header=HEADER,
        blocks=tuple(blocks),
        command=Layout(**_layout(rng, "command")),
        command_blocks=tuple(
            CommandBlock(**_layout(rng, f"command_{block_id}"), id=block_id)
            for block_id in sorted(rng.sample([1, 2, 9, 255], rng.choice([0, 1, 2])))
        ),
    )


def _layout(rng: Random, name: str) -> dict[str, Any]:
    fields: list[Field] = []
    offset, prefix = 0, name if name.startswith("command_") else "field"  # a command's fields all differ in name
    for _ in range(rng.randint(1, 4)):
        word = rng.choice(WORD_BITS)
        if rng.random() < 0.5:
            shapes = [(word, rng.random() < 0.5, rng.choice([1, 1, 2, 5]))]
        else:
            # A cut on a byte's edge would end the word there.
            cuts = sorted(rng.sample([bit for bit in range(word) if bit % 8], rng.randint(1, 4)))
            shapes = [(end - start, False, 1) for start, end in zip([0, *cuts], [*cuts, word], strict=True)]
        for bits, signed, count in shapes:
            shape = {
                "name": f"{prefix}_{len(fields)}",
                "offset": offset,
                "bits": bits,
                "signed": signed,
                "count": count,
            }
            fields.append(Field(**shape, **_meaning(rng, bits, signed, must_idle="command" in name)))  # type: ignore[arg-type]
            offset += bits * count
    return {"name": name, "size": offset // 8, "fields": tuple(fields)}


def _meaning(rng: Random, bits: int, signed: bool, *, must_idle: bool) -> dict[str, Any]:
    floor, ceiling = raw_range(bits, signed)
    low, high = max(floor, -ROW_LIMIT), min(ceiling, ROW_LIMIT)
    kinds: list[Kind] = ["integer", "number", "flag", "angle", "choice"]
    kind, step, choices = rng.choice(kinds if bits <= 8 else kinds[:-1]), (1, 1), tuple[str, ...]()
    if kind == "flag":
        low, high = 0, 1
    elif kind == "angle":
        low, high = 0, rng.randint(0, min(high, 99_999))
        step = (360, high + 1)
    elif kind == "choice":
        low, high = 0, rng.randint(0, high)
        choices = tuple(f"name_{code}" for code in range(rng.choice([high + 1, rng.randint(1, high + 1)])))
    else:
        step = rng.choice(_STEPS) if kind == "number" else step
        if rng.random() < 0.6:
            high = rng.randint(0, high)
            low = rng.randint(low, 0 if must_idle else high)
    spare = [raw for raw in (floor, ceiling, low - 1, high + 1) if floor <= raw <= ceiling and not low <= raw <= high]
    absent = rng.choice([None, *spare])
    return {"kind": kind, "low": low, "high": high, "absent": absent, "step": step, "choices": choices}


def random_record(rng: Random, layout: Layout, **fixed: int) -> bytes:
    """Draw the bytes of a legal record, favouring the edges of each range."""
    whole = 0
    for field in layout.fields:
        for index in range(field.count):
            inside = rng.randint(field.low, field.high)
            raw = rng.choice([field.low, field.high, inside, inside, inside if field.absent is None else field.absent])
            whole |= fixed.get(field.name, raw) % (1 << field.bits) << field.offset + index * field.bits
    return whole.to_bytes(layout.size, "little")


def random_command(rng: Random, schema: Schema) -> bytes:
    sent = [block for block in schema.command_blocks if rng.random() < 0.6]
    blocks = [bytes([block.id, block.size]) + random_record(rng, block) for block in sent]
    return random_record(rng, schema.command) + b"".join(blocks)


def random_snapshot(rng: Random, schema: Schema, *, unknown_blocks: int = 0) -> bytes:
    spectating = rng.random() < 0.3
    payloads = {
        block.id: b"".join(random_record(rng, block) for _ in range(rng.randint(block.least, block.most)))
        for block in schema.blocks_for("spectator" if spectating else "seat")
    }
    unused = sorted(set(range(1, 256)) - {block.id for block in schema.blocks})
    for _ in range(unknown_blocks):
        payloads[rng.choice([unused[0], unused[-1], rng.choice(unused)])] = rng.randbytes(rng.randint(1, 9))
    blocks = [bytes([block_id, len(payload)]) + payload for block_id, payload in sorted(payloads.items()) if payload]
    fixed = {name: getattr(schema, name) for name in ("wire_version", "game_id", "layout_version")}
    seat = 255 if spectating else rng.randint(0, 254)
    return random_record(rng, HEADER, **fixed, seat=seat, block_count=len(blocks)) + b"".join(blocks)


def mutated(rng: Random, data: bytes) -> bytes:
    """Make one small change, of a kind that a faulty writer or a cut connection makes."""
    at = rng.randrange(len(data) + 1)
    before, here, after = data[:at], data[at : at + 1], data[at + 1 :]
    return rng.choice(
        [
            before + bytes(byte ^ 1 << rng.randrange(8) for byte in here) + after,
            before + bytes((byte + rng.choice([-1, 1])) % 256 for byte in here) + after,
            before + bytes([rng.choice([0, 127, 128, 255])]) + after,
            before + rng.randbytes(1) + here + after,
            before + after,
            before,
        ]
    )
