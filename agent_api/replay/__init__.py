"""A replay is one match in one file. This package records it, reads it back, and checks it by playing it again."""

from fusewire.agent_api.replay.format import ReplayError
from fusewire.agent_api.replay.reader import Damage, DamageKind, Moment, Replay

__all__ = ["Damage", "DamageKind", "Moment", "Replay", "ReplayError"]
