import numpy as np
import pytest

from fusewire.matches.compare.statistics import critical_t, share_of


@pytest.mark.parametrize(("freedom", "tabled"), [(1, 12.706), (2, 4.303), (9, 2.262), (30, 2.042), (9_999, 1.960)])
def test_critical_values_are_those_of_the_tables(freedom, tabled):
    assert critical_t(freedom) == pytest.approx(tabled, abs=0.001)


@pytest.mark.parametrize(
    ("pairs", "rounds", "truth", "steadiness"),
    [(3, 40, 0.5, 8), (10, 40, 0.5, 8), (10, 30, 0.85, 8), (10, 2, 0.7, 8), (40, 40, 0.6, 2), (20, 40, 0.5, 1000)],
)
def test_the_interval_holds_the_true_share_95_times_in_100(pairs, rounds, truth, steadiness):
    """Each seed favours one bot, the more so the less steady they are, so its rounds are not independent."""
    dice = np.random.default_rng(5)
    wins = dice.binomial(rounds, dice.beta(truth * steadiness, (1 - truth) * steadiness, (1000, pairs)))
    intervals = [share_of([(won, rounds) for won in run]).interval for run in wins.tolist()]
    assert 0.935 <= np.mean([low <= truth <= high for low, high in intervals]) <= 0.995


def test_one_pair_gives_no_interval():
    assert (share_of([(26, 26)]).share, share_of([(26, 26)]).interval) == (1, None)


@pytest.mark.parametrize(("won", "wilson"), [(0, (0, 0.2775)), (13, (0.2366, 0.7634)), (26, (0.7225, 1))])
def test_pairs_that_all_agree_count_as_one_trial_each(won, wilson):
    assert share_of([(won, 26)] * 10).interval == pytest.approx(wilson, abs=0.0001)


def test_a_longer_pair_weighs_more():
    assert share_of([(26, 26), (22, 48)]).share == 48 / 74
