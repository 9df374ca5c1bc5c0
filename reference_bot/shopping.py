"""Spending money."""

from fusewire.protocol.defusal import Command, Snapshot
from fusewire.protocol.defusal.tuning import ARMOUR_PRICE, HALF_ROUNDS, KIT_PRICE, RIFLE_PRICE, ROUNDS_TO_WIN

WORN_ARMOUR = 50


def shop(seen: Snapshot) -> Command:
    """A rifle comes first. Without one, save for it, unless there is no next round to save for."""
    me, match = seen.me, seen.match
    rifle = not me.has_rifle and me.money >= RIFLE_PRICE
    left = me.money - RIFLE_PRICE * rifle
    spending = rifle or me.has_rifle or _is_last_chance(seen)
    armour = spending and me.armour < WORN_ARMOUR and left >= ARMOUR_PRICE
    left -= ARMOUR_PRICE * armour
    first_of_half = match.round % HALF_ROUNDS == 1  # nothing else is affordable
    kit = (spending or first_of_half) and not (me.attacking or me.has_kit) and left >= KIT_PRICE
    return Command(buy_rifle=rifle, buy_armour=armour, buy_kit=kit)


def worth_saving(seen: Snapshot) -> bool:
    """Whether living through a lost round keeps anything of value."""
    return seen.me.has_rifle and not _is_last_chance(seen)


def _is_last_chance(seen: Snapshot) -> bool:
    match = seen.match
    return match.round % HALF_ROUNDS == 0 or match.score[1 - seen.me.team] == ROUNDS_TO_WIN - 1
