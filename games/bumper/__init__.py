"""Bumper: balls on a round platform push each other into the water. The worked example of docs/games.md."""

from fusewire.games.bumper.blocks import SCHEMA, Arena, Ball, BallState, Command, Event, EventKind, Snapshot
from fusewire.games.bumper.tuning import MAX_SEATS, TICK_RATE
from fusewire.protocol import GameSpec

__all__ = ["SCHEMA", "SPEC", "Arena", "Ball", "BallState", "Command", "Event", "EventKind", "Snapshot"]

SPEC = GameSpec(
    name="Bumper",
    rules="Push the other balls into the water, and stay on the platform as it shrinks.",
    controls="WASD: roll; Arrows: roll",
    schema=SCHEMA,
    behaviour_version=1,
    tick_rate=TICK_RATE,
    snapshot_rate=20,
    teams=None,
    seat_range=range(2, MAX_SEATS + 1),
    default_seats=MAX_SEATS,
    create="fusewire.games.bumper.simulation:Bumper",
    practice_bot="fusewire.games.bumper.bot:PracticeBot",
    renderer="fusewire.games.bumper:renderer/bumper.js",
    fullest=lambda seats: {"seat": [{"balls": seats}]},
)
