"""Covering a teammate who plants or defuses, in place of jostling one who cannot make way."""

from fusewire.protocol.defusal import Activity, Snapshot
from fusewire.reference_bot.bearings import distance

AT_ELBOW = 0.8  # metres


def is_beside_worker(seen: Snapshot) -> bool:
    if seen.bomb.plant_left is None and seen.bomb.defuser is None:
        return False
    working = (Activity.PLANTING, Activity.DEFUSING)
    return any(other.activity in working and distance(seen.me, other) < AT_ELBOW for other in seen.teammates)
