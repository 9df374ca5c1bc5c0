"""A game under test, played through the `Game` interface and the real codec by scripted seats."""

import hashlib
import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import islice, takewhile
from random import Random
from typing import Literal

import numpy as np

from fusewire.agent_api.server.settings import RoomSettings, match_settings
from fusewire.codec.arrays import array_codec_for
from fusewire.conformance.codec.drafts import pack_command
from fusewire.conformance.report import require
from fusewire.protocol import Field, Game, GameSpec, Outcome
from fusewire.protocol.game import SPECTATOR, find_game
from fusewire.protocol.hosting import new_game
from fusewire.protocol.session import MAX_STEP

Style = Literal["idle", "wild", "missing"]
Move = tuple[list[bytes], int]  # a command for each seat, and the ticks that they last
_COMPARED_MOVES = 2000
_WILD_COMMANDS = 64
_LONGEST_HOLD = 60  # moves, which is long enough to run off any arena


@dataclass(frozen=True)
class Terms:
    key: str
    seed: int = 0
    rounds: int | None = None
    minutes: float = 120.0  # of game time, in which a match must end
    timeout: float = 60.0  # for one step

    def to_json(self) -> str:
        return json.dumps(asdict(self))


@dataclass(frozen=True)
class Ending:
    outcome: Outcome
    largest: int  # the bytes of the largest snapshot that a seat was sent


class Trial:
    def __init__(self, terms: Terms, progress: Callable[[], None] = lambda: None) -> None:
        self.terms, self.progress, self.doing = terms, progress, ""
        self._endings: dict[tuple[Style, int], Ending] = {}

    @cached_property
    def spec(self) -> GameSpec:
        return find_game(self.terms.key)

    @property
    def seat_counts(self) -> list[int]:
        """The fewest, the usual and the most."""
        return sorted({min(self.spec.seat_range), self.spec.default_seats, max(self.spec.seat_range)})

    def begin(self, doing: str) -> None:
        """Name what follows, for any failure in it."""
        self.doing = doing
        self.progress()

    def stepped(self, game: Game) -> None:
        self.progress()
        in_time = game.finished or game.tick < self.terms.minutes * 60 * self.spec.tick_rate
        require(in_time, f"it had not ended after {self.terms.minutes:g} minutes of game time")

    def moves(self, style: Style, seats: int) -> Iterator[Move]:
        """Wild seats hold random commands, mostly at the ends of each range. Missing ones also come and go."""
        schema, dice = self.spec.schema, Random(self.terms.seed)
        idle, fields = pack_command(schema, {}), schema.whole_command.fields
        wild = [pack_command(schema, {f.name: _wild(f, dice) for f in fields}) for _ in range(_WILD_COMMANDS)]
        options = {"idle": [idle], "wild": wild, "missing": wild + [idle] * len(wild)}[style]
        held, left = [idle] * seats, [0] * seats
        while True:
            for seat in range(style == "missing", seats):  # there, seat 0 never sends a thing
                if not left[seat]:
                    held[seat], left[seat] = dice.choice(options), dice.choice([1, 1, dice.randint(1, _LONGEST_HOLD)])
                left[seat] -= 1
            yield held.copy(), MAX_STEP if style == "idle" else dice.randint(1, MAX_STEP)

    def ending(self, style: Style, seats: int) -> Ending:
        """Each match is played once, however many checks look at it."""
        self.begin(f"with {seats} {style} seats")
        if (style, seats) not in self._endings:
            table = Table(self, seats)
            for move in self.moves(style, seats):
                table.look()
                if table.game.finished:
                    break
                table.play(move)
            self._endings[style, seats] = Ending(table.game.outcome(), table.largest)
        return self._endings[style, seats]

    def story(self) -> Iterator[str]:
        """A hash of the setup, and then of the state and all snapshots after each move of a wild match."""
        table = Table(self, self.spec.default_seats)
        yield f"in its setup {_hash(json.dumps(table.game.setup().facts).encode())}"
        for move in table.compared_moves():
            table.play(move)
            yield f"by tick {table.game.tick} {_hash(*table.look(), table.game.save())}"


class Table:
    """One match, whose seats and spectator acknowledge every snapshot."""

    def __init__(self, trial: Trial, seats: int) -> None:
        terms, self._trial, self.seats, self.largest = trial.terms, trial, seats, 0
        spec, settings = match_settings(RoomSettings(game=terms.key, seats=seats, rounds=terms.rounds, realtime=False))
        self.game, self._codec = new_game(spec, settings, terms.seed), array_codec_for(spec.schema)
        self._viewers = np.array([*range(seats), SPECTATOR], np.int64)
        self.marks = self.game.marks(self._viewers)
        self._rows = np.zeros(len(self._viewers), self._codec.snapshot_dtype)

    def compared_moves(self) -> Iterator[Move]:
        """Wild ones, for all of a short match or the start of a long one."""
        return takewhile(
            lambda _: not self.game.finished, islice(self._trial.moves("wild", self.seats), _COMPARED_MOVES)
        )

    def play(self, move: Move) -> None:
        (commands, ticks), before = move, self.game.tick
        self.game.step(self._codec.decode_commands(commands), ticks)
        made = self.game.tick - before
        require(made == ticks or (self.game.finished and 0 < made < ticks), f"a step of {ticks} ticks made {made}")
        self._trial.stepped(self.game)

    def look(self) -> list[bytes]:
        self.game.view(self._viewers, self.marks, self.marks.copy(), self._rows)
        snapshots = self._codec.encode(self._rows)
        self.largest = max(self.largest, *map(len, snapshots[:-1]))
        return snapshots


def _wild(field: Field, dice: Random) -> int:
    return dice.choice([field.low, field.high, field.idle, dice.randint(field.low, field.high)])


def _hash(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()


if __name__ == "__main__":
    with open(int(sys.argv[2]), "w", buffering=1) as told:  # noqa: PTH123
        for line in Trial(Terms(**json.loads(sys.argv[1]))).story():
            print(line, file=told)
