from dataclasses import replace

import numpy as np
import pytest

from scoring import Aggregation, InputError, LineScores, MetricInfo

INFO = MetricInfo("f", "F", "", "f", fields=("tp", "fp", "fn"), aggregation=Aggregation.F1)
SCORES = LineScores(INFO, np.array([[1, 0, 0], [1, 1, 1], [0, 2, 2]], np.float32))


@pytest.mark.parametrize(
    "lines", [[1, 2], range(1, 3), {1, 2}, [False, True, True], np.arange(3) > 0]
)
def test_a_subset_takes_line_numbers_or_a_mask(lines):
    assert SCORES.subset(lines).score == 0.25


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([1, 2, 3], "no line 3"),
        ([-1], "no line -1"),
        ([True, False], "2 values, for 3 lines"),
        *((x, "line numbers") for x in ([], [False] * 3, [0.5], "12", 1, [[0, 1]], slice(2))),
    ],
)
def test_any_other_subset_is_refused(lines, cause):
    with pytest.raises(InputError, match=cause):
        SCORES.subset(lines)


def test_a_mask_of_numbers_is_not_taken_for_lines_0_and_1():
    with pytest.raises(InputError, match="False and True"):
        LineScores(INFO, np.ones((4, 3), np.float32)).subset([0, 0, 1, 1])


def test_a_judge_leaves_out_the_lines_that_it_does_not_rate():
    judged = replace(SCORES, metric=replace(INFO, first_lines=3))
    assert judged.subset(range(1, 9)).score == judged.subset(np.arange(9) > 0).score == 0.25
    assert np.isnan(judged.score_on(range(1, 9)))
    assert np.isnan(judged.subset([7]).score)


def test_numbers_that_a_metric_lacks_are_refused():
    with pytest.raises(InputError, match="F has no error types"):
        SCORES.by_type()
    with pytest.raises(InputError, match="no field 'TP'"):
        SCORES.field("TP")
