"""All that a policy must have in common with its training to play: what it sees, what it moves, and how often."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from fusewire.games.defusal import SPEC
from fusewire.protocol import FusewireError
from fusewire.protocol.session import MAX_STEP
from fusewire.training.actions import CONTROLS, COUNTS, KNOWN_CONTROLS, VALUES, Floats
from fusewire.training.observations import KNOWN_BLOCKS, Columns, default_scales, observation_columns
from fusewire.training.scales import BLOCKS


class Interface(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, dict=True):
    """An interface is all that a policy must share with its training: what it sees, what it moves, and how often."""

    step: int = 4
    max_seats: int = 10
    blocks: tuple[str, ...] = BLOCKS
    controls: tuple[str, ...] = CONTROLS
    discrete: bool = False
    episode: Literal["round", "match"] = "round"  # only a match's episode has decisions between rounds
    layout_version: int = SPEC.schema.layout_version
    # What each field is divided by, such as 50 for "me.x". Those that are left out get their defaults.
    scales: dict[str, float] = msgspec.field(default_factory=dict)

    def __post_init__(self) -> None:
        SPEC.check_seats(self.max_seats)
        if not 1 <= self.step <= MAX_STEP:
            raise FusewireError(f"`step` is {self.step}: choose 1 to {MAX_STEP} ticks")
        if self.layout_version > SPEC.schema.layout_version:
            raise FusewireError(f"this was trained on layout {self.layout_version}: install the release that has it")
        _check_names("blocks", self.blocks, KNOWN_BLOCKS)
        _check_names("controls", self.controls, KNOWN_CONTROLS)
        if self.episode not in ("round", "match"):
            raise FusewireError(f"`episode` is {self.episode!r}: choose round or match")
        _check_scales(self.scales)
        scales = {name: self.scales.get(name, scale) for name, scale in default_scales(self.blocks).items()}
        msgspec.structs.force_setattr(self, "scales", scales)

    def __hash__(self) -> int:
        return hash((self.step, self.max_seats, *self.blocks, *self.controls))

    def to_json(self) -> str:
        """Return the interface as JSON, to store beside a trained policy."""
        return msgspec.json.encode(self).decode()

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a file that holds what `to_json` gave."""
        try:
            return msgspec.json.decode(Path(path).read_text("utf-8-sig"), type=cls)
        except (OSError, UnicodeError, RecursionError, msgspec.DecodeError) as error:
            raise FusewireError(f"cannot read {str(path)!r} ({error}): write `env.interface.to_json()` to it") from None

    @cached_property
    def columns(self) -> Columns:
        """These are the columns of an observation, with their names and bounds."""
        return observation_columns(self.max_seats, tuple(self.blocks), self.scales)

    @property
    def control_numbers(self) -> NDArray[np.int64]:
        """The place in KNOWN_CONTROLS of each of an action's columns."""
        return np.array([KNOWN_CONTROLS.index(name) for name in self.controls], np.int64)

    @property
    def choices(self) -> NDArray[np.int64]:
        """This is the number of choices in each column of a discrete action."""
        return COUNTS[self.control_numbers]

    def read(self, observations: ArrayLike, name: str) -> NDArray[np.float64]:
        """Pick one field, such as "me.x", out of observations, in metres, seconds and degrees."""
        return self.columns.read(observations, name)

    def checked(self, actions: Any, *rows: int) -> Floats:
        """As kernels take them. They check no bounds."""
        shape = (*rows, len(self.controls))
        try:
            found = np.asarray(actions)
            if found.dtype != np.float32:
                found = found.clip(-_HUGE, _HUGE).astype(np.float32) if found.dtype.kind == "f" else found.astype("f4")
        except (TypeError, ValueError) as error:
            raise FusewireError(f"actions must be numbers in the shape {shape}: {error}") from None
        if found.shape != shape:
            raise FusewireError(f"actions must have the shape {shape}, not {found.shape}")
        # Numba would compile again for an array that is read-only or has gaps.
        return found if found.flags.carray else found.copy()

    def actions_for(self, sticks: Floats) -> NDArray[Any]:
        """The actions nearest to values for every control."""
        numbers = self.control_numbers
        values = sticks.take(numbers, axis=1)
        return abs(values[..., np.newaxis] - VALUES[numbers]).argmin(axis=-1) if self.discrete else values


_HUGE = 60_000  # out of any control's range, and within that of every float type


def _check_scales(scales: Mapping[str, float]) -> None:
    known = default_scales(KNOWN_BLOCKS)
    for name, scale in scales.items():
        if name not in known:
            raise FusewireError(f"`scales` has {name!r}, and no field is called that: check the name and the release")
        if not 1e-12 <= scale <= 1e12:
            raise FusewireError(f"the scale of {name} is {scale}: give a number from 1e-12 to 1e12")


def _check_names(option: str, given: Sequence[str], known: Sequence[str]) -> None:
    if not given or len(set(given) & set(known)) != len(given):
        raise FusewireError(f"`{option}` is {given!r}: name one or more of {', '.join(known)}, each once")
