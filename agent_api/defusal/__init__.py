"""Helpers for bots that play defusal."""

from fusewire.agent_api.defusal.goals import Goal, Point
from fusewire.agent_api.defusal.navigator import Navigator
from fusewire.agent_api.defusal.stick import LONGEST_HOLD_TICKS

__all__ = ["LONGEST_HOLD_TICKS", "Goal", "Navigator", "Point"]
