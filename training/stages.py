"""Where matches start: on a map's spawns, or in a scenario."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from fusewire.games.defusal import SPEC
from fusewire.games.defusal.arena import Arena, arena_for
from fusewire.games.defusal.game import begin_match, check_room
from fusewire.games.defusal.maps import read_map
from fusewire.games.defusal.state import MATCH, Bytes, Level, blank_states
from fusewire.jit.structs import view
from fusewire.protocol import FusewireError, MatchSettings
from fusewire.training import kernels
from fusewire.training.interface import Interface
from fusewire.training.options import Options
from fusewire.training.routes import Routes, routes_for

if TYPE_CHECKING:
    from fusewire.matches.scenarios import Scenario

_SHUFFLES = 64  # of the spawns, for a scenario that leaves players on them
_GOALS = {"win": kernels.ROUND, "plant": kernels.PLANT, "eliminate": kernels.ELIMINATE}


@dataclass(frozen=True, eq=False)
class Stage:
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
        """A text that is equal for stages whose matches can change places."""
        level = self.level
        terms = f"{self.ending} {self.step} {self.tested} {level.heights.shape}".encode()
        arrays = level.heights, level.landmarks, level.rules, self.starts
        return hashlib.sha256(b"".join([terms, *(each.tobytes() for each in arrays)])).hexdigest()

    @cached_property
    def routes(self) -> Routes:
        return routes_for(self.arena.map)


def stages_for(options: Options) -> list[Stage]:
    if options.scenario == (None,):
        stages = [_on_map(name, options) for name in options.map]
    elif (options.map, options.seats, options.rounds, options.episode) != ((None,), None, None, "round"):
        raise FusewireError("a scenario is one round with its own map and seats: leave out map, seats, rounds, episode")
    else:
        stages = [_in_scenario(_scenario(each), options) for each in options.scenario]
    if len(stages) > options.matches:
        raise FusewireError(f"each match keeps one map or scenario: give at most {options.matches}, or more matches")
    if len({(each.step, each.present, each.tested, each.opponent) for each in stages}) > 1:
        raise FusewireError("the scenarios differ in step, side, opponent or numbers of players: make those the same")
    return stages


def _on_map(name: str | None, options: Options) -> Stage:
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
    return Stage(arena, settings, start, ending, step, tuple(map(tuple, SPEC.seats_by_team(seats))))


def _scenario(given: Any) -> "Scenario":
    from fusewire.matches.scenarios import Scenario  # it loads the server, which most training never needs

    if not isinstance(given, Scenario | str | PathLike):
        raise FusewireError(f"`scenario` is {given!r}: give a drill's name, a TOML file or a Scenario")
    return given if isinstance(given, Scenario) else Scenario.load(given)


def _in_scenario(scenario: "Scenario", options: Options) -> Stage:
    scenario = scenario.but(**options.model_dump(include={"step", "motor"}, exclude_none=True))
    sides = scenario.attackers, scenario.defenders
    size, map_text = max(map(len, sides)), read_map(scenario.map)
    shuffled = size > 1 and any(player.at is None for side in sides for player in side)
    games = [scenario.arranged(seed, map_text) for seed in range(_SHUFFLES if shuffled else 1)]
    return Stage(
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
