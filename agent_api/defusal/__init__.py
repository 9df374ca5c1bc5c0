"""These helpers move, aim, remember and talk for bots that play defusal."""

from fusewire.agent_api.defusal.bot import DefusalBot, Sighting
from fusewire.agent_api.defusal.marks import read_marks
from fusewire.agent_api.defusal.navigation.navigator import Navigator
from fusewire.agent_api.defusal.navigation.planner import Approach
from fusewire.agent_api.defusal.navigation.steering import LONGEST_HOLD_TICKS
from fusewire.agent_api.defusal.places import Goal, Point, site_at
from fusewire.agent_api.defusal.radio import Call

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
