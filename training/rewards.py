"""What a step is worth."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fusewire.protocol import FusewireError
from fusewire.training.actions import Floats
from fusewire.training.interface import Interface

TERMS = (
    *("won", "lost", "won_match", "lost_match"),
    *("kills", "deaths", "damage_dealt", "damage_taken", "plants", "defuses"),
)
DEEDS = np.dtype((np.record, [(name, np.float32) for name in TERMS]))
DEFAULT_REWARD = {"won": 1.0, "lost": -1.0}


@dataclass(frozen=True)
class Transition:
    """A transition is one step as a reward function gets it, with a row for each learner."""

    deeds: NDArray[Any]  # a field for each reward term, such as "kills"
    before: Floats  # the observations
    after: Floats
    interface: Interface

    def change(self, name: str) -> NDArray[np.float64]:
        """Return how much an observed field, such as "me.health", rose in this step."""
        return self.interface.read(self.after, name) - self.interface.read(self.before, name)


Reward = Mapping[str, float] | Callable[[Transition], ArrayLike]


def weights_of(reward: Reward) -> list[float]:
    """A weight for each of TERMS. A function has none."""
    given = {} if callable(reward) else reward
    if unknown := sorted(set(given) - set(TERMS)):
        raise FusewireError(f"`reward` has no term called {unknown[0]!r}: choose from {', '.join(TERMS)}")
    return [given.get(name, 0.0) for name in TERMS]
