import numpy as np
import pytest
from scipy import stats

from scoring.metrics.base import LineScores, MetricInfo
from scoring.ranking.bootstrap import interval, paired_test
from scoring.ranking.pool import rank_intervals, voters_of
from scoring.ranking.ranks import mean_rank, rank


def scores(values, metric="m", signature="v1", votes=True):
    info = MetricInfo(metric, metric, "", signature, ("score",), votes=votes)
    return LineScores(info, np.array(values, np.float32)[:, None])


def test_ties_share_the_best_rank_and_a_missing_score_is_last():
    assert rank(np.array([0.5, np.nan, 0.9, 0.5, 0.1])).tolist() == [2, 5, 1, 2, 4]


def test_the_ensemble_is_minus_the_mean_rank():
    values, ranks = mean_rank(np.array([[3.0, 2, 1], [1, 3, 2], [2, 2, 0]]))
    assert values == pytest.approx([-5 / 3, -4 / 3, -8 / 3])
    assert ranks.tolist() == [2, 1, 3]


@pytest.mark.parametrize("seed", range(10))
def test_an_outsider_gets_the_place_that_it_would_have_taken(seed):
    table = np.random.default_rng(seed).integers(0, 6, (3, 9)).astype(float)
    values, ranks = mean_rank(table, pool_size=6)
    assert ranks[:6].tolist() == mean_rank(table[:, :6])[1].tolist()
    for outsider in range(6, 9):
        joined_values, joined_ranks = mean_rank(table[:, [*range(6), outsider]])
        assert (values[outsider], ranks[outsider]) == (joined_values[6], joined_ranks[6])


def test_intervals_span_only_the_systems_that_cannot_be_told_apart():
    rng = np.random.default_rng(0)
    close = rng.normal(size=500)
    lines = {"best": close + 1, "a": close, "b": rng.permutation(close), "worst": close - 1}
    pool = {
        n: {"m": scores(x), "shown": scores(-x, "shown", votes=False)} for n, x in lines.items()
    }
    intervals = rank_intervals(voters_of(list(pool.values())), len(pool))
    assert intervals.T.tolist() == [[1, 1], [2, 3], [2, 3], [4, 4]]


def test_different_signatures_are_never_ranked_together():
    with pytest.raises(ValueError, match="signatures"):
        voters_of([{"m": scores([1])}, {"m": scores([2], signature="v2")}])


def test_the_paired_test_agrees_with_a_paired_t_test():
    rng = np.random.default_rng(3)
    first = rng.normal(size=800)
    second = first + rng.normal(0.01, 0.2, 800)
    ours, theirs = paired_test([scores(first)], [scores(second)]), stats.ttest_rel(first, second)
    assert ours.p_value == pytest.approx(theirs.pvalue, abs=0.04)
    assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval(), abs=0.002)
    assert paired_test([scores(first)], [scores(first)]).p_value == 1
    assert np.isnan(paired_test([scores(first)], [scores(first * np.nan)]).p_value)


def test_a_difference_is_significant_exactly_when_its_interval_excludes_zero():
    noise = np.random.default_rng(0).exponential(size=60)
    zero = scores(np.zeros(60))
    tests = [paired_test([scores(noise - x)], [zero]) for x in np.arange(0.7, 1.6, 0.002)]
    assert {x.p_value < 0.05 for x in tests} == {True, False}
    assert [x.p_value < 0.05 for x in tests] == [x.low > 0 or x.high < 0 for x in tests]


def test_one_systems_interval_agrees_with_students():
    lines = np.random.default_rng(1).normal(1, 2, 2000)
    expected = stats.ttest_1samp(lines, 0).confidence_interval()
    assert interval(scores(lines)) == pytest.approx(expected, abs=0.012)
