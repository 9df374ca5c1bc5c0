"""The PettingZoo environment: one match, with an agent for each learning seat."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Space
from gymnasium.utils import seeding
from numpy.typing import NDArray
from pettingzoo import ParallelEnv  # type: ignore[import-untyped]

from fusewire.protocol import FusewireError
from fusewire.training.actions import Floats
from fusewire.training.base_env import BaseEnv
from fusewire.training.batch import Batch, Saved
from fusewire.training.kernels import PLAY, TERMINATED, TRUNCATED

Infos = dict[str, dict[str, Any]]


class DefusalParallelEnv(BaseEnv, ParallelEnv[str, Floats, Any]):  # type: ignore[misc]
    """This is the environment that `parallel_env` makes."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._batch = Batch(options, one_match=True)
        self.metadata = {**self._metadata(), "name": "fusewire_defusal_v0"}
        self.render_mode = self._batch.options.render_mode
        self.possible_agents = [f"seat_{seat}" for seat in self._batch.seating.learners]
        self.agents: list[str] = []
        self.observation_spaces = {agent: self._observation_space() for agent in self.possible_agents}
        self.action_spaces = {agent: self._action_space() for agent in self.possible_agents}
        self._chance: np.random.Generator | None = None
        self._max_cycles = self._batch.options.max_steps
        self._names = frozenset(self.possible_agents)
        self._nothing = np.zeros(len(self.interface.controls), np.float32)

    @property
    def max_cycles(self) -> int | None:
        """This is PettingZoo's name for `max_steps`."""
        return self._max_cycles

    @max_cycles.setter
    def max_cycles(self, most: int | None) -> None:
        self._max_cycles = most
        self._batch.limit_steps(most)

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[dict[str, Floats], Infos]:
        if seed is not None:
            self._chance, _ = seeding.np_random(seed)
        self.agents = self.possible_agents[:]
        return self._by_agent(self._batch.reset(seed, self._chance)), {agent: {} for agent in self.agents}

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Floats], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """An agent with no action stands still. The dead stay on as agents, and watch a teammate."""
        agents = self.possible_agents
        if not self.agents:
            raise FusewireError("no episode is under way: call reset() first")
        if not isinstance(actions, Mapping) or not self._names.issuperset(actions):
            raise FusewireError(f"actions must be a dict whose keys are among {', '.join(agents)}")
        stepped = self._batch.step([actions.get(agent, self._nothing) for agent in agents])
        standing = stepped.standings.item()
        infos: Infos = {agent: {} for agent in agents}
        if standing:
            self.agents = []
            infos = self._by_agent([{"is_success": won} for won in self._batch.successes(stepped.deeds).tolist()])
        terminated, truncated = (dict.fromkeys(agents, standing == how) for how in (TERMINATED, TRUNCATED))
        return (
            self._by_agent(stepped.observations),
            self._by_agent(stepped.rewards.tolist()),
            terminated,
            truncated,
            infos,
        )

    def render(self) -> NDArray[np.uint8] | None:
        return self._picture(0) if self.render_mode else None

    def state(self) -> Any:
        """Return the match, with nothing hidden."""
        return self._states()[0]

    def scripted_actions(self) -> dict[str, NDArray[Any]]:
        """Return what the scripted opponent would do in each agent's place."""
        return self._by_agent(self._batch.scripted_actions())

    def save(self) -> Saved:
        """Keep the match as it stands, for `restore`."""
        return self._batch.save(None)

    def restore(self, saved: Saved) -> dict[str, Floats]:
        """Go back to what `save` kept, and return the observations."""
        observations = self._batch.restore(saved, None)
        self.agents = self.possible_agents[:] if self._batch.matches.episodes["due"][0] == PLAY else []
        return self._by_agent(observations)

    def _by_agent(self, rows: Any) -> dict[str, Any]:
        return dict(zip(self.possible_agents, rows, strict=False))
