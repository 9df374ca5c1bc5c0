"""The Gymnasium environment: one seat of one match. Importing this registers it as `Fusewire-v0`."""

from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from fusewire.protocol import FusewireError
from fusewire.training.actions import Floats
from fusewire.training.base_env import BaseEnv
from fusewire.training.batch import Batch, Saved
from fusewire.training.kernels import PLAY, TERMINATED, TRUNCATED

ID = "Fusewire-v0"


class DefusalEnv(BaseEnv, gymnasium.Env[Floats, Any]):
    """This is the environment that `gym_env` makes."""

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012 - `gymnasium.make` reads it from the class

    def __init__(self, **options: Any) -> None:
        self._batch = Batch(options, one_match=True, one_seat=True)
        self.metadata, self.render_mode = self._metadata(), self._batch.options.render_mode
        self.observation_space, self.action_space = self._observation_space(), self._action_space()
        self.spec = replace(gymnasium.spec(ID), kwargs=options)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        return self._batch.reset(seed, self._np_random)[0], {}

    def step(self, action: ArrayLike) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        if self._batch.matches.episodes["due"].item() != PLAY:
            raise FusewireError("no episode is under way: call reset() first")
        observations, rewards, standings, deeds = self._batch.step(self.interface.checked(action)[np.newaxis])
        standing = standings.item()
        info = {"is_success": self._batch.successes(deeds).item()} if standing else {}
        return observations[0], rewards.item(), standing == TERMINATED, standing == TRUNCATED, info

    def render(self) -> Any:
        return self._picture(0) if self.render_mode else None

    def state(self) -> NDArray[Any]:
        """Return the match, with nothing hidden."""
        return self._states().ravel()

    def scripted_actions(self) -> NDArray[Any]:
        """Return what the scripted opponent would do in this seat."""
        return self._batch.scripted_actions().ravel()

    def save(self) -> Saved:
        """Keep the match as it stands, for `restore`."""
        return self._batch.save(None)

    def restore(self, saved: Saved) -> Floats:
        """Go back to what `save` kept, and return the observation."""
        return self._batch.restore(saved, None).ravel()


gymnasium.register(ID, f"{__name__}:{DefusalEnv.__name__}")
