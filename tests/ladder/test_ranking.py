import itertools
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fusewire.ladder import rank
from fusewire.ladder.ranking.aps import group, intervals
from fusewire.ladder.ranking.matchmaking import least_sampled


def test_each_pairing_weighs_the_same_however_often_it_was_played():
    battles = [{"a 1": 3, "b 1": 1}, {"b 1": 0, "a 1": 9}, {"a 1": 1, "b 1": 1}, {"a 1": 1, "c 1": 2}]
    assert rank(battles, ["a 1", "b 1", "c 1"]) == [
        {"bot": "c 1", "aps": 66.6667, "battles": 1, "pairings": 1},
        {"bot": "a 1", "aps": 54.1667, "battles": 4, "pairings": 2},  # the mean of 75 and 33.33
        {"bot": "b 1", "aps": 25.0, "battles": 3, "pairings": 1},
    ]


def test_a_new_version_starts_from_zero_and_takes_the_old_ones_battles_from_everyone():
    battles = [{"a 1": 0, "b 1": 5}, {"b 1": 1, "c 1": 3}, {"a 1": 1, "b 1": 1, "c 1": 1}]
    rows = rank(iter(battles), iter(["a 2", "b 1", "c 1"]))
    assert [(*row.values(),) for row in rows] == [("c 1", 75, 1, 1), ("b 1", 25, 1, 1), ("a 2", 0, 0, 0)]


def test_a_battle_with_no_points_gives_zero_shares_and_still_counts():
    assert rank([{"a": 0, "b": 0}, {"a": 1, "b": 0}], "ab")[0] == {"bot": "a", "aps": 50, "battles": 2, "pairings": 1}


def test_ties_go_by_case_folded_identity():
    assert [row["bot"] for row in rank([], ["b", "Strat", "C", "straße", "a", "A"])] == [*"AabC", "straße", "Strat"]


@pytest.mark.parametrize("score", [-1, float("nan"), float("inf")])
def test_a_score_that_can_have_no_share_is_refused(score):
    with pytest.raises(ValueError, match="finite number"):
        rank([{"a": score, "b": 1}], "ab")


@given(st.lists(st.dictionaries(st.sampled_from("abcde"), st.integers(0, 30), min_size=1), max_size=30))
def test_it_agrees_with_exact_fractions(battles):
    shares = defaultdict(lambda: defaultdict(list))
    for battle in (each for each in battles if "e" not in each):
        for bot, score in battle.items():
            shares[bot][frozenset(battle)].append(Fraction(score, sum(battle.values()) or 1))
    for row in rank(battles, "abcd"):
        means = [sum(each) / len(each) for each in shares[row["bot"]].values()]
        assert row["aps"] == pytest.approx(float(100 * sum(means) / (len(means) or 1)), abs=0.0000501)
        assert (row["battles"], row["pairings"]) == (sum(map(len, shares[row["bot"]].values())), len(means))


@pytest.mark.parametrize(
    ("bots", "samples", "rounds", "widest"),
    [(2, 4, 24, 90), (2, 200, 2, 12), (6, 30, 2, 80), (12, 30, 24, 80), (6, 600, 24, 5)],
)
def test_intervals_hold_the_true_aps_19_times_in_20(bots, samples, rounds, widest):
    rng, held, widths = np.random.default_rng(1), [], []
    every = np.array([*itertools.combinations(range(bots), 2)])
    for _ in range(300):
        strength = rng.normal(0, 1.2, bots)
        chance = 1 / (1 + np.exp(strength[None] - strength[:, None]))
        truth = 100 * (chance.sum(axis=1) - 0.5) / (bots - 1)
        met = np.resize(rng.permutation(every), (samples, 2))
        won = rng.binomial(rounds, chance[met[:, 0], met[:, 1]]) / rounds
        for interval, aps in zip(intervals(group(met, np.column_stack([won, 1 - won])), bots), truth, strict=True):
            if interval:
                held.append(interval[0] <= aps <= interval[1])
                widths.append(interval[1] - interval[0])
    assert np.mean(held) > 0.935
    assert np.mean(widths) < widest


def test_one_sample_has_no_interval_and_samples_that_agree_leave_doubt():
    met, won = np.array([[0, 1]] * 30), np.array([[1.0, 0.0]] * 30)
    assert intervals(group(met[:1], won[:1]), 2) == [None, None]
    assert intervals(group(met, won), 2) == [(90.2, 100), (0, 9.8)]


def played(*pairings, size=2):
    bots = np.array(pairings, np.int64).reshape(-1, size)
    return group(bots, np.zeros(bots.shape))


def test_the_pairings_with_fewest_samples_come_first_counting_those_promised():
    needs = least_sampled(played((0, 1), (1, 0), (0, 1), (0, 2)), 3, [0, 1, 2], [(2, 0)], 3)
    assert needs == [([1, 2], 0), ([1, 2], 1), ([1, 2], 2)]


def test_only_available_bots_are_paired():
    assert {tuple(need.bots) for need in least_sampled(played(), 5, [4, 1], [], 3)} == {(1, 4)}
    assert least_sampled(played(), 5, [4], [], 3) == []


def test_among_too_many_pairings_to_list_every_bot_gets_its_turn():
    chosen = np.array([need.bots for need in least_sampled(played(size=4), 100, range(100), [], 250)])
    assert (np.diff(chosen) > 0).all()
    assert len(np.unique(chosen, axis=0)) == 250
    assert set(np.bincount(chosen.ravel(), minlength=100)) <= {8, 9, 10, 11, 12}
