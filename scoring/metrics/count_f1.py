"""Count-F1 (Yang 2026): does each line have as many edits as its reference, wherever they are?"""

from collections.abc import Sequence

import numpy as np

from scoring.cache import Numbers
from scoring.counts import OUTCOMES, match_counts
from scoring.metrics.aggregation import Aggregation
from scoring.metrics.base import Line, MetricInfo, signature
from scoring.metrics.edit_metric import EditMetric
from scoring.models.shelf import ModelShelf


class CountF1(EditMetric):
    """Counts the same edits as ERRANT, so the gap between the two is edits that are wrong."""

    def __init__(self, models: ModelShelf) -> None:
        super().__init__(models)
        self.info = MetricInfo(
            id="count_f1",
            label="Count-F1",
            description="F1 of the number of edits on each line against the reference's number. "
            "Wrong edits count as much as right ones, so read it beside ERRANT. Never ranked on.",
            signature=signature("count_f1", **models.annotator.versions),
            fields=OUTCOMES,
            aggregation=Aggregation.F1,
            ranked=False,
            needs_gold=True,
        )

    def score_lines(self, lines: Sequence[Line]) -> Numbers:
        counts = [
            match_counts(len(proposed), sum(edit.error_type != "UNK" for edit in gold))
            for proposed, gold in zip(self.proposed(lines), self.gold(lines), strict=True)
        ]
        return np.array(counts, np.float32)
