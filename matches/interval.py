"""A share of rounds, and how far to trust it. Rounds of one match are not independent; seed pairs are."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist

import numpy as np

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Share:
    won: float  # a drawn match is a half
    rounds: int
    share: float
    interval: tuple[float, float] | None  # None from a single pair, which says nothing of the spread


def share_of(pairs: Sequence[tuple[float, int]]) -> Share:
    """From each pair's rounds won and played: Wilson's interval, for as many rounds as the pairs' spread is worth."""
    count, won, rounds = len(pairs), sum(won for won, _ in pairs), sum(played for _, played in pairs)
    share = won / rounds
    if count == 1:
        return Share(won, rounds, share, None)
    spread = sum((its_won * rounds - won * played) ** 2 for its_won, played in pairs)  # of halves, so 0 is exact
    if spread:
        variance = spread / rounds**4 * count / (count - 1)
        trials, critical = min(share * (1 - share) / variance, rounds), critical_t(count - 1)
    else:  # pairs that all agree may do so by luck, so each counts as one toss of a coin
        trials, critical = count, NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    return Share(
        won, rounds, share, (_wilson_floor(share, trials, critical), 1 - _wilson_floor(1 - share, trials, critical))
    )


def _wilson_floor(share: float, trials: float, critical: float) -> float:
    pull = critical**2 / (2 * trials)
    return share**2 / (share + pull + math.sqrt(pull * (pull + 2 * share * (1 - share))))


@cache
def critical_t(freedom: int) -> float:
    """Student's two-sided critical value. SciPy has it, but where SciPy is installed, Numba loads it at every start."""
    # With t = sqrt(freedom) * tan(angle), the density is a power of the cosine.
    edges = np.linspace(0, math.pi / 2, 20_001)
    mass = np.cumsum(np.cos((edges[:-1] + edges[1:]) / 2) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(np.interp(CONFIDENCE * mass[-1], mass, edges[1:]))
