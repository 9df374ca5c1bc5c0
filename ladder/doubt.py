"""How far to trust an APS. The two battles of a seed pair are not independent, so a pair is one sample."""

import math

import numpy as np

from fusewire.ladder.ranking import Pairings, percent

_CRITICAL = 1.96  # for 95%
_UNKNOWN_SPREAD = 1 / 12  # the variance of a share that could be anything
_LUCK = 1.5  # n samples that all agree still leave about 3/n of doubt, which is this many standard errors


def intervals(pairings: Pairings, bots: int) -> list[tuple[float, float] | None]:
    """For each bot, where its APS would settle if every possible pairing were played for ever. None from one sample.

    This is a two-stage survey: some of the pairings are drawn, and then some seeds of each.
    """
    samples, mean, scatter = pairings.samples, pairings.mean, pairings.scatter
    count, met = (np.maximum(pairings.total(values, bots), 1) for values in (samples, 1))
    aps = pairings.total(mean, bots) / met
    distance = (mean - aps[pairings.bots]) ** 2
    between = (pairings.total(distance, bots) + _UNKNOWN_SPREAD) / met
    # One sample shows no spread of its own, so it is given that of all the bot's samples.
    overall = pairings.total(scatter + samples * distance, bots) / np.maximum(count - 1, 1)
    within = np.where(samples > 1, scatter / np.maximum(samples - 1, 1), overall[pairings.bots]) / samples
    drawn = met / float(max(math.comb(max(bots - 1, 0), mean.shape[1] - 1), 1))
    variance = (1 - drawn) * between / met + drawn * pairings.total(within, bots) / met**2
    reach = _CRITICAL * np.sqrt(variance + (_LUCK * np.maximum(aps, 1 - aps) / count) ** 2)
    ends = np.clip([aps - reach, aps + reach], 0, 1).T.tolist()
    return [(percent(low), percent(high)) if n > 1 else None for (low, high), n in zip(ends, count, strict=True)]
