"""What the three environments have in common."""

from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from fusewire.games.defusal import SPEC
from fusewire.protocol import FloorPlan
from fusewire.training import kernels
from fusewire.training.actions import Floats
from fusewire.training.batch import Batch
from fusewire.training.interface import Interface
from fusewire.training.kernels import FULL_STATE
from fusewire.training.observations import Columns, default_scales, place_of, record_columns


class BaseEnv:
    """This is the base of the three environments. Each sets `_batch`."""

    _batch: Batch

    @property
    def interface(self) -> Interface:
        """This is what a `PolicyBot` needs to play a policy that was trained here."""
        return self._batch.interface

    def close(self, **_: Any) -> None:
        """Tell the bots of matches that are under way that they are over."""
        if hasattr(self, "_batch"):  # Gymnasium 1.1 also closes one whose options were refused
            self._batch.dismiss_bots(range(self._batch.count))
        self.closed = True

    def floor_plan(self, match: int = 0) -> FloorPlan:
        """Return a copy of the floor plan that a seat gets in its Welcome."""
        plan = self._batch.template_of(self._batch.numbers(match)[0]).arena.map.plan
        return FloorPlan(plan.cell, plan.heights.copy())

    def seats(self) -> NDArray[np.int64]:
        """Return each row's seat."""
        return np.tile(self._batch.seating.learners, self._batch.count)

    def teams(self) -> NDArray[np.int64]:
        """Return each row's team. Team 0 attacks first."""
        return np.array([SPEC.team_of(seat, self._batch.seats) for seat in range(self._batch.seats)])[self.seats()]

    @cached_property
    def state_columns(self) -> Columns:
        """These are the columns of `state()`, with their names and bounds."""
        counts = {"match": 1, "bomb": 1, "me": self._batch.seats, "motor": self._batch.seats}
        scales = default_scales(counts)
        parts = (record_columns(name, scales, place_of(FULL_STATE, name), count) for name, count in counts.items())
        return Columns(column for part in parts for column in part)

    @cached_property
    def state_space(self) -> spaces.Box:
        """This is the space of one match's `state()`."""
        return spaces.Box(self.state_columns.low, self.state_columns.high)

    def _states(self) -> Floats:
        batch = self._batch
        batch.check_started()
        states = np.zeros(batch.count, FULL_STATE)
        for template, chosen in batch.by_template(np.arange(batch.count)):
            kernels.describe(chosen, batch.matches.states, batch.templates[template].level, states)
        return self.state_columns.from_rows(states)

    def _picture(self, match: int) -> NDArray[np.uint8]:
        from fusewire.training.picture import draw_match  # Pillow is slow to load, and few draw

        self._batch.check_started()
        return draw_match(self._batch.template_of(match).arena.map, self._batch.state_of(match))

    def _observation_space(self) -> spaces.Space[Any]:
        return spaces.Box(self.interface.columns.low, self.interface.columns.high)

    def _action_space(self) -> spaces.Space[Any]:
        if self.interface.discrete:
            return spaces.MultiDiscrete(self.interface.choices)
        return spaces.Box(-1, 1, (len(self.interface.controls),))

    def _metadata(self) -> dict[str, Any]:
        return {"render_modes": ["rgb_array"], "render_fps": round(SPEC.tick_rate / self.interface.step)}
