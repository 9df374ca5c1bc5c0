"""Replays: writing a match as it goes, reading it back, and checking it by playing it again."""

from fusewire.agent_api.replay.container import ReplayError
from fusewire.agent_api.replay.reader import Moment, Replay

__all__ = ["Moment", "Replay", "ReplayError"]
