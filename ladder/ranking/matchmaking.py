"""Matchmaking chooses the pairings that most need samples."""

import hashlib
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fusewire.ladder.ranking.aps import Ints, Pairings, sum_by

_MAX_LISTED = 20_000  # past this many possible pairings, a draw stands for them
_DRAWN = 4000


class Matchup(NamedTuple):
    bots: list[int]
    samples: int  # that it has, or has been promised


def least_sampled(
    played: Pairings, bots: int, available: Sequence[int], promised: Iterable[Sequence[int]], wanted: int
) -> list[Matchup]:
    """Choose pairings one by one, each with the fewest samples so far. The least sampled bots break a tie."""
    size = played.bots.shape[1]
    if len(available) < size:
        return []
    extra = np.array([sorted(pairing) for pairing in promised], np.int64).reshape(-1, size)
    known, weights = np.concatenate([played.bots, extra]), np.append(played.samples, np.ones(len(extra), np.int64))
    candidates = np.array(sorted(available))[_choices(len(available), size, int(weights.sum()))]
    kinds, which = np.unique(_keys(np.concatenate([candidates, known]), bots), return_inverse=True)
    mine, samples = which[: len(candidates)], sum_by(which[len(candidates) :], weights, len(kinds))
    by_bot, members, chosen = sum_by(known, weights[:, None], bots), np.ascontiguousarray(candidates.T), []
    for _ in range(wanted):
        fewest = samples[mine] == samples[mine].min()
        best = np.where(fewest, by_bot[members].sum(axis=0), np.inf).argmin()
        chosen.append(Matchup(candidates[best].tolist(), int(samples[mine[best]])))
        samples[mine[best]] += 1
        by_bot[candidates[best]] += 1
    return chosen


def _choices(bots: int, size: int, seed: int) -> Ints:
    """Return sets of `size` bots, each ascending, in a shuffled order that is the same on every machine."""

    def random_ints(*shape: int) -> Ints:
        data = hashlib.shake_128(str(seed).encode()).digest(4 * math.prod(shape))
        return np.frombuffer(data, "<u4").reshape(shape).astype(np.int64)

    if (possible := math.comb(bots, size)) <= _MAX_LISTED:
        every = np.fromiter(itertools.chain.from_iterable(itertools.combinations(range(bots), size)), np.int64)
        return every.reshape(-1, size)[random_ints(possible).argsort(kind="stable")]
    # Each new member takes a place among those that are left, and steps over the ones already taken.
    drawn = np.empty((_DRAWN, 0), np.int64)
    for taken, rolls in enumerate(random_ints(size, _DRAWN)):
        member = rolls % (bots - taken)
        for earlier in drawn.T:
            member += member >= earlier
        drawn = np.sort(np.column_stack([drawn, member]), axis=1)
    return drawn


def _keys(pairings: Ints, bots: int) -> Ints:
    """Give each row one number. Past 64 bits it wraps, where a rare clash only misplaces a sample."""
    keys = np.zeros(len(pairings), np.int64)
    for column in pairings.T:
        keys = keys * (bots | 1) + column
    return keys
