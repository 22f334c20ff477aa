import math

import numpy as np
import pytest

from scoring import LineScores, MetricInfo
from scoring.ranking.bootstrap import format_p, holm, paired_test

MEAN = MetricInfo("mean", "Mean", "", "mean")


def run(values):
    return LineScores(MEAN, np.asarray(values, np.float32)[:, None])


def test_luck_in_training_counts_as_chance():
    """The lines alone would call this difference certain."""
    lines = np.random.default_rng(0).normal(size=200)
    steady, erratic = ([run(lines + x) for x in shifts] for shifts in ([1, 1, 1], [-2, 1, 4]))
    assert paired_test(steady, [run(lines)]).p_value < 0.002
    found = paired_test(erratic, [run(lines)])
    assert found.delta == pytest.approx(1)
    assert found.low < 0 < found.high
    assert found.p_value > 0.3


def test_holms_correction_steps_down_and_skips_what_was_not_tested():
    corrected = holm([math.nan, 0.01, 0.04, 0.03, 0.005])
    assert corrected == pytest.approx([math.nan, 0.03, 0.06, 0.06, 0.02], nan_ok=True)


def test_the_smallest_p_value_is_written_as_a_bound():
    smallest = paired_test([run([1] * 9)], [run([0] * 9)]).p_value
    assert (format_p(smallest), format_p(0.004)) == ("< 0.002", "0.004")
