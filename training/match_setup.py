"""An environment's options decide where its matches start, and who plays each seat. This module works out both."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fusewire.agent_api import Bot
from fusewire.games.defusal import SPEC
from fusewire.games.defusal.arena import Arena, arena_for
from fusewire.games.defusal.game import begin_match, check_room
from fusewire.games.defusal.maps import read_map
from fusewire.games.defusal.state import MATCH, Bytes, Level, blank_states
from fusewire.jit.structs import view
from fusewire.matches.skills import PRESETS, STYLES, with_skill
from fusewire.protocol import FusewireError, MatchSettings
from fusewire.training import kernels
from fusewire.training.interface import Interface
from fusewire.training.options import Options, Policy
from fusewire.training.routes import Routes, routes_for

if TYPE_CHECKING:
    from fusewire.matches.scenarios import Scenario

_SHUFFLES = 64  # of the spawns, for a scenario that leaves players on them
_GOALS = {"win": kernels.ROUND, "plant": kernels.PLANT, "eliminate": kernels.ELIMINATE}
_BOTS = {"sentry": "fusewire.matches.scenarios:Sentry", "reference": SPEC.practice_bot}


@dataclass(frozen=True, eq=False)
class MatchTemplate:
    """A template is what new matches are copied from: a map's spawns, or a scenario."""

    arena: Arena
    settings: MatchSettings
    starts: Bytes  # a new match is a copy of one of these, with a key of its own
    ending: int
    step: int
    present: tuple[tuple[int, ...], ...]  # the seats that start alive, by team
    tested: int = 0  # the team that learns, if only one does
    opponent: str | None = None
    layout: bool = True

    @property
    def seats(self) -> int:
        return self.settings.seats

    @cached_property
    def level(self) -> Level:
        return self.arena.level()

    @cached_property
    def identity(self) -> str:
        """A text that is equal for templates whose matches can change places."""
        level = self.level
        terms = f"{self.ending} {self.step} {self.tested} {level.heights.shape}".encode()
        arrays = level.heights, level.landmarks, level.rules, self.starts
        return hashlib.sha256(b"".join([terms, *(each.tobytes() for each in arrays)])).hexdigest()

    @cached_property
    def routes(self) -> Routes:
        return routes_for(self.arena.map)


def templates_for(options: Options) -> list[MatchTemplate]:
    if options.scenario == (None,):
        templates = [_on_map(name, options) for name in options.map]
    elif (options.map, options.seats, options.rounds, options.episode) != ((None,), None, None, "round"):
        raise FusewireError("a scenario is one round with its own map and seats: leave out map, seats, rounds, episode")
    else:
        templates = [_in_scenario(_scenario(each), options) for each in options.scenario]
    if len(templates) > options.matches:
        raise FusewireError(f"each match keeps one map or scenario: give at most {options.matches}, or more matches")
    if len({(each.step, each.present, each.tested, each.opponent) for each in templates}) > 1:
        raise FusewireError("the scenarios differ in step, side, opponent or numbers of players: make those the same")
    return templates


def _on_map(name: str | None, options: Options) -> MatchTemplate:
    seats = SPEC.default_seats if options.seats is None else options.seats
    SPEC.check_seats(seats)
    map_text = read_map(name)
    arena, start = arena_for(map_text), blank_states(1, seats)
    check_room(arena, seats)
    under_motor = frozenset(() if options.motor is False else range(seats))
    settings = MatchSettings(seats, map_text, options.rounds, under_motor)
    begin_match(view(MATCH, start, 0), settings, seed=0)
    ending = kernels.WHOLE_MATCH if options.episode == "match" else kernels.ROUND
    step = Interface().step if options.step is None else options.step
    return MatchTemplate(arena, settings, start, ending, step, tuple(map(tuple, SPEC.seats_by_team(seats))))


def _scenario(given: Any) -> "Scenario":
    from fusewire.matches.scenarios import Scenario  # it loads the server, which most training never needs

    if not isinstance(given, Scenario | str | PathLike):
        raise FusewireError(f"`scenario` is {given!r}: give a drill's name, a TOML file or a Scenario")
    return given if isinstance(given, Scenario) else Scenario.load(given)


def _in_scenario(scenario: "Scenario", options: Options) -> MatchTemplate:
    scenario = scenario.but(**options.model_dump(include={"step", "motor"}, exclude_none=True))
    sides = scenario.attackers, scenario.defenders
    size, map_text = max(map(len, sides)), read_map(scenario.map)
    shuffled = size > 1 and any(player.at is None for side in sides for player in side)
    games = [scenario.arranged(seed, map_text) for seed in range(_SHUFFLES if shuffled else 1)]
    return MatchTemplate(
        arena_for(map_text),
        scenario.settings(map_text),
        np.array([np.frombuffer(game.save(), np.uint8) for game in games]),
        _GOALS[scenario.goal],
        scenario.step,
        tuple(tuple(range(team * size, team * size + len(side))) for team, side in enumerate(sides)),
        int(scenario.side == "defend"),
        scenario.opponent,
        scenario.layout,
    )


class BotSeats(NamedTuple):
    """The seats of one team that a Bot plays."""

    bot: type[Bot]
    skill: float | None  # in place of its own
    seats: list[int]


@dataclass
class SeatAssignment:
    """This says who plays each seat: the learner, a frozen policy, the script, a Bot, or nobody."""

    learners: list[int]
    script_skill: float
    frozen: list[tuple[Policy, list[int]]] = field(default_factory=list)
    scripted: list[int] = field(default_factory=list)
    bots: list[BotSeats] = field(default_factory=list)


def seating_for(options: Options, template: MatchTemplate, *, alone: bool) -> SeatAssignment:
    """With `alone`, one seat learns."""
    everyone = [seat for team in template.present for seat in team]
    opponent = template.opponent if options.opponent is None else options.opponent
    usual = list(template.present[template.tested]) if opponent is not None or alone else everyone
    learners = list(options.learners or usual[: 1 if alone else None])
    if len(set(learners) & set(everyone)) != len(learners) or (alone and len(learners) > 1):
        raise FusewireError(f"`learners` is {learners}: choose {'one' if alone else 'each once'} from {everyone}")
    seating = SeatAssignment(learners, PRESETS["normal"] if options.skill is None else options.skill)
    for team in template.present:
        seats = [seat for seat in team if seat not in learners]
        player = options.teammates if len(seats) < len(team) else "scripted" if opponent is None else opponent
        if not seats:
            continue
        if isinstance(player, type) or (isinstance(player, str) and player.partition(":")[0] in _BOTS):
            seating.bots.append(BotSeats(*_bot_and_skill(player, options.skill), seats))
        elif callable(player):
            seating.frozen.append((player, seats))
        elif player == "scripted":
            seating.scripted += seats
    return seating


def _bot_and_skill(player: type[Bot] | str, skill: float | None) -> tuple[type[Bot], float | None]:
    """The `skill` option reaches the reference bot, and any subclass that has not chosen a skill of its own."""
    if isinstance(player, str):
        name, _, named_skill = player.partition(":")
        player = resolve_name(_BOTS[name])
        assert isinstance(player, type)
        if named_skill in STYLES:
            return with_skill(player, named_skill), skill
        if named_skill:
            return player, float(named_skill)
    chooser = next((each for each in player.__mro__ if "skill" in vars(each)), None)
    return player, skill if chooser and chooser is resolve_name(SPEC.practice_bot) else None
