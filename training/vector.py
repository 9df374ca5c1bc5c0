"""The Gymnasium vector environment: a row for each learning seat of each match."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from fusewire.protocol import FusewireError
from fusewire.training.actions import Floats
from fusewire.training.base_env import BaseEnv
from fusewire.training.batch import Batch, Saved
from fusewire.training.kernels import PLAY, TERMINATED, TRUNCATED

Flags = NDArray[np.bool_]
_MODES = {name: mode for mode in AutoresetMode for name in (mode, mode.value)}


class DefusalVectorEnv(BaseEnv, VectorEnv[Floats, Any, Any]):
    """This is the environment that `vector_env` makes."""

    def __init__(self, options: Mapping[str, Any], autoreset_mode: AutoresetMode | str) -> None:
        if autoreset_mode not in _MODES:
            raise FusewireError(f"`autoreset_mode` is {autoreset_mode!r}: choose NextStep, SameStep or Disabled")
        self._batch = Batch(options)
        self.autoreset_mode = _MODES[autoreset_mode]  # TorchRL reads it here, and Gymnasium in the metadata
        self.metadata = {**self._metadata(), "autoreset_mode": self.autoreset_mode}
        self._latest: Floats | None = None  # the observations, while a reset may have to give some of them again
        self.num_envs, self.render_mode = self._batch.rows, self._batch.options.render_mode
        self.single_observation_space, self.single_action_space = self._observation_space(), self._action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Floats, dict[str, Any]]:
        mask = (options or {}).get("reset_mask")
        chosen = None if mask is None else self._matches_in(mask)
        super().reset(seed=seed)
        latest, self._latest = self._latest, None
        if self.autoreset_mode is AutoresetMode.SAME_STEP and latest is not None and seed is None:
            # TorchRL resets when all rows end together. Their next episodes have begun, and their matches must go on.
            return latest, {}
        if chosen is None or latest is None:
            return self._kept(self._batch.reset(seed, self._np_random)), {}
        return self._kept(self._batch.reset(seed, self._np_random, chosen, latest)), {}

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Flags, Flags, dict[str, Any]]:
        batch, info = self._batch, dict[str, Any]()
        if self.autoreset_mode is AutoresetMode.DISABLED and (batch.matches.episodes["due"] != PLAY).any():
            raise FusewireError("a match has no episode under way: call reset() first, with a `reset_mask` if you like")
        observations, rewards, standings, deeds = batch.step(actions)
        self._kept(observations)
        by_row = batch.by_row(standings)
        if standings.any():
            ended = by_row.astype(np.bool_)
            info = {"is_success": batch.successes(deeds), "_is_success": ended}
            if self.autoreset_mode is AutoresetMode.SAME_STEP:
                final = np.full(self.num_envs, None)
                final[ended] = np.fromiter(observations[ended], object)
                info = {"final_obs": final, "_final_obs": ended.copy(), "final_info": info, "_final_info": ended.copy()}
                batch.restart(np.flatnonzero(standings), observations)
                self._latest = observations.copy() if standings.all() else None
        return observations, rewards, by_row == TERMINATED, by_row == TRUNCATED, info

    def render(self) -> Any:
        """Return a picture of each match."""
        return tuple(map(self._picture, range(self._batch.count))) if self.render_mode else None

    def state(self) -> Floats:
        """Return a row for each match, with nothing hidden."""
        return self._states()

    def scripted_actions(self) -> NDArray[Any]:
        """Return what the scripted opponent would do in each row's place."""
        return self._batch.scripted_actions()

    def save(self, matches: ArrayLike | None = None) -> Saved:
        """Keep some matches as they stand, or by default all, for `restore`."""
        return self._batch.save(matches)

    def restore(self, saved: Saved, matches: ArrayLike | None = None) -> Floats:
        """Go back to what `save` kept, and return every row's observation. One match is copied into all those named."""
        return self._kept(self._batch.restore(saved, matches))

    def _kept(self, observations: Floats) -> Floats:
        self._latest = observations.copy() if self.autoreset_mode is AutoresetMode.DISABLED else None
        return observations

    def _matches_in(self, mask: ArrayLike) -> NDArray[np.int64]:
        if self.autoreset_mode is not AutoresetMode.DISABLED:
            raise FusewireError("matches reset themselves: leave out `reset_mask`, or set autoreset_mode='Disabled'")
        if np.shape(mask) != (self.num_envs,):
            raise FusewireError(f"`reset_mask` must have the shape {(self.num_envs,)}, not {np.shape(mask)}")
        rows = np.asarray(mask, np.bool_).reshape(self._batch.count, -1)
        if (rows != rows[:, :1]).any():
            raise FusewireError("a match's seats restart together: mark all of its rows in `reset_mask`, or none")
        return np.flatnonzero(rows[:, 0])
