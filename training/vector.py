"""The Gymnasium vector environment: a row for each learning seat of each match."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from fusewire.protocol import FusewireError
from fusewire.training.actions import Floats
from fusewire.training.batch import Batch, Saved
from fusewire.training.records import TERMINATED, TRUNCATED
from fusewire.training.shell import Shell

Flags = NDArray[np.bool_]
_MODES = {name: mode for mode in (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP) for name in (mode, mode.value)}


class DefusalVectorEnv(Shell, VectorEnv[Floats, Any, Any]):
    def __init__(self, options: Mapping[str, Any], autoreset_mode: AutoresetMode | str) -> None:
        if autoreset_mode not in _MODES:
            raise FusewireError(f"`autoreset_mode` is {autoreset_mode!r}: choose NextStep or SameStep")
        self._batch = Batch(options)
        self.metadata = {**self._metadata(), "autoreset_mode": _MODES[autoreset_mode]}
        self.num_envs, self.render_mode = self._batch.rows, self._batch.options.render_mode
        self.single_observation_space, self.single_action_space = self._observation_space(), self._action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Floats, dict[str, Any]]:
        if options and "reset_mask" in options:
            raise FusewireError("matches reset themselves, and reset() restarts them all: leave out `reset_mask`")
        super().reset(seed=seed)
        return self._batch.reset(seed, self.np_random), {}

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Flags, Flags, dict[str, Any]]:
        batch, info = self._batch, dict[str, Any]()
        observations, rewards, standings, deeds = batch.step(actions)
        by_row = batch.by_row(standings)
        if standings.any():
            ended = by_row.astype(np.bool_)
            info = {"is_success": batch.successes(deeds), "_is_success": ended}
            if self.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP:
                final = np.full(self.num_envs, None)
                final[ended] = np.fromiter(observations[ended], object)
                info = {"final_obs": final, "_final_obs": ended.copy(), "final_info": info, "_final_info": ended.copy()}
                batch.restart(np.flatnonzero(standings), observations)
        return observations, rewards, by_row == TERMINATED, by_row == TRUNCATED, info

    def render(self) -> Any:
        """A picture of each match."""
        return tuple(map(self._picture, range(self._batch.count))) if self.render_mode else None

    def state(self) -> Floats:
        """A row for each match, with nothing hidden."""
        return self._states()

    def scripted_actions(self) -> NDArray[Any]:
        """What the scripted opponent would do in each row's place."""
        return self._batch.scripted_actions()

    def save(self, matches: ArrayLike | None = None) -> Saved:
        return self._batch.save(matches)

    def restore(self, saved: Saved, matches: ArrayLike | None = None) -> Floats:
        """Returns every row's observation. One saved match is copied into all that are named."""
        return self._batch.restore(saved, matches)
