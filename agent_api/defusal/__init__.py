"""Helpers for bots that play defusal."""

from fusewire.agent_api.defusal.approaches import Approach
from fusewire.agent_api.defusal.atlas import site_at
from fusewire.agent_api.defusal.bot import DefusalBot
from fusewire.agent_api.defusal.calls import Call
from fusewire.agent_api.defusal.goals import Goal, Point
from fusewire.agent_api.defusal.marks import read_marks
from fusewire.agent_api.defusal.memory import Sighting
from fusewire.agent_api.defusal.navigator import Navigator
from fusewire.agent_api.defusal.stick import LONGEST_HOLD_TICKS

__all__ = [
    "LONGEST_HOLD_TICKS",
    "Approach",
    "Call",
    "DefusalBot",
    "Goal",
    "Navigator",
    "Point",
    "Sighting",
    "read_marks",
    "site_at",
]
