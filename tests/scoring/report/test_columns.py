import math

import pytest

from scoring.metrics.aggregation import Aggregation
from scoring.metrics.base import MetricInfo
from scoring.report.columns import column_of, rate_column

MEAN = MetricInfo("some", "SOME", "", "some")
F05 = MetricInfo("errant", "ERRANT F0.5", "", "errant", aggregation=Aggregation.F05)


@pytest.mark.parametrize(
    ("column", "value", "text"),
    [
        (column_of(MEAN), 0.8333, "0.833"),
        (column_of(MEAN), -0.0001, "0.000"),
        (column_of(F05), 0.8333, "83.3"),
        (rate_column(F05, "recall"), 0.5, "50.0"),
        (column_of(F05), math.nan, "–"),
        (column_of(F05), None, "–"),
    ],
)
def test_a_figure_is_written_as_papers_give_it(column, value, text):
    assert column.write(value) == text


def test_a_small_difference_gets_the_decimals_that_show_its_sign():
    shown = [column_of(MEAN).write(x, signed=True) for x in (-0.00047, 0, 0.0123)]

    assert shown == ["-0.0005", "+0.000", "+0.012"]
