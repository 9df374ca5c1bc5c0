"""The bandwidth of a real-time seat at its worst. docs/bandwidth.md has the method.

It is found by encoding the seat's fullest snapshot, and adding the most that each transport can put around it.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from fusewire.codec.codegen import snapshot_encoder
from fusewire.protocol import Block, Field, FusewireError, GameSpec, Schema
from fusewire.protocol.declare import HEADER, classes_of
from fusewire.protocol.quantise import dequantise
from fusewire.protocol.schema import MAX_BLOCK_BYTES, PREFIX_BYTES, ROW_LIMIT
from fusewire.protocol.session import BANDWIDTH_CAP

MAX_RATE = 10_000
Counts = Mapping[str, int]  # of records, by block name

CONVENTION_BYTES = 73  # the headers that published figures assume

_UINT32_FIELD = 1 + 5  # a protobuf tag and the longest varint
_GRPC_PREFIX = 5
_DATA_HEADER = 9  # of an HTTP/2 frame
_TCP = 20 + 12  # with timestamps
_IPV4, _IPV6 = 20, 40
_TLS = 22  # for each TLS 1.3 record
_SEGMENT_PAYLOAD = 1280 - _IPV6 - _TCP - _TLS - _DATA_HEADER  # at the smallest MTU that IPv6 allows
# What the other end's message can draw, each in a segment of its own: two window updates; a ping or its answer.
_CONTROL_WRITES = (2 * 13, 17)


def _delimited(size: int) -> int:
    """Count the bytes of a protobuf field that holds bytes or a message, with its tag and its length."""
    return 1 + math.ceil(size.bit_length() / 7) + size


def frame_bytes(snapshot: int) -> int:
    """Count the bytes of a PlayResponse around one snapshot, with `tick` and `skipped` at their longest."""
    return _delimited(2 * _UINT32_FIELD + _delimited(snapshot))


def answer_bytes(command: int) -> int:
    """Count the bytes of a PlayRequest around one command, with `tick` at its longest."""
    return _delimited(_UINT32_FIELD + _delimited(command))


@dataclass(frozen=True)
class Grpc:
    """One way to run real gRPC. Its cost is counted from the IP header up."""

    name: str
    ipv6: bool
    tls: bool

    @property
    def segment_headers(self) -> int:
        return _TCP + (_IPV6 if self.ipv6 else _IPV4)

    def cost(self, message: int) -> int:
        """Count the message's bytes, and all that the other end's message can make travel the same way."""
        write = self.segment_headers + _TLS * self.tls
        framed = _GRPC_PREFIX + message
        data = framed + math.ceil(framed / _SEGMENT_PAYLOAD) * (_DATA_HEADER + write)
        bare_acknowledgement = self.segment_headers
        return data + sum(size + write for size in _CONTROL_WRITES) + bare_acknowledgement


GRPC_TRANSPORTS = (
    Grpc("grpc", ipv6=False, tls=False),
    Grpc("grpc+ipv6", ipv6=True, tls=False),
    Grpc("grpc+tls", ipv6=False, tls=True),
    Grpc("grpc+tls+ipv6", ipv6=True, tls=True),
)


class BlockCost(msgspec.Struct):
    """One block's part of the worst case, with its prefix."""

    block: str
    records: int
    bytes: int


class Cost(msgspec.Struct):
    """One transport's bytes a second, and how far downstream is below the cap."""

    transport: str
    downstream: int
    upstream: int
    margin: int


class Budget(msgspec.Struct, kw_only=True):
    """The worst case of one game at one seat count. `fusewire budget --json` prints it."""

    game: str
    seats: int
    rate: float  # snapshots a second
    role: str  # whose snapshot the rest describes
    snapshot_bytes: int
    bytes_per_second: int  # downstream, with 73 bytes of headers
    command_bytes: int  # with every block
    cap: int
    costliest: Cost
    transports: list[Cost]
    roles: dict[str, int]  # the bytes of each one's fullest snapshot
    blocks: list[BlockCost]
    extra_bytes_per_second: int  # what the proposed block adds on the costliest transport
    worst_case_hex: str

    def check(self) -> None:
        """Raise `FusewireError` if the worst case is over the cap."""
        if self.costliest.margin < 0:
            raise FusewireError(
                f"{self.game} with {self.seats} seats at {self.rate:g} Hz can send a seat "
                f"{self.costliest.downstream:,} B/s over {self.costliest.transport}, and the cap is {self.cap:,}: "
                "use fewer seats, a lower rate or smaller blocks, or play in lockstep"
            )


def check_cap(spec: GameSpec, seats: int) -> None:
    """Refuse a real-time room in which a seat could be sent more than the cap."""
    budget_for(spec, seats).check()


