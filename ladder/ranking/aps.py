"""Average Percentage Score (APS) and its confidence interval are computed here, with no I/O.

Each distinct pairing weighs the same, however often it was played. The two battles of a seed pair are not independent,
so a pair is one sample.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
DECIMALS = 4
_CRITICAL = 1.96  # for 95%, with no more digits, since audits compare saved boards byte for byte
_PRIOR_VARIANCE = 1 / 12  # the variance of a share that could be anything
_RULE_OF_THREE = 1.5  # n samples that all agree leave a margin of about 3/n, and so a standard error of 1.5/n


class Row(TypedDict):
    """A row is one bot's line in a ranking. `aps` is its Average Percentage Score, from 0 to 100."""

    bot: str
    aps: float
    battles: int
    pairings: int


@dataclass(frozen=True)
class Pairings:
    """These arrays have a row for each distinct set of bots, and a column for each of its members."""

    bots: Ints  # ascending in each row
    samples: Ints  # one column, since members share it
    mean: Floats  # of the member's shares
    squared_deviations: Floats  # of those shares from that mean, summed

    def total(self, values: Floats | Ints | int, bots: int) -> Floats:
        """Sum `values` over each bot's pairings."""
        return sum_by(self.bots, values, bots)


def rank(battles: Iterable[Mapping[str, float]], active: Iterable[str]) -> list[Row]:
    """Return a row for each active bot, best first. A battle maps bots to scores, and counts if all are active."""
    names = sorted(set(active))
    numbers = {name: number for number, name in enumerate(names)}
    by_size: dict[int, list[Mapping[str, float]]] = defaultdict(list)
    for battle in battles:
        if battle and battle.keys() <= numbers.keys():
            by_size[len(battle)].append(battle)
    groups = []
    for alike in by_size.values():
        scores = np.array([[*battle.values()] for battle in alike], np.float64)
        if not ((scores >= 0) & (scores < math.inf)).all():
            raise ValueError("a score must be a finite number, and not negative")
        groups.append(group(np.array([[numbers[name] for name in battle] for battle in alike]), shares(scores)))
    return standings(names, groups)


def shares(scores: Floats | Ints) -> Floats:
    """Divide each score by its row's total. A total of zero gives everyone zero."""
    totals = scores.sum(axis=1, keepdims=True)
    return np.asarray(scores / np.where(totals, totals, 1))


def group(bots: Ints, their_shares: Floats) -> Pairings:
    """Group samples into pairings. Each sample is a row, with its bots in any order."""
    within = bots.argsort(axis=1)
    bots, their_shares = np.take_along_axis(bots, within, 1), np.take_along_axis(their_shares, within, 1)
    order = np.lexsort(bots.T[::-1])
    bots, their_shares = bots[order], their_shares[order]
    starts = np.flatnonzero(np.diff(bots, axis=0, prepend=-1).any(axis=1))
    samples = np.diff(starts, append=len(bots))
    # Not a reduction, whose order of additions is NumPy's to choose: every machine must round alike.
    cells = np.repeat(np.arange(len(starts) * bots.shape[1]).reshape(-1, bots.shape[1]), samples, axis=0)
    shape = len(starts), bots.shape[1]
    mean = sum_by(cells, their_shares, math.prod(shape)).reshape(shape) / samples[:, None]
    squared_deviations = sum_by(cells, (their_shares - mean.ravel()[cells]) ** 2, math.prod(shape)).reshape(shape)
    return Pairings(bots[starts], samples[:, None], mean, squared_deviations)


def sum_by(keys: Ints, values: Floats | Ints | NDArray[np.bool] | int, count: int) -> Floats:
    """Sum the values of each key below `count`, adding them in order."""
    return np.bincount(keys.ravel(), np.broadcast_to(values, keys.shape).ravel(), count).astype(np.float64)


def standings(names: Sequence[str], groups: Sequence[Pairings], battles_a_sample: int = 1) -> list[Row]:
    totals = np.zeros((3, len(names)))
    for each in groups:
        totals += [each.total(values, len(names)) for values in (each.mean, each.samples, 1)]
    rows = [
        Row(
            bot=name,
            aps=percent(means / (pairings or 1)),
            battles=int(samples) * battles_a_sample,
            pairings=int(pairings),
        )
        for name, (means, samples, pairings) in zip(names, totals.T.tolist(), strict=True)
    ]
    return sorted(rows, key=lambda row: (-row["aps"], row["bot"].casefold(), row["bot"]))


def percent(share: float) -> float:
    return round(100 * share, DECIMALS)


def intervals(pairings: Pairings, bots: int) -> list[tuple[float, float] | None]:
    """Return the 95% confidence interval of each bot's APS, or None for a bot with under two samples.

    The variance is that of a two-stage survey: some of the pairings are drawn, and then some seeds of each. Wilson's
    interval, which `compare` uses for a single pairing, cannot express the first stage.
    """
    samples, mean, squared_deviations = pairings.samples, pairings.mean, pairings.squared_deviations
    count, met = (np.maximum(pairings.total(values, bots), 1) for values in (samples, 1))
    aps = pairings.total(mean, bots) / met
    distance = (mean - aps[pairings.bots]) ** 2
    between = (pairings.total(distance, bots) + _PRIOR_VARIANCE) / met
    # One sample shows no spread of its own, so it is given that of all the bot's samples.
    overall = pairings.total(squared_deviations + samples * distance, bots) / np.maximum(count - 1, 1)
    within = np.where(samples > 1, squared_deviations / np.maximum(samples - 1, 1), overall[pairings.bots]) / samples
    drawn = met / float(max(math.comb(max(bots - 1, 0), mean.shape[1] - 1), 1))
    variance = (1 - drawn) * between / met + drawn * pairings.total(within, bots) / met**2
    margin = _CRITICAL * np.sqrt(variance + (_RULE_OF_THREE * np.maximum(aps, 1 - aps) / count) ** 2)
    ends = np.clip([aps - margin, aps + margin], 0, 1).T.tolist()
    return [(percent(low), percent(high)) if n > 1 else None for (low, high), n in zip(ends, count, strict=True)]
