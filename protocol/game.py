"""What a game gives the room. The room owns seats and the clock; the game owns the arena."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from fusewire.protocol.errors import FusewireError
from fusewire.protocol.floor_plan import FloorPlan
from fusewire.protocol.rows import Rows
from fusewire.protocol.schema import Schema
from fusewire.protocol.session import MAX_STEP

Seats = NDArray[np.int64]  # seat numbers, or SPECTATOR
Cursors = NDArray[np.int64]  # a row for each viewer: how far it has read. Only the game looks inside.
SPECTATOR = -1
DEFAULT_GAME = "defusal"
MAX_SEATS = 255  # the header holds a seat in one byte, and keeps a value for spectators


@dataclass(frozen=True)
class MatchSettings:
    """The choices that are made before a match. With the seed and the commands, they decide all of it."""

    seats: int
    map: str | None = None  # what the game's `read_map` returned; None for its default
    rounds: int | None = None  # stop after this many
    motor_seats: frozenset[int] = frozenset()  # the seats under the motor model
    behaviour: int | None = None  # an earlier behaviour version, to replay what is stored; None for the newest


@dataclass(frozen=True)
class Setup:
    """The facts that never change during a match. They are sent once, in the Welcome."""

    floor_plan: FloorPlan | None = None
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Stage:
    """A finished part of a match, such as a round, for those who follow it."""

    title: str
    winner: int
    how: str
    score: Sequence[int]


@dataclass(frozen=True)
class Outcome:
    """The standing of a match, so far or at its end."""

    score: Sequence[int]  # by team
    placements: Sequence[Sequence[int]]  # groups of seats, best first; a group is a tie
    scoreboard: Sequence[Mapping[str, int]]  # by seat
    details: Mapping[str, Any]  # the game's own part of the JSON result


class Game(Protocol):
    """A game is one match, as a room runs it. The same settings, seed and commands give the same match, bit for bit."""

    @property
    def tick(self) -> int:
        """This is the number of ticks that have been played."""

    @property
    def finished(self) -> bool:
        """This says whether the match is over."""

    def setup(self) -> Setup:
        """Return the floor plan and the facts for the Welcome."""

    def step(self, commands: Rows, ticks: int) -> None:
        """Advance with a command row for each seat. Presses act on the first tick only."""

    def marks(self, viewers: Seats) -> Cursors:
        """Make the cursors of viewers who arrive now, and are owed nothing from the past."""

    def view(self, viewers: Seats, sent: Cursors, acknowledged: Cursors, rows: Rows) -> None:
        """Fill a snapshot row for each viewer, and move `sent` past what those rows hold.

        `acknowledged` is what `sent` became with the newest snapshot that the viewer confirmed.
        The caller owns both, so the game's state never depends on the network.
        """

    def stages(self, start: int) -> Sequence[Stage]:
        """List the finished stages, from number `start` on."""

    def outcome(self) -> Outcome:
        """Return the standing of the match so far."""

    def save(self) -> bytes:
        """Return the whole state, as the same bytes on every machine.

        The state hash covers these bytes. If they can differ between releases that play alike, as raw memory does,
        add a method `values()` that returns the values which decide play, and the hash covers that instead.
        """

    def restore(self, saved: bytes) -> None:
        """Go back to a state that `save` returned."""


@dataclass(frozen=True, kw_only=True)
class GameSpec:
    """A game, as the `fusewire.games` entry point names it.

    Code is named by import string, so that a client can read the schema without loading it.
    """

    name: str
    rules: str  # in one line
    controls: str = ""  # for a person, in one line
    schema: Schema
    behaviour_version: int  # raised by anything that changes an outcome
    earlier_behaviours: Collection[int] = ()  # those that `create` still plays, when MatchSettings asks for one
    tick_rate: int
    snapshot_rate: int
    teams: int | None  # equal teams of consecutive seats; None for a free-for-all
    seat_range: range
    default_seats: int
    create: str  # a Simulation subclass, or what makes a Game from MatchSettings and a seed of up to 128 bits
    practice_bot: str  # a Bot subclass with a `skill` attribute
    renderer: str | None = None  # the ES module that draws it, as "package:folder/file.js"; its folder is served
    read_map: str | None = None  # called with a map's name or path, or None for the default; returns its checked text
    # For a seat count: each role's fullest snapshots, as counts of records by block name.
    fullest: Callable[[int], Mapping[str, Sequence[Mapping[str, int]]]] | None = None
    # What the viewer gives the renderer for a match whose setup has no facts, as it was played before any were sent.
    first_facts: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not 0 < self.snapshot_rate <= self.tick_rate or self.tick_rate % self.snapshot_rate:
            raise ValueError("tick_rate must be a whole multiple of snapshot_rate")
        if self.tick_rate > self.snapshot_rate * MAX_STEP:
            raise ValueError(f"there must be a snapshot at least every {MAX_STEP} ticks")
        if self.default_seats not in self.seat_range:
            raise ValueError("default_seats must be in seat_range")
        if not all(1 <= seats <= MAX_SEATS and seats % (self.teams or 1) == 0 for seats in self.seat_range):
            raise ValueError(f"each count in seat_range must be from 1 to {MAX_SEATS}, and make equal teams")

    @property
    def key(self) -> str:
        """This is the name that `--game` takes."""
        return self.schema.game

    @property
    def seats_in_words(self) -> str:
        counts = self.seat_range
        return f"{counts[0]} to {counts[-1]}" if counts.step == 1 < len(counts) else ", ".join(map(str, counts))

    def can_simulate(self, behaviour: int) -> bool:
        return behaviour == self.behaviour_version or behaviour in self.earlier_behaviours

    def team_of(self, seat: int, seats: int) -> int:
        """Return the team of a seat in a match of so many seats."""
        return seat * self.teams // seats if self.teams else seat

    def seats_by_team(self, seats: int) -> list[list[int]]:
        """List each team's seats in a match of so many seats."""
        return [
            [seat for seat in range(seats) if self.team_of(seat, seats) == team] for team in range(self.teams or seats)
        ]

    def check_seats(self, seats: int) -> None:
        if seats not in self.seat_range:
            others = " or ".join(games_seating(seats))
            instead = f", or a game that can: {others}" if others else ""
            raise FusewireError(f"{self.key} cannot seat {seats}: choose from {self.seats_in_words}{instead}")

    def check_outcome(self, outcome: Outcome, seats: int) -> None:
        groups, teams = [list(group) for group in outcome.placements], self.teams or seats
        placed = sorted(seat for group in groups for seat in group)
        if placed != list(range(seats)) or not all(group and group == sorted(group) for group in groups):
            raise FusewireError(f"the placements are {groups}: they need each seat once, in rising order in its group")
        if len(outcome.score) != teams or not all(type(each) is int and 0 <= each < 2**32 for each in outcome.score):
            raise FusewireError(f"the score is {outcome.score}: it needs {teams} whole numbers from 0, by team")
        if len(outcome.scoreboard) != seats or len({tuple(line) for line in outcome.scoreboard}) != 1:
            raise FusewireError("each seat needs the same tallies")