def budget_for(
    spec: GameSpec, seats: int | None = None, *, rate: float | None = None, role: str | None = None, extra: int = 0
) -> Budget:
    """Work out the worst case, by default for the game's usual seats and rate and its costliest role.

    `extra` is the size of a proposed block, in bytes.
    """
    seats = spec.default_seats if seats is None else seats
    rate = spec.snapshot_rate if rate is None else rate
    spec.check_seats(seats)
    if not 0 < rate <= MAX_RATE:
        raise FusewireError(f"the rate is {rate:g}: give snapshots a second, above 0 and at most {MAX_RATE:,}")
    schema = _with_extra(spec.schema, extra)
    limits = spec.fullest(seats) if spec.fullest else {"seat": [{}]}
    counts = {name: _fullest(schema, candidates) for name, candidates in limits.items()}
    encoded = {name: _encode(schema, own) for name, own in counts.items()}
    role = max(_matching(role, list(encoded)), key=lambda name: len(encoded[name]))
    size, command = len(encoded[role]), schema.longest_command
    shares = [BlockCost(b.name, n, _bytes(b, n)) for b in schema.blocks if (n := counts[role].get(b.name))]
    added = sum(share.bytes for share in shares if share.block not in {block.name for block in spec.schema.blocks})
    costs = _costs(size, command, rate)
    costliest = max(costs, key=lambda cost: cost.downstream)
    return Budget(
        game=spec.key,
        seats=seats,
        rate=rate,
        role=role,
        snapshot_bytes=size,
        bytes_per_second=costs[0].downstream,
        command_bytes=command,
        cap=BANDWIDTH_CAP,
        costliest=costliest,
        transports=costs,
        roles={name: len(data) for name, data in encoded.items()},
        blocks=[BlockCost(HEADER.name, 1, HEADER.size), *shares],
        extra_bytes_per_second=costliest.downstream - max(c.downstream for c in _costs(size - added, command, rate)),
        worst_case_hex=encoded[role].hex(),
    )


def _costs(snapshot: int, command: int, rate: float) -> list[Cost]:
    each_tick = {"convention": (snapshot + CONVENTION_BYTES, command + CONVENTION_BYTES)}
    for grpc in GRPC_TRANSPORTS:
        each_tick[grpc.name] = grpc.cost(frame_bytes(snapshot)), grpc.cost(answer_bytes(command))
    return [
        Cost(name, math.ceil(down * rate), math.ceil(up * rate), BANDWIDTH_CAP - math.ceil(down * rate))
        for name, (down, up) in each_tick.items()
    ]


def _matching(wanted: str | None, roles: list[str]) -> list[str]:
    """Find the roles that have all the wanted words, so that "dead" means either side's."""
    words = set((wanted or "").lower().replace("-", " ").split())
    if matching := [role for role in roles if words <= set(role.lower().split())]:
        return matching
    raise FusewireError(f"no role is called {wanted!r}: choose from {', '.join(roles)}")


def _bytes(block: Block, count: int) -> int:
    return count and PREFIX_BYTES + count * block.size


def _fullest(schema: Schema, candidates: Sequence[Counts]) -> Counts:
    blocks = schema.blocks_for("seat")
    if unknown := {name for counts in candidates for name in counts} - {block.name for block in blocks}:
        raise FusewireError(f"{schema.game}'s `fullest` names {', '.join(sorted(unknown))}: name only a seat's blocks")
    whole = [{block.name: counts.get(block.name, block.most) for block in blocks} for counts in candidates]
    return max(whole, key=lambda counts: sum(_bytes(block, counts[block.name]) for block in blocks))


def _encode(schema: Schema, counts: Counts) -> bytes:
    classes, held = classes_of(schema), list[Any]()
    for block in schema.blocks_for("seat"):
        record = classes.records[block.name](**{field.name: _highest(field) for field in block.fields})
        records = [record] * counts[block.name]
        held.append(records if block.many else next(iter(records), None))
    return snapshot_encoder(schema)(classes.views["seat"](ROW_LIMIT, 0, ROW_LIMIT, *held))


def _highest(field: Field) -> Any:
    value = dequantise(field, field.high)
    return value if field.count == 1 else (value,) * field.count


def _with_extra(schema: Schema, extra: int) -> Schema:
    """Add as many blocks to the schema as those bytes need."""
    free = sorted(set(range(1, 256)) - {block.id for block in schema.blocks})
    if not 0 <= extra <= len(free) * MAX_BLOCK_BYTES:
        raise FusewireError(f"the extra block takes {extra} bytes: give 0 to {len(free) * MAX_BLOCK_BYTES:,}")
    blocks = list(schema.blocks)
    byte = Field(name="byte", kind="integer", offset=0, bits=8, signed=False, low=0, high=255)
    for block_id, start in zip(free, range(0, extra, MAX_BLOCK_BYTES), strict=False):
        most = min(extra - start, MAX_BLOCK_BYTES)
        name = f"proposed_{block_id}"
        blocks.append(
            Block(name=name, size=1, fields=(byte,), id=block_id, least=0, most=most, many=True, readers=("seat",))
        )
    return msgspec.structs.replace(schema, blocks=tuple(sorted(blocks, key=lambda b: b.id))) if extra else schema
