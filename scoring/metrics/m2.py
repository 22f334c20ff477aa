"""M2 (Dahlmeier and Ng 2012): F0.5 of the reading of a line that matches the most gold edits."""

from collections.abc import Sequence

import numpy as np

from scoring.cache import Numbers
from scoring.counts import OUTCOMES, Counts
from scoring.metrics.base import Aggregation, Line, MetricInfo, signature
from scoring.metrics.edit_metric import EditMetric
from scoring.metrics.max_match import MAX_UNCHANGED, max_match


class M2(EditMetric):
    info = MetricInfo(
        id="m2",
        label="M2 F0.5",
        description="How well the edits match the reference's, with the changes cut into edits in "
        "the way that matches most. Precision counts twice as much as recall. It never votes, "
        "because the references are public.",
        signature=signature("m2", unchanged=MAX_UNCHANGED, beta=Aggregation.F05.beta),
        fields=OUTCOMES,
        aggregation=Aggregation.F05,
        needs_gold=True,
    )

    def score_lines(self, lines: Sequence[Line]) -> Numbers:
        pairs = zip(lines, self.gold(lines), strict=True)
        return np.array([max_match(x.source, x.hypothesis, gold) for x, gold in pairs], np.float32)

    def merit(self, totals: Counts) -> tuple[float, ...]:
        """The official scorer's order. The rounding only keeps equal ratios equal."""
        return round(totals.f05, 12), totals.tp, -(totals.fp + totals.fn / 4)
