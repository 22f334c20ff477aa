"""GREEN (Koyama et al. 2024): an F2 score over the n-grams that are kept, deleted and inserted."""

from collections.abc import Sequence

import numpy as np

from scoring.cache import Numbers
from scoring.counts import Counts
from scoring.metrics.aggregation import Aggregation
from scoring.metrics.base import Line, Metric, MetricInfo, signature
from scoring.ngrams import GREEN_FIELDS, ORDERS, ngrams


class Green(Metric):
    info = MetricInfo(
        id="green",
        label="GREEN F2",
        description="How well the output keeps, deletes and inserts the same runs of one to four "
        "tokens as a reference, with recall counting twice as much as precision.",
        signature=signature("green", orders=len(ORDERS), unit="word", beta=Aggregation.GREEN.beta),
        fields=GREEN_FIELDS,
        aggregation=Aggregation.GREEN,
        needs_gold=True,
    )

    def score_lines(self, lines: Sequence[Line]) -> Numbers:
        counts = np.array([[_count(line, order) for order in ORDERS] for line in lines], np.float32)
        return counts.swapaxes(1, 2).reshape(len(lines), -1)


def _count(line: Line, order: int) -> Counts:
    texts = line.source, line.hypothesis, line.reference or ""
    old, new, wanted = (ngrams(text, order) for text in texts)
    kept = (old & new & wanted).total()
    made, needed = (old - new) + (new - old), (old - wanted) + (wanted - old)
    right = ((old - new) & (old - wanted)).total() + ((new - old) & (wanted - old)).total()
    return Counts(kept + right, made.total() - right, needed.total() - right)
