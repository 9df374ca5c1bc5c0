"""Helpers for bots that play defusal."""

from fusewire.agent_api.defusal.goals import Goal, Point
from fusewire.agent_api.defusal.navigator import Navigator

__all__ = ["Goal", "Navigator", "Point"]
