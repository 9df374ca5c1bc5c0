"""What an environment can be asked to be. docs/training.md says what each option does."""

from collections.abc import Callable, Mapping
from os import PathLike, fspath
from typing import Annotated, Any, Literal

from numpy.typing import ArrayLike
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator

from fusewire.agent_api import Bot
from fusewire.matches.skills import read_skill, read_variant
from fusewire.training.actions import CONTROLS, Floats
from fusewire.training.rewards import DEFAULT_REWARD
from fusewire.training.scales import BLOCKS

Policy = Callable[[Floats], ArrayLike]  # a batch of observations to a batch of actions
Controller = str | type[Bot] | Policy
NAMED = ("scripted", "idle", "sentry", "reference")
MAX_MATCHES = 65_536  # under a gigabyte of state


def _controller(given: Any) -> Any:
    if isinstance(given, str) and given.lower() in NAMED:
        return given.lower()
    if isinstance(given, str) and given.lower().startswith("reference:"):
        return f"reference:{read_variant(given.partition(':')[2])}"
    if issubclass(given, Bot) if isinstance(given, type) else callable(given):
        return given
    raise ValueError(
        f"give {', '.join(NAMED)}, reference:SKILL, a subclass of Bot, or a function from observations to actions"
    )


def _several(given: Any) -> Any:
    each = given if isinstance(given, list | tuple) else [given]
    return [fspath(one) if isinstance(one, PathLike) else one for one in each]


Seated = Annotated[Controller, PlainValidator(_controller)]
Count = Annotated[int, Field(ge=1, lt=2**63)]


class Options(BaseModel):
    """These are the keywords that every environment takes."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    matches: Annotated[int, Field(ge=1, le=MAX_MATCHES)] = 1
    threads: Count | None = None  # by default, one for each core

    map: Annotated[tuple[str | None, ...], BeforeValidator(_several), Field(min_length=1)] = (None,)
    scenario: Annotated[tuple[Any, ...], BeforeValidator(_several), Field(min_length=1)] = (None,)
    seats: int | None = None
    rounds: Count | None = None
    step: int | None = None
    motor: bool | None = None
    episode: Literal["round", "match"] = "round"
    max_steps: Count | None = None

    learners: Annotated[tuple[int, ...], Field(min_length=1)] | None = None
    opponent: Seated | None = None
    teammates: Seated = "scripted"
    skill: Annotated[float, BeforeValidator(lambda given: read_skill(str(given)))] | None = None

    blocks: tuple[str, ...] = BLOCKS
    controls: tuple[str, ...] = CONTROLS
    discrete: bool = False
    max_seats: int | None = None
    reward: Mapping[str, float] | Callable[..., Any] = DEFAULT_REWARD
    render_mode: Literal["rgb_array"] | None = None
