"""How coarse a heard sound is, and which of two is louder. It loads no kernel, so a bot can rank sounds too."""

from fusewire.protocol.defusal import tuning
from fusewire.protocol.defusal.behaviours import Rules

HEARD_SECTORS = 24  # the steps of a coarse bearing
DISTANCE_STEP = 200


def faintness(kind: int, teammate: int, bearing: int, distance: int, rules: Rules = tuning) -> int:
    """Rank a sound by what is sent and nothing else, or the order of sounds would tell more than they do."""
    share: int = distance * DISTANCE_STEP * 1024 // rules.EARSHOT[kind]
    return ((share * 32 + kind) * 2 + teammate) * 32 + bearing
