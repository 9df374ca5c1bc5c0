"""The bridge and its page exchange these messages. Snapshots and commands stay as the wire's own bytes."""

import struct
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from fusewire.agent_api.replay import Damage, Moment
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec.budget import GRPC_TRANSPORTS, frame_bytes
from fusewire.protocol import FusewireError, GameSpec, Schema
from fusewire.protocol.game import installed_games
from fusewire.protocol.session import BANDWIDTH_CAP

_MOMENT = struct.Struct("<IIII")  # the tick, then the lengths of the snapshot, the command and the debug bytes
_TYPICAL_SNAPSHOT = 300
_HEADER_BYTES = max(each.cost(frame_bytes(_TYPICAL_SNAPSHOT)) for each in GRPC_TRANSPORTS) - _TYPICAL_SNAPSHOT


class Message(msgspec.Struct, tag_field="kind", tag=str.lower, rename="camel", forbid_unknown_fields=True):
    """A message travels as one JSON text."""


class Greeting(Message, kw_only=True):
    """The greeting holds all that is fixed for a match. It comes first, and again for a room's next match."""

    source: str  # the file or the room
    game: dict[str, str | None]
    schema: str
    setup: dict[str, Any]
    seats: list[dict[str, Any]]
    tick_rate: int
    step: int
    realtime: bool
    layout: bool = True  # whether the seats were sent the floor plan too
    snapshot_rate: float  # of a real-time room, which is what the cap applies to
    cap: int = BANDWIDTH_CAP
    header_bytes: int = _HEADER_BYTES  # for each snapshot, on the costliest transport
    last_tick: int | None = None  # of a replay
    my_seat: int | None = None  # the seat that the page plays
    seat_views: bool = False  # whether the page may view any seat
    damage: list[Damage] = []  # of a replay
    stopped_early: bool = False


class Roster(Message):
    """This replaces the greeting's seats, when a served room's players come and go."""

    seats: list[dict[str, Any]]


class Result(Message):
    score: list[int]
    placements: list[list[int]]
    final: bool = False  # no match follows, so the page is not to connect again


class Problem(Message):
    title: str
    text: str
    final: bool = False  # the page is not to connect again


class Handover(Message):
    """Another page now plays this page's seat."""

    final: bool = True


class Heartbeat(Message):
    """This fills a silence, so that the page can tell a quiet connection from a dead one."""


class Start(Message):
    """The page says that somebody is there, so the match may start."""


class View(Message):
    """The page asks for this seat's snapshots or, with None, the spectator's."""

    seat: int | None


Request = Start | View


def pack(moments: Iterable[Moment]) -> bytes:
    """Pack the moments that have a snapshot. Of several answers to one tick, the last one's debug bytes count."""
    packed = []
    for moment in moments:
        if moment.snapshot:
            parts = moment.snapshot, moment.command or b"", moment.debug[-1] if moment.debug else b""
            packed += [_MOMENT.pack(moment.tick, *map(len, parts)), *parts]
    return b"".join(packed)


def as_sentence(error: object) -> str:
    """Errors are written to follow "error:" in a terminal, but on a card they stand alone."""
    text = str(error).rstrip(".")
    return f"{text[:1].upper()}{text[1:]}."


def installed_game(schema: Schema) -> GameSpec | None:
    """Return the game whose renderer can draw this schema's snapshots."""
    spec = installed_games().get(schema.game)
    return spec if spec and spec.schema.shared_with(schema) else None


def make_greeting(
    schema: Schema, setup: pb.Setup, teams: Iterable[int], names: Mapping[int, str], rules: pb.Rules, **more: Any
) -> Greeting:
    spec = installed_game(schema)
    if not rules.tick_rate or not rules.step:
        raise FusewireError("its tick rate and step must be above 0")
    return Greeting(
        game=_game(spec) if spec else {"name": schema.game, "rules": "", "controls": "", "renderer": None},
        schema=schema.to_json(),
        setup=_setup(setup, spec.first_facts if spec else {}),
        seats=[{"seat": seat, "team": team, "name": names.get(seat, "")} for seat, team in enumerate(teams)],
        tick_rate=rules.tick_rate,
        step=rules.step,
        realtime=rules.realtime,
        snapshot_rate=spec.snapshot_rate if spec else rules.tick_rate / rules.step,
        **more,
    )


def _game(spec: GameSpec) -> dict[str, str | None]:
    renderer = spec.renderer and f"games/{spec.key}/{spec.renderer.partition(':')[2].rpartition('/')[2]}"
    return {"name": spec.name, "rules": spec.rules, "controls": spec.controls, "renderer": renderer}


def _setup(setup: pb.Setup, first_facts: Mapping[str, Any]) -> dict[str, Any]:
    plan, floor_plan = setup.floor_plan, None
    if setup.HasField("floor_plan"):
        if not plan.cell_cm or not 0 < len(plan.heights_cm) == plan.columns * plan.rows:
            raise FusewireError("its floor plan does not have a height for each cell")
        floor_plan = {
            "cellCm": plan.cell_cm,
            "columns": plan.columns,
            "rows": plan.rows,
            "heightsCm": [*plan.heights_cm],
        }
    try:
        return {"floorPlan": floor_plan, "facts": msgspec.json.decode(setup.facts_json or "{}") or first_facts}
    except (msgspec.DecodeError, RecursionError):
        raise FusewireError("the facts in its setup are not JSON") from None
