"""Defusal's declaration after routine edits, and a small game whose command has blocks."""

from enum import StrEnum, auto
from typing import Annotated

from msgspec.structs import replace

from fusewire.agent_api import Bot
from fusewire.protocol import Carried, GameSpec, InBlock, Record, Simulation, View, Wire, declare, defusal


def changed(schema, block, field, **change):
    """The schema with one field of a snapshot block changed."""

    def own(layout):
        return replace(layout, fields=tuple(replace(f, **change) if f.name == field else f for f in layout.fields))

    return replace(schema, blocks=tuple(own(each) if each.name == block else each for each in schema.blocks))


class Tool(StrEnum):
    BRUSH = auto()
    ROLLER = auto()


PAINTING = InBlock(1, "painting", "Paint the floor.")
SHOUTING = InBlock(7, "shouting", "Be heard.")


class Command(Record, kw_only=True):
    move_x: Annotated[float, Wire("i8", "Walk east.", step="0.01", low=-1, high=1)] = 0.0
    paint: Annotated[bool, Wire("u1", "Hold the tool down."), PAINTING] = False
    tool: Annotated[Tool | int | None, Wire("u7", "Take this up.", press=True), PAINTING] = None
    flow: Annotated[float, Wire("u8", "How fast.", step="0.1", high=20), PAINTING] = 0.0
    shout: Annotated[int | None, Wire("u16", "Shout this number.", press=True), SHOUTING] = None


class Painter(Record):
    painted: Annotated[int, Wire("u16", "Ticks spent painting.")] = 0
    shouts: Annotated[int, Wire("u16", "The sum of its shouts.")] = 0


class Snapshot(View):
    me: Annotated[Painter | None, Carried(1, "The seat.")]


class Painters(Simulation):
    painters: list[Painter] = []  # noqa: RUF012

    def start(self, settings):
        self.painters = [Painter() for _ in range(self.seats)]

    def step(self, commands):
        for painter, command in zip(self.painters, commands, strict=True):
            painter.painted += command.paint
            painter.shouts = (painter.shouts + (command.shout or 0)) % 65536

    def view(self, seat):
        return {} if seat is None else {"me": self.painters[seat]}

    def placements(self):
        return [list(range(self.seats))] if self.tick >= 64 else None


class Shouter(Bot):
    """On every other frame, it paints and shouts."""

    skill = 1.0

    def act(self, seen):
        return Command(paint=True, shout=5) if seen.tick // self.briefing.step % 2 else Command()


SCHEMA = declare("painters", game_id=901, layout_version=1, snapshot=Snapshot, command=Command)
SPEC = GameSpec(
    name="Painters",
    rules="Paint and shout.",
    schema=SCHEMA,
    behaviour_version=1,
    tick_rate=32,
    snapshot_rate=32,
    teams=None,
    seat_range=range(2, 3),
    default_seats=2,
    create="grown:Painters",
    practice_bot="grown:Shouter",
)


def grown_defusal():
    """With one more snapshot block, sound kind and command block, as a later release might have."""
    schema = defusal.SCHEMA
    (sounds,) = (block for block in schema.blocks if block.name == "sounds")
    schema = changed(schema, "sounds", "kind", choices=(*sounds.fields[0].choices, "sneeze"))
    painter = replace(SCHEMA.blocks[0], name="painter", id=200)
    painting = replace(SCHEMA.command_blocks[0], id=200)
    return replace(schema, blocks=(*schema.blocks, painter), command_blocks=(*schema.command_blocks, painting))
