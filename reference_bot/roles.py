"""Who does what. Every seat works it out alike from the snapshot, so it needs no radio."""

from enum import StrEnum, auto

from fusewire.protocol.defusal import Snapshot


class Role(StrEnum):
    CARRIER = auto()  # calls the attack, and follows the entry in with the bomb
    ENTRY = auto()  # goes first, by the carrier's route
    FLANK = auto()  # comes in by another route
    ANCHOR = auto()  # stays on a site until the attack is surely elsewhere
    ROTATOR = auto()  # leaves at the first word of an enemy near the other site


def rank(seen: Snapshot) -> int:
    """This seat's place, from 0, among the living of its team who have no bomb."""
    return sum(seat < seen.seat and seat != seen.bomb.carrier for seat in seen.match.living(seen.me.team))


def role_of(seen: Snapshot) -> Role:
    if seen.me.has_bomb:
        return Role.CARRIER
    if seen.me.attacking:
        return Role.FLANK if rank(seen) % 2 else Role.ENTRY
    return Role.ANCHOR if rank(seen) < len(seen.sites) else Role.ROTATOR
