"""A game under test, played through the `Game` interface and the real codec by scripted seats."""

import hashlib
import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import islice, takewhile
from typing import Literal

import numpy as np

from fusewire.agent_api.server.settings import RoomSettings, match_settings
from fusewire.codec.arrays import array_codec_for
from fusewire.conformance.raw_messages import pack_command
from fusewire.conformance.report import require
from fusewire.protocol import Dice, Field, Game, GameSpec, Outcome
from fusewire.protocol.adapter import new_game
from fusewire.protocol.game import SPECTATOR, find_game
from fusewire.protocol.session import MAX_STEP

InputStyle = Literal["idle", "wild", "missing"]
Step = tuple[list[bytes], int]  # a command for each seat, and the ticks that they last
_COMPARED_STEPS = 2000
_WILD_COMMANDS = 64
_LONGEST_HOLD = 60  # steps, which is long enough to run off any arena


@dataclass(frozen=True)
class TrialSettings:
    """The game to check and the limits to hold it to. They travel to the worker as JSON."""

    key: str
    seed: int = 0
    rounds: int | None = None
    minutes: float = 120.0  # of game time, in which a match must end
    timeout: float = 60.0  # for one step

    def to_json(self) -> str:
        return json.dumps(asdict(self))


@dataclass(frozen=True)
class PlayedMatch:
    """What the checks need to know of a finished match."""

    outcome: Outcome
    largest: int  # the bytes of the largest snapshot that a seat was sent


class Trial:
    """One run of the checks on a game. It scripts the seats, and keeps the matches that several checks share."""

    def __init__(self, settings: TrialSettings, progress: Callable[[], None] = lambda: None) -> None:
        self.settings, self.progress, self.doing = settings, progress, ""
        self._endings: dict[tuple[InputStyle, int], PlayedMatch] = {}

    @cached_property
    def spec(self) -> GameSpec:
        return find_game(self.settings.key)

    @property
    def seat_counts(self) -> list[int]:
        """The seat counts to try, which are the fewest, the usual and the most."""
        return sorted({min(self.spec.seat_range), self.spec.default_seats, max(self.spec.seat_range)})

    def begin(self, doing: str) -> None:
        """Name what follows, for any failure in it."""
        self.doing = doing
        self.progress()

    def stepped(self, game: Game) -> None:
        self.progress()
        in_time = game.finished or game.tick < self.settings.minutes * 60 * self.spec.tick_rate
        require(in_time, f"it had not ended after {self.settings.minutes:g} minutes of game time")

    def steps(self, style: InputStyle, seats: int) -> Iterator[Step]:
        """Script a match. Wild seats hold random commands, mostly at their limits. Missing ones also come and go."""
        schema, dice = self.spec.schema, Dice.seeded(self.settings.seed)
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

    def ending(self, style: InputStyle, seats: int) -> PlayedMatch:
        """Play a match to its end. Each is played once, however many checks look at it."""
        self.begin(f"with {seats} {style} seats")
        if (style, seats) not in self._endings:
            match = ScriptedMatch(self, seats)
            for step in self.steps(style, seats):
                match.snapshots()
                if match.game.finished:
                    break
                match.play(step)
            self._endings[style, seats] = PlayedMatch(match.game.outcome(), match.largest)
        return self._endings[style, seats]

    def trace(self) -> Iterator[str]:
        """Yield a hash of the setup, and then of the state and all snapshots after each step of a wild match."""
        match = ScriptedMatch(self, self.spec.default_seats)
        yield f"in its setup {_hash(json.dumps(match.game.setup().facts).encode())}"
        for step in match.compared_steps():
            match.play(step)
            yield f"by tick {match.game.tick} {_hash(*match.snapshots(), match.game.save())}"


class ScriptedMatch:
    """One match, whose seats and spectator acknowledge every snapshot."""

    def __init__(self, trial: Trial, seats: int) -> None:
        settings, self._trial, self.seats, self.largest = trial.settings, trial, seats, 0
        spec, rules = match_settings(
            RoomSettings(game=settings.key, seats=seats, rounds=settings.rounds, realtime=False)
        )
        self.game, self._codec = new_game(spec, rules, settings.seed), array_codec_for(spec.schema)
        self._viewers = np.array([*range(seats), SPECTATOR], np.int64)
        self.cursors = self.game.marks(self._viewers)
        self._rows = np.zeros(len(self._viewers), self._codec.snapshot_dtype)

    def compared_steps(self) -> Iterator[Step]:
        """Script wild steps for all of a short match, or for the start of a long one."""
        return takewhile(
            lambda _: not self.game.finished, islice(self._trial.steps("wild", self.seats), _COMPARED_STEPS)
        )

    def play(self, step: Step) -> None:
        (commands, ticks), before = step, self.game.tick
        self.game.step(self._codec.decode_commands(commands), ticks)
        made = self.game.tick - before
        require(made == ticks or (self.game.finished and 0 < made < ticks), f"a step of {ticks} ticks made {made}")
        self._trial.stepped(self.game)

    def snapshots(self) -> list[bytes]:
        self.game.view(self._viewers, self.cursors, self.cursors.copy(), self._rows)
        snapshots = self._codec.encode(self._rows)
        self.largest = max(self.largest, *map(len, snapshots[:-1]))
        return snapshots


def _wild(field: Field, dice: Dice) -> int:
    return dice.choice([field.low, field.high, field.idle, dice.randint(field.low, field.high)])


def _hash(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()


if __name__ == "__main__":
    with open(int(sys.argv[2]), "w", buffering=1) as told:  # noqa: PTH123
        for line in Trial(TrialSettings(**json.loads(sys.argv[1]))).trace():
            print(line, file=told)
