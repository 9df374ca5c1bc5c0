"""One round from a situation of your choice, played inside this process. No served room can start from one."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, Literal, Self, cast

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, model_validator

from fusewire.agent_api import Bot, Idle
from fusewire.agent_api.defusal import DefusalBot
from fusewire.agent_api.server import HostedMatch, Watcher
from fusewire.files.documents import checked, read_document
from fusewire.games.defusal import SPEC
from fusewire.games.defusal.game import Defusal
from fusewire.games.defusal.state_editor import StateEditor, Where
from fusewire.matches.local import LocalMatch
from fusewire.matches.skills import read_variant, with_skill
from fusewire.protocol import FusewireError, MatchSettings
from fusewire.protocol.declare import code
from fusewire.protocol.defusal import Command, GrenadeKind, Snapshot, Weapon, tuning
from fusewire.protocol.defusal.tuning import BUY_TICKS, TICK_RATE
from fusewire.protocol.rows import NONE
from fusewire.protocol.session import MAX_STEP

REACTION_TICKS = 3 * TICK_RATE // 4
_FURTHEST = 1_000  # metres: off any map
__all__ = ["DRILLS", "GRENADE_DRILLS", "Bomb", "Player", "Report", "Scenario", "Smoke", "Standing"]

_DRILL_FOLDER = Path(__file__).parent / "drills"
DRILLS = tuple(sorted(path.stem for path in _DRILL_FOLDER.glob("*.toml")))
# These are listed apart, since bots' own tests expect to pass all of DRILLS without throwing.
GRENADE_DRILLS = tuple(sorted(path.stem for path in _DRILL_FOLDER.glob("grenades/*.toml")))


class Sentry(DefusalBot):
    """Stands where it is put, and shoots an enemy who has been in sight for a while."""

    _calm_tick = 0

    def act(self, seen: Snapshot) -> Command:
        if not (enemies := seen.enemies):
            self._calm_tick = seen.tick
        elif seen.tick - self._calm_tick >= REACTION_TICKS:
            return self.shoot_at(seen, enemies[0])
        return Command()


def _where(given: Any) -> Any:
    if isinstance(given, str) and given.upper() in ("A", "B"):
        return given.upper()
    if isinstance(given, list | tuple) and len(given) == 2:
        numbers = [each for each in given if isinstance(each, int | float) and abs(each) < _FURTHEST]
        if len(numbers) == 2:
            return tuple(numbers)
    raise ValueError('give [x, y] in metres, or a site: "A" or "B"')


def _opponent(given: Any) -> str:
    name, colon, skill = str(given).lower().partition(":")
    if name not in (("reference",) if colon else ("idle", "sentry", "reference")):
        raise ValueError("give idle, sentry, reference or reference:SKILL")
    try:
        return f"{name}:{read_variant(skill)}" if colon else name
    except FusewireError as error:
        raise ValueError(str(error)) from None


def _one_of_each(kinds: tuple[GrenadeKind, ...]) -> tuple[GrenadeKind, ...]:
    if len(set(kinds)) < len(kinds):
        raise ValueError("a player carries one of each kind: remove the repeat")
    return kinds


def _seconds(ticks: int) -> Any:
    return Field(gt=0, le=ticks / tuning.TICK_RATE)


At = Annotated[Where, PlainValidator(_where)]
AnyCase = BeforeValidator(lambda given: given.lower() if isinstance(given, str) else given)


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Player(_Part):
    """This says where one player starts, and with what."""

    at: At | None = None  # (x, y) in metres, "A" or "B"; by default, on a spawn
    yaw: float | None = None  # in degrees, anticlockwise from east
    health: Annotated[int, Field(ge=1, le=tuning.FULL_HEALTH)] = tuning.FULL_HEALTH
    armour: Annotated[int, Field(ge=0, le=tuning.FULL_ARMOUR)] = 0
    weapon: Annotated[Weapon, AnyCase] = Weapon.PISTOL
    ammo: Annotated[int | None, Field(ge=0)] = None  # by default, a full magazine
    kit: bool = False
    money: Annotated[int, Field(ge=0, le=tuning.MAX_MONEY)] = tuning.START_MONEY
    grenades: Annotated[tuple[Annotated[GrenadeKind, AnyCase], ...], AfterValidator(_one_of_each)] = ()

    @model_validator(mode="after")
    def _fits_the_magazine(self) -> Self:
        if (self.ammo or 0) > (most := tuning.MAGAZINE[code(self.weapon)]):
            raise ValueError(f"a {self.weapon} holds {most} rounds: lower `ammo`")
        return self


class Bomb(_Part):
    """This says who has the bomb or where it lies, and whether it is planted."""

    carrier: Annotated[int | None, Field(ge=0)] = None  # among the attackers; by default, the first
    at: At | None = None
    fuse: Annotated[float | None, _seconds(tuning.FUSE_TICKS)] = None  # in seconds; it is planted if it has one

    @model_validator(mode="after")
    def _is_in_one_place(self) -> Self:
        if self.at is not None and self.carrier is not None:
            raise ValueError("give `carrier` or `at`, not both")
        if self.at is None and self.fuse is not None:
            raise ValueError('a bomb with a `fuse` is planted: say where, as with at = "A"')
        return self


class Smoke(_Part):
    """This places a smoke at the start."""

    at: At
    left: Annotated[float | None, _seconds(tuning.SMOKE_TICKS)] = (
        None  # seconds until it clears; by default, its whole time
    )


Side = Annotated[tuple[Player, ...], Field(min_length=1, max_length=tuning.MAX_SEATS // 2)]


class ScenarioFields(_Part):
    """These are the keys that a scenario takes, in TOML or in Python."""

    map: str | None = None
    side: Annotated[Literal["attack", "defend"], AnyCase] = "attack"  # of the bot under test
    opponent: Annotated[str, PlainValidator(_opponent)] = "idle"
    goal: Annotated[Literal["win", "plant", "eliminate"], AnyCase] = "win"
    attackers: Side = (Player(),)
    defenders: Side = (Player(),)
    bomb: Bomb = Bomb()
    smokes: tuple[Smoke, ...] = ()
    phase: Annotated[Literal["live", "buy"], AnyCase] = "live"
    clock: Annotated[float | None, _seconds(tuning.ROUND_TICKS)] = None  # seconds left in the phase
    step: Annotated[int, Field(ge=1, le=MAX_STEP)] = 4
    layout: bool = True
    motor: bool = True


@dataclass(frozen=True)
class Standing:
    """A standing says where a player was when the run stopped, in metres, and what it had done."""

    x: float
    y: float
    health: int
    kills: int
    damage: int


@dataclass(frozen=True)
class Report:
    """A report says how a run of a scenario went."""

    passed: bool  # the goal was met
    won: bool | None  # None, like `reason`, if the run stopped before the round did
    reason: str | None
    planted: bool
    seconds: float  # of play
    players: list[Standing]  # the tested side, in the scenario's order
    opponents: list[Standing]
    bots: list[Bot] = field(repr=False, compare=False)  # the instances that played `players`
    debug: list[tuple[int, int, bytes]] = field(repr=False)  # tick, seat and what it sent


class _Notes(Watcher):
    def __init__(self) -> None:
        self.debug: list[tuple[int, int, bytes]] = []

    def noted(self, match: HostedMatch, seat: int, tick: int, debug: bytes) -> None:
        self.debug.append((tick, seat, debug))


class Scenario(ScenarioFields):
    """A scenario is a situation from which one round is played. Make it with keywords, or `load` it.

    Attackers are team 0. A side with fewer players than the other starts with its last seats dead.
    """

    @classmethod
    def load(cls, source: str | PathLike[str]) -> Self:
        """Load a shipped drill by name, or a TOML file."""
        path, drill = Path(source), str(source).lower().replace(" ", "_").replace("-", "_")
        drills = DRILLS + GRENADE_DRILLS
        if drill in drills:
            path = next(_DRILL_FOLDER.rglob(f"{drill}.toml"))
        elif not path.suffix and not path.is_file():
            raise FusewireError(f"no drill is called {str(source)!r}: give {', '.join(drills)} or a TOML file")
        scenario = read_document(path, cls)
        if scenario.map and scenario.map.lower().endswith(".toml"):
            return scenario.but(map=str(path.absolute().parent / scenario.map))
        return scenario

    def but(self, **changes: Any) -> Self:
        """Return a copy with some keys changed."""
        return checked(type(self), {**dict(self), **changes})

    def start(
        self, bot: type[Bot], opponent: type[Bot] | None = None, *, seed: int = 0, watchers: Sequence[Watcher] = ()
    ) -> LocalMatch:
        """Return the match before its first decision, to `advance` yourself."""
        other = opponent or self._opponent_bot()
        match = LocalMatch(
            [bot, other] if self.side == "attack" else [other, bot],
            seed=seed,
            watchers=watchers,
            seats=2 * self._team_size,
            rounds=1,
            **self.model_dump(include={"map", "step", "layout", "motor"}),
        )
        assert match.match.settings.map
        match.game.restore(self.arranged(seed, match.match.settings.map).save())
        return match

    def settings(self, map_text: str) -> MatchSettings:
        seats = 2 * self._team_size
        return MatchSettings(seats, map_text, 1, frozenset(range(seats) if self.motor else ()))

    def arranged(self, seed: int, map_text: str) -> Defusal:
        """Return the game before its first tick. `map_text` is that of this scenario's map."""
        self._check()
        game = Defusal(self.settings(map_text), seed)
        self._arrange(StateEditor(game, map_text))
        return game

    def run(
        self, bot: type[Bot], opponent: type[Bot] | None = None, *, seed: int = 0, seconds: float = math.inf
    ) -> Report:
        """Play until the goal is met, the round ends or so many seconds of play have passed."""
        notes = _Notes()
        match = self.start(bot, opponent, seed=seed, watchers=[notes])
        game = cast(Defusal, match.game)
        while not (game.finished or game.tick >= seconds * TICK_RATE or (self.goal == "plant" and _is_planted(game))):
            match.advance()
        match.stop()
        return self._report(match, game, notes)

    @property
    def _team_size(self) -> int:
        return max(len(self.attackers), len(self.defenders))

    def _opponent_bot(self) -> type[Bot]:
        name, _, skill = self.opponent.partition(":")
        bot = {"idle": Idle, "sentry": Sentry}.get(name) or resolve_name(SPEC.practice_bot)
        return with_skill(bot, skill) if skill else bot

    def _check(self) -> None:
        planted, buying = self.bomb.fuse is not None, self.phase == "buy"
        faults = {
            "`bomb.carrier` counts the attackers from 0: lower it": (self.bomb.carrier or 0) >= len(self.attackers),
            "only defenders can have a `kit`: remove it": any(player.kit for player in self.attackers),
            "no bomb is planted in the buy phase: remove `phase` or `bomb.fuse`": planted and buying,
            "the buy phase lasts 5 s: lower `clock`": buying and (self.clock or 0) * TICK_RATE > BUY_TICKS,
            'the goal "plant" needs attackers and an unplanted bomb: change `goal`': self.goal == "plant"
            and (planted or self.side == "defend"),
        }
        for fault, found in faults.items():
            if found:
                raise FusewireError(f"scenario: {fault}")

    def _arrange(self, editor: StateEditor) -> None:
        if self.bomb.at is None:
            editor.give_bomb(self.bomb.carrier or 0)
        else:
            with _naming("bomb"):
                editor.lay_bomb(self.bomb.at, self.bomb.fuse)
        for index, smoke in enumerate(self.smokes):
            with _naming(f"smokes.{index}"):
                editor.place_smoke(smoke.at, smoke.left)
        entries = [
            (f"{side}.{index}", team * self._team_size + index, player)
            for team, (side, players) in enumerate({"attackers": self.attackers, "defenders": self.defenders}.items())
            for index, player in enumerate(players)
        ]
        # Those who may stand anywhere in a site take what the others have left.
        for name, seat, player in sorted(entries, key=lambda entry: isinstance(entry[2].at, str)):
            with _naming(name):
                editor.enter(seat, player.at, player.yaw, player.health)
            editor.equip(seat, player.weapon, player.ammo, player.armour, player.kit, player.money)
            editor.give_grenades(seat, player.grenades)
        editor.set_clock(buying=self.phase == "buy", seconds=self.clock)

    def _report(self, match: LocalMatch, game: Defusal, notes: _Notes) -> Report:
        team, size = int(self.side == "defend"), self._team_size
        standings = [
            Standing(int(each.x) / 100, int(each.y) / 100, int(each.health), int(each.kills), int(each.damage))
            for each in game.state.players[: 2 * size]
        ]
        sides = standings[: len(self.attackers)], standings[size:][: len(self.defenders)]
        players, opponents = sides[team], sides[1 - team]
        ending = game.outcome().details["rounds"][0] if game.finished else None
        won, planted = ending and ending["winner"] == team, _is_planted(game)
        met = {
            "win": bool(won),
            "plant": planted,
            "eliminate": bool(won) and not any(each.health for each in opponents),
        }
        bots, seconds = match.bots[team * size :][: len(players)], game.tick / TICK_RATE
        return Report(
            met[self.goal], won, ending and ending["reason"], planted, seconds, players, opponents, bots, notes.debug
        )


def _is_planted(game: Defusal) -> bool:
    return bool(game.state.bomb.site != NONE)


@contextlib.contextmanager
def _naming(part: str) -> Iterator[None]:
    try:
        yield
    except FusewireError as error:
        raise FusewireError(f"scenario: {part}: {error}") from None
