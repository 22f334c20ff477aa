import numpy as np
import pytest
from scipy import stats

from scoring.studies.errorbench.statistics import (
    benjamini_hochberg,
    bootstrap_interval,
    paired_p_value,
)


@pytest.mark.parametrize("size", [2, 5, 143])
def test_the_t_test_is_scipys(size):
    before, after = np.random.default_rng(size).random((2, size))
    assert paired_p_value(after - before) == pytest.approx(stats.ttest_rel(after, before).pvalue)


def test_the_t_test_where_t_is_undefined():
    assert [paired_p_value(np.array(d)) for d in ([0.0, 0], [0.5, 0.5], [1.0])] == [1, 0, None]


def test_correction_leaves_out_tests_that_were_not_made():
    adjusted = benjamini_hochberg([0.01, None, 0.04, 0.03, 0.5])
    assert adjusted == pytest.approx([0.04, None, 0.16 / 3, 0.16 / 3, 0.5])
    assert benjamini_hochberg([None]) == [None]


def test_the_bootstrap_is_scipys_paired_percentile_interval():
    hits, whole = np.sort(np.random.default_rng(0).integers(1, 9, (2, 60)), axis=0)
    expected = stats.bootstrap(
        (hits, whole),
        lambda hits, whole, axis: hits.sum(axis) / whole.sum(axis),
        paired=True,
        n_resamples=1000,
        method="percentile",
        rng=np.random.default_rng(42),
    ).confidence_interval
    assert bootstrap_interval(lambda w: (w @ hits) / (w @ whole), 60) == pytest.approx(expected)
