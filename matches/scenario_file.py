"""What a scenario may say, in TOML or in Python."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, model_validator

from fusewire.games.defusal.arranging import Where
from fusewire.matches.skills import read_skill
from fusewire.protocol import FusewireError
from fusewire.protocol.declare import code
from fusewire.protocol.defusal import Weapon, tuning
from fusewire.protocol.session import MAX_STEP

_FURTHEST = 1_000  # metres: off any map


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
        return f"{name}:{read_skill(skill)}" if colon else name
    except FusewireError as error:
        raise ValueError(str(error)) from None


def _seconds(ticks: int) -> Any:
    return Field(gt=0, le=ticks / tuning.TICK_RATE)


At = Annotated[Where, PlainValidator(_where)]
AnyCase = BeforeValidator(lambda given: given.lower() if isinstance(given, str) else given)


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Player(_Part):
    at: At | None = None  # by default, on a spawn
    yaw: float | None = None
    health: Annotated[int, Field(ge=1, le=tuning.FULL_HEALTH)] = tuning.FULL_HEALTH
    armour: Annotated[int, Field(ge=0, le=tuning.FULL_ARMOUR)] = 0
    weapon: Annotated[Weapon, AnyCase] = Weapon.PISTOL
    ammo: Annotated[int | None, Field(ge=0)] = None  # by default, a full magazine
    kit: bool = False
    money: Annotated[int, Field(ge=0, le=tuning.MAX_MONEY)] = tuning.START_MONEY

    @model_validator(mode="after")
    def _fits_the_magazine(self) -> Self:
        if (self.ammo or 0) > (most := tuning.MAGAZINE[code(self.weapon)]):
            raise ValueError(f"a {self.weapon} holds {most} rounds: lower `ammo`")
        return self


class Bomb(_Part):
    carrier: Annotated[int | None, Field(ge=0)] = None  # among the attackers; by default, the first
    at: At | None = None
    fuse: Annotated[float | None, _seconds(tuning.FUSE_TICKS)] = None  # planted if it has one

    @model_validator(mode="after")
    def _is_in_one_place(self) -> Self:
        if self.at is not None and self.carrier is not None:
            raise ValueError("give `carrier` or `at`, not both")
        if self.at is None and self.fuse is not None:
            raise ValueError('a bomb with a `fuse` is planted: say where, as with at = "A"')
        return self


Side = Annotated[tuple[Player, ...], Field(min_length=1, max_length=tuning.MAX_SEATS // 2)]


class Situation(_Part):
    map: str | None = None
    side: Annotated[Literal["attack", "defend"], AnyCase] = "attack"  # of the bot under test
    opponent: Annotated[str, PlainValidator(_opponent)] = "idle"
    goal: Annotated[Literal["win", "plant", "eliminate"], AnyCase] = "win"
    attackers: Side = (Player(),)
    defenders: Side = (Player(),)
    bomb: Bomb = Bomb()
    phase: Annotated[Literal["live", "buy"], AnyCase] = "live"
    clock: Annotated[float | None, _seconds(tuning.ROUND_TICKS)] = None  # left in the phase
    step: Annotated[int, Field(ge=1, le=MAX_STEP)] = 4
    layout: bool = True
    motor: bool = True
