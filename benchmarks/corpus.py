"""Varied snapshots from real matches between reference bots."""

from random import Random

from fusewire.matches.local import LocalMatch
from fusewire.reference_bot import ReferenceBot

MAPS = ("kiln", "quarry", "abbey")


def real_snapshots(count, seats=10, seed=0):
    """Different snapshots, from every phase of two rounds on each map, in no order."""
    snapshots = []
    for number, name in enumerate(MAPS):
        match = LocalMatch([ReferenceBot, ReferenceBot], seed=seed + number, map=name, seats=seats, rounds=2)
        while not match.game.finished:
            match.advance()
            snapshots += match.snapshots
    return Random(seed).sample(snapshots, count)