_games: dict[str, GameSpec] = {}
_broken: dict[str, str] = {}


@cache
def _entries() -> dict[str, list[EntryPoint]]:
    found = entry_points(group="fusewire.games")
    return {key: list(found.select(name=key)) for key in sorted(found.names)}


def game_if_installed(key: str) -> GameSpec | None:
    """Load one game, or return None. No other is imported, so none can slow or stop those who do not play it."""
    if key in _entries() and key not in _games and key not in _broken:
        entry, *twins = _entries()[key]
        try:
            if twins:
                raise ValueError("another package has a game of this name")
            spec = entry.load()
            if not isinstance(spec, GameSpec) or spec.key != key:
                raise ValueError(f"it must name a GameSpec whose schema is declared as {key!r}")
            _games[key] = spec
        except Exception as error:  # anyone's code
            _broken[key] = f"the entry point {entry.value} does not load: {type(error).__name__}: {error}"
    return _games.get(key)


@cache
def installed_games() -> Mapping[str, GameSpec]:
    """Load every game, and return them in order of key. Those that do not load are in `broken_games`."""
    for key in _entries():
        if game_if_installed(key):
            _games[key] = _games.pop(key)
    return _games


def broken_games() -> Mapping[str, str]:
    """Say what is wrong with each game that does not load, by key."""
    installed_games()
    return _broken


def games_seating(seats: int) -> dict[str, GameSpec]:
    return {key: spec for key, spec in installed_games().items() if seats in spec.seat_range}


def check_key(key: str) -> None:
    """Refuse a game that is not installed. This runs no game's code."""
    if key not in _entries():
        raise FusewireError(f"no game is called {key!r}: choose one of {', '.join(_entries())}")


def find_game(key: str) -> GameSpec:
    """Return the installed game with a key such as "defusal", or raise `FusewireError`."""
    if spec := game_if_installed(key):
        return spec
    check_key(key)
    raise FusewireError(f"{key} is broken, so mend or uninstall it: {_broken[key]}")
