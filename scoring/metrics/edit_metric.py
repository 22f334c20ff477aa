"""What the metrics that count edits share: reading the gold, and choosing among its annotators."""

from collections.abc import Sequence

from scoring.cache import content_key
from scoring.corpora.m2 import M2Sentence
from scoring.counts import Counts
from scoring.edits import Edits
from scoring.metrics.base import Line, Metric, Rows
from scoring.models.shelf import ModelShelf


class EditMetric(Metric):
    """A row starts with TP, FP and FN. A plain reference's edits are those that ERRANT finds."""

    uses_annotator = True

    def __init__(self, models: ModelShelf) -> None:
        self._models = models

    def read_gold(self, gold: Sequence[M2Sentence]) -> list[list[Line]]:
        """As in the official scorers, a sentence's annotators are those whom its block names."""
        return [
            [Line(x.source, "", edits) for edits in x.annotations.values() or [()]]
            if x.annotations or x.references is None
            else [Line(x.source, "", reference=text) for text in x.references.values()]
            for x in gold
        ]

    def cache_key(self, line: Line) -> bytes:
        if line.reference is not None:
            gold = [*self._models.annotator.versions.values(), line.reference]
        else:
            gold = [
                "||".join([f"{e.start} {e.end} {e.error_type} {e.correction}", *e.alternatives])
                for e in line.gold
            ]
        return content_key(line.source, line.hypothesis, *gold)

    def proposed(self, lines: Sequence[Line]) -> list[Edits]:
        return self._models.annotator.annotate([(x.source, x.hypothesis) for x in lines])

    def gold(self, lines: Sequence[Line]) -> list[Edits]:
        plain = [(x.source, x.reference) for x in lines if x.reference is not None]
        found = iter(self._models.annotator.annotate(plain))
        return [x.gold if x.reference is None else next(found) for x in lines]

    def choose(self, rows: Rows) -> list[int]:
        """For each line in turn, the annotator who does most for the score so far."""
        if max(map(len, rows)) < 2:
            return [0] * len(rows)
        so_far, chosen = Counts(0, 0, 0), []
        for line in rows:
            totals = [so_far.plus(Counts(*row[:3].tolist())) for row in line] or [so_far]
            so_far = max(totals, key=self.merit)
            chosen.append(totals.index(so_far))
        return chosen

    def merit(self, totals: Counts) -> tuple[float, ...]:
        """The order of `errant_compare`, which rounds the F score before it compares."""
        return round(totals.f(self.info.aggregation.beta), 4), totals.tp, -totals.fp, -totals.fn
