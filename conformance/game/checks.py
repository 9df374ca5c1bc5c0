"""What every game must do."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from itertools import zip_longest
from pkgutil import resolve_name
from typing import get_args

from fusewire.agent_api import Bot
from fusewire.codec.budget import budget_for
from fusewire.conformance.game.trial import InputStyle, PlayedMatch, ScriptedMatch, Trial
from fusewire.conformance.report import require
from fusewire.matches.local import LocalMatch
from fusewire.matches.skills import with_skill
from fusewire.protocol import Outcome
from fusewire.protocol.game import installed_games

FIRST = "spec/loads"  # every other check needs what this one checks
_STEPS_BETWEEN_RESTORES = 10


@dataclass(frozen=True)
class GameCheck:
    """One rule for games, and the function that raises BrokenRuleError if a game breaks it."""

    name: str
    rule: str
    run: Callable[[Trial], object]


def _loads(trial: Trial) -> None:
    for seats in trial.spec.seat_range:
        trial.begin(f"with {seats} seats")
        match = ScriptedMatch(trial, seats)
        json.dumps(match.game.setup().facts, allow_nan=False)
        require(match.game.tick == 0 and not match.game.finished, "a new match must be at tick 0, and not over")
        match.snapshots()


def _described(trial: Trial) -> None:
    spec = trial.spec
    for name, text in {"name": spec.name, "rules": spec.rules, "controls": spec.controls or "none"}.items():
        require(text.strip() and text.isprintable(), f"its {name} must be one line of text")
    twins = [key for key, other in installed_games().items() if other.schema.game_id == spec.schema.game_id]
    require(twins == [spec.key], f"{' and '.join(twins)} share the game id {spec.schema.game_id}")
    if spec.renderer:
        package, _, path = spec.renderer.partition(":")
        require(files(package).joinpath(path).is_file(), f"its renderer {spec.renderer} is not installed with it")


def _bots_finish(trial: Trial) -> None:
    spec, settings, counts = trial.spec, trial.settings, trial.seat_counts
    bot = resolve_name(spec.practice_bot)
    is_bot = isinstance(bot, type) and issubclass(bot, Bot) and hasattr(bot, "skill")
    require(is_bot, f"{spec.practice_bot} must be a subclass of Bot, with a `skill` attribute")
    for seats, skill in ((counts[0], 0.0), (counts[-1], 0.5), (spec.default_seats, 1.0)):
        trial.begin(f"with {seats} bots of skill {skill:g}")
        bots = [with_skill(bot, skill)] * (spec.teams or seats)
        match = LocalMatch(bots, seed=settings.seed, game=spec.key, seats=seats, rounds=settings.rounds)
        while not match.game.finished:
            match.advance()
            trial.stepped(match.game)
        _require_placed(trial, seats, match.game.outcome())


def _ends(style: InputStyle) -> Callable[[Trial], object]:
    return lambda trial: [trial.ending(style, seats) for seats in trial.seat_counts]


def _endings(trial: Trial) -> Iterator[tuple[int, PlayedMatch]]:
    return ((seats, trial.ending(style, seats)) for style in get_args(InputStyle) for seats in trial.seat_counts)


def _placed(trial: Trial) -> None:
    for seats, ending in _endings(trial):
        _require_placed(trial, seats, ending.outcome)


def _require_placed(trial: Trial, seats: int, outcome: Outcome) -> None:
    trial.spec.check_outcome(outcome, seats)
    json.dumps([outcome.details, outcome.scoreboard], allow_nan=False)


def _replays(trial: Trial) -> None:
    trace = list(trial.trace())
    _require_same(trial, trace, trial.trace(), "a second match in one process")
    # With other hashes, a set of strings comes out in another order.
    environment = {**os.environ, "PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"}
    reading, writing = os.pipe()
    command = [sys.executable, "-P", "-m", Trial.__module__, trial.settings.to_json(), str(writing)]
    with subprocess.Popen(command, env=environment, pass_fds=[writing]), os.fdopen(reading) as told:
        os.close(writing)
        _require_same(trial, trace, map(str.strip, told), "the match in another process")


def _require_same(trial: Trial, trace: list[str], again: Iterable[str], what: str) -> None:
    for first, second in zip_longest(trace, again):
        trial.progress()
        when = (first or second).rpartition(" ")[0]
        require(first == second, f"{what} differs {when}: draw all chance from the seed, and keep no global state")


def _views_change_nothing(trial: Trial) -> None:
    watched, unseen = (ScriptedMatch(trial, trial.spec.default_seats) for _ in range(2))
    for step in watched.compared_steps():
        watched.snapshots()
        watched.play(step)
        unseen.play(step)
        require(watched.game.save() == unseen.game.save(), f"by tick {watched.game.tick}, a watched match differs")


def _restores(trial: Trial) -> None:
    original = ScriptedMatch(trial, trial.spec.default_seats)
    for number, step in enumerate(original.compared_steps()):
        if number == 0 or number % _STEPS_BETWEEN_RESTORES == 1:  # even a very short match is restored in play
            copy = ScriptedMatch(trial, original.seats)
            copy.game.restore(original.game.save())
            copy.cursors = original.cursors.copy()
        original.play(step)
        copy.play(step)
        alike = copy.snapshots() == original.snapshots() and copy.game.save() == original.game.save()
        require(alike, f"by tick {original.game.tick}, a restored match differs")


def _fits(trial: Trial) -> None:
    for seats in trial.spec.seat_range:
        budget_for(trial.spec, seats).check()


def _budget_is_true(trial: Trial) -> None:
    for seats, ending in _endings(trial):
        worst = budget_for(trial.spec, seats).snapshot_bytes
        require(ending.largest <= worst, f"a snapshot took {ending.largest} bytes, and `fullest` allows {worst}")


_HARMLESS = "raise nothing, leave every snapshot legal, and let the match end."
CHECKS = (
    GameCheck(FIRST, "The game loads, and starts a match for each seat count.", _loads),
    GameCheck("spec/described", "It has a name, one line of rules, its own id, and any renderer it names.", _described),
    GameCheck("ending/bots", "Practice bots alone finish a match, at any skill.", _bots_finish),
    GameCheck("ending/idle", "A match ends if nobody moves.", _ends("idle")),
    GameCheck("inputs/wild", f"Commands at the ends of their ranges {_HARMLESS}", _ends("wild")),
    GameCheck("inputs/missing", f"Seats that send nothing, or come and go, {_HARMLESS}", _ends("missing")),
    GameCheck("seed/replays", "The same seed and commands give the same match, in any process.", _replays),
    GameCheck("seed/views", "Making a snapshot changes nothing.", _views_change_nothing),
    GameCheck("seed/restores", "A restored match goes on as the saved one does.", _restores),
    GameCheck("placements/cover", "Placements hold each seat once, with a score for each team.", _placed),
    GameCheck("cap/fits", "The fullest snapshot fits the cap, for each seat count.", _fits),
    GameCheck("cap/true", "No real snapshot is larger than the budget's worst case.", _budget_is_true),
)
