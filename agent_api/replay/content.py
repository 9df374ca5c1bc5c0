"""What a replay's records hold. Stored files depend on these names: add fields with defaults, and change none."""

from typing import Any

import msgspec

from fusewire.protocol.session import Forfeit


class Opening(msgspec.Struct, frozen=True, kw_only=True):
    """All that is fixed for the match."""

    game: str
    behaviour_version: int
    schema_json: str
    setup: bytes  # a fusewire.v1.Setup, with the floor plan even if the seats were not sent it
    room: str
    began: str  # ISO 8601, UTC
    seed: str  # in decimal, since it has 128 bits
    seats: int
    teams: list[int]  # by seat
    map: str | None
    rounds: int | None
    motor_seats: list[int]
    tick_rate: int
    step: int
    realtime: bool
    layout: bool
    names: dict[int, str]  # by seat, of those who were there at the start
    ranked: bool = False


class Shown(msgspec.Struct, frozen=True, array_like=True):
    """The snapshots that one viewer got during a chunk. Together, they compress far better than by tick."""

    ticks: list[int]
    snapshots: list[bytes]
    marks: list[bytes]  # for each: the viewer's sent and acknowledged marks, with which it can be made again

    def __post_init__(self) -> None:
        if not len(self.ticks) == len(self.snapshots) == len(self.marks):
            raise ValueError("a viewer's lists differ in length")


class _Stretch(msgspec.Struct, frozen=True, kw_only=True):
    viewers: dict[int, Shown]  # by seat; -1 is the spectator's view
    hashes: list[tuple[int, bytes]]  # the state at a tick
    debug: list[tuple[int, int, bytes]]  # the tick answered, the seat, and its bytes


class Chunk(_Stretch, frozen=True, kw_only=True):
    """A stretch of the match."""

    steps: list[tuple[int, int, list[bytes]]]  # the tick it began at, its ticks, and each seat's command as applied


class Format1Chunk(_Stretch, frozen=True, kw_only=True):
    """Format 1 joined a step's commands, since they all had one size."""

    steps: list[tuple[int, int, bytes]]

    def split(self, size: int) -> Chunk:
        steps = [
            (tick, ticks, [joined[start : start + size] for start in range(0, len(joined), size)])
            for tick, ticks, joined in self.steps
        ]
        return Chunk(steps=steps, viewers=self.viewers, hashes=self.hashes, debug=self.debug)


class Closing(msgspec.Struct, frozen=True, kw_only=True):
    finished: bool  # false if the match was stopped early
    ticks: int
    state_hash: str
    score: list[int]
    placements: list[list[int]]
    details: dict[str, Any]
    names: dict[int, str]
    debug_cut: list[int]  # the seats whose debug bytes went over their allowance
    forfeits: list[Forfeit] = []
    digest: bytes  # SHA-256 of every byte before this record
