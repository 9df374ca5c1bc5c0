"""Choosing the cells where players start."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from fusewire.games.defusal.maps.model import Point
from fusewire.games.defusal.maps.walking import Ground
from fusewire.protocol.defusal.tuning import MAX_SEATS

TEAM_SIZE = MAX_SEATS // 2
_SPACINGS = (200, 140, 100, 70, 50)  # centimetres between teammates: the widest that fits a team is used


def choose_spawns(
    ground: Ground, attack_zone: list[int], defend_zone: list[int], playable: set[int]
) -> tuple[tuple[Point, ...], tuple[Point, ...]]:
    """Each side's start points. Nobody starts outside `playable`, the cells that lead to both sites."""
    attack_group, defend_group = _group(ground, attack_zone), _group(ground, defend_zone)
    attack: list[int] = []
    defend: list[int] = []
    turns = (
        (attack, _preferences(ground, attack_group, defend_group)),
        (defend, _preferences(ground, defend_group, attack_group)),
    )
    # The sides choose in turn, so that a tiny map is shared evenly.
    for _ in range(TEAM_SIZE):
        for team, preferences in turns:
            free = (cell for cell in preferences if cell in playable and cell not in attack and cell not in defend)
            if (choice := next(free, None)) is not None:
                team.append(choice)
    return tuple(map(ground.centre, attack)), tuple(map(ground.centre, defend))


def _group(ground: Ground, zone: list[int]) -> list[int]:
    """Up to a team's worth of a zone's cells, from its middle outward."""
    points = np.stack(np.divmod(np.array(zone, np.int64), ground.stride), axis=1) * ground.plan.cell
    middle = points[((points - points.sum(axis=0) // len(zone)) ** 2).sum(axis=1).argmin()]
    outward = ((points - middle) ** 2).sum(axis=1).argsort(kind="stable")
    group: list[int] = []
    for spacing in _SPACINGS:
        group, left = [], outward
        while len(left) and len(group) < TEAM_SIZE:
            group.append(zone[left[0]])
            left = left[((points[left] - points[left[0]]) ** 2).sum(axis=1) >= spacing**2]
        if len(group) == min(TEAM_SIZE, len(zone)):
            break
    return group


def _preferences(ground: Ground, own: list[int], other: list[int]) -> Iterator[int]:
    """A side's own group, then the nearest cells, and last those that the other side is least likely to need."""
    nearest = (cell for cell in ground.reached_from(own, hopping=True) if cell not in other)
    return chain(nearest, reversed(other))
