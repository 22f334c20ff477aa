"""PT-ERRANT (Gong et al. 2022): ERRANT, with each edit weighted by how much it matters to BERT."""

from collections.abc import Sequence

import numpy as np

from scoring.cache import Numbers
from scoring.corpora.m2 import corrections
from scoring.counts import OUTCOMES, Counts, match_edits
from scoring.edits import apply_edits
from scoring.metrics.aggregation import Aggregation
from scoring.metrics.base import Line, MetricInfo, signature
from scoring.metrics.bertscore import SETTINGS, bertscores
from scoring.metrics.edit_metric import EditMetric
from scoring.models.shelf import ModelShelf


class PtErrant(EditMetric):
    """Reads the spans of an M2 file as they stand, where gec-metrics extracts them again."""

    def __init__(self, models: ModelShelf) -> None:
        super().__init__(models)
        self.info = MetricInfo(
            id="pt-errant",
            label="PT-ERRANT F0.5",
            description="ERRANT F0.5, with each edit weighted by how far it alone moves the "
            "source's BERTScore.",
            signature=signature("pt-errant", **models.annotator.versions, **SETTINGS),
            fields=OUTCOMES,
            aggregation=Aggregation.F05,
            needs_gold=True,
        )

    def score_lines(self, lines: Sequence[Line]) -> Numbers:
        cells, pairs = [], []
        edits = zip(lines, self.proposed(lines), self.gold(lines), strict=True)
        for row, (line, proposed, gold) in enumerate(edits):
            reference = line.reference or apply_edits(line.source, corrections(gold))
            for outcome, edit in match_edits(proposed, gold):
                cells.append((row, OUTCOMES.index(outcome)))
                pairs += [(line.source, reference), (apply_edits(line.source, [edit]), reference)]
        scores = bertscores(self._models, pairs)
        counts = np.zeros((len(lines), len(OUTCOMES)), np.float32)
        for cell, before, after in zip(cells, scores[::2], scores[1::2], strict=True):
            counts[cell] += abs(after - before)
        return counts

    def merit(self, totals: Counts) -> tuple[float, ...]:
        """Unrounded, as in gec-metrics: one weight may be too small to move four decimals."""
        return totals.f05, totals.tp, -totals.fp, -totals.fn
