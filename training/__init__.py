"""Reinforcement-learning environments for defusal, and the bot that plays what they trained.

Importing this loads neither Numba nor Gymnasium, so a `PolicyBot` starts quickly and needs no extra.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from fusewire.protocol import FusewireError
from fusewire.training.actions import CONTROLS, GRENADE_CONTROLS
from fusewire.training.interface import Interface
from fusewire.training.policy_bot import PolicyBot
from fusewire.training.rewards import Transition
from fusewire.training.scales import BLOCKS, GRENADE_BLOCKS

if TYPE_CHECKING:
    from gymnasium.vector import AutoresetMode

    from fusewire.training.parallel import DefusalParallelEnv
    from fusewire.training.single import DefusalEnv
    from fusewire.training.vector import DefusalVectorEnv

__all__ = [
    "BLOCKS",
    "CONTROLS",
    "GRENADE_BLOCKS",
    "GRENADE_CONTROLS",
    "Interface",
    "PolicyBot",
    "Transition",
    "gym_env",
    "parallel_env",
    "vector_env",
]


def vector_env(
    matches: int = 64, *, autoreset_mode: "AutoresetMode | str" = "NextStep", **options: Any
) -> "DefusalVectorEnv":
    """Make a Gymnasium vector environment with a row for each seat of each match. It takes any of `Options`."""
    with _needing_the_extra():
        from fusewire.training.vector import DefusalVectorEnv
    return DefusalVectorEnv({"matches": matches, **options}, autoreset_mode)


def parallel_env(**options: Any) -> "DefusalParallelEnv":
    """Make a PettingZoo environment of one match. It takes any of `Options`."""
    with _needing_the_extra():
        from fusewire.training.parallel import DefusalParallelEnv
    return DefusalParallelEnv(options)


def gym_env(**options: Any) -> "DefusalEnv":
    """Make a Gymnasium environment of one seat, among scripted players. It takes any of `Options`."""
    with _needing_the_extra():
        from fusewire.training.single import DefusalEnv
    return DefusalEnv(**options)


@contextmanager
def _needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise FusewireError(f"training needs {error.name}: run pip install '.[training]' in a clone") from None
