"""How coarse a heard sound is, and which of two is louder. It loads no kernel, so a bot can rank sounds too."""

from fusewire.protocol.defusal.tuning import EARSHOT

HEARD_SECTORS = 24  # the steps of a coarse bearing
DISTANCE_STEP = 200


def faintness(kind: int, teammate: int, bearing: int, distance: int) -> int:
    """Sounds are ranked by what is sent and nothing else, or their order would tell more than they do."""
    return (((distance * DISTANCE_STEP * 1024 // EARSHOT[kind]) * 32 + kind) * 2 + teammate) * 32 + bearing
