"""A seed pair counts if it is complete, has the present rules and eligible bots, and no sanction applies to it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fusewire.ladder.ranking.aps import Ints, Pairings, group, shares
from fusewire.ladder.storage.documents import Moderation
from fusewire.ladder.storage.fact_table import FactRows, FactTable
from fusewire.ladder.storage.records import job_number


@dataclass(frozen=True)
class CountedPairs:
    """These arrays have a row for each pair that counts, oldest first. A bot's number is its index in `names`."""

    names: Sequence[str]
    rows: FactRows  # of the table, counted or not
    legs: Ints  # a pair's two places in `rows`
    bots: Ints  # by team, in the first leg
    pairings: Pairings


def count(table: FactTable, rows: FactRows, eligible: Collection[str], moderation: Moderation) -> CountedPairs:
    names = sorted(eligible)
    places = {name: place for place, name in enumerate(names)}
    bots = np.array([places.get(name, -1) for name in table.numbers], np.int64)[rows["bots"]]
    stands = (bots >= 0).all(axis=1) & ~_among(table, moderation.banned)[rows["client"]]
    stands &= ~np.isin(rows["job"], [job_number(job) for job in moderation.excluded])
    first, second = _pair_up(rows["job"])
    whole = stands[first] & stands[second] & (bots[first] == bots[second, ::-1]).all(axis=1)
    first, second, each = first[whole], second[whole], shares(rows["scores"].astype(np.int64))
    pairings = group(bots[first], (each[first] + each[second, ::-1]) / 2)
    return CountedPairs(names, rows, np.column_stack([first, second]), bots[first], pairings)


def _among(table: FactTable, names: Collection[str]) -> NDArray[np.bool]:
    return np.array([name in names for name in table.numbers], np.bool)


def _pair_up(jobs: Ints) -> tuple[Ints, Ints]:
    """Find the rows of each complete pair's two legs. A job with two facts, from a manual merge, is left out."""
    numbers, places, facts = np.unique(jobs, return_index=True, return_counts=True)
    numbers, places = numbers[facts == 1], places[facts == 1]
    starts = np.flatnonzero(numbers[:-1] // 2 == numbers[1:] // 2)
    return places[starts], places[starts + 1]
