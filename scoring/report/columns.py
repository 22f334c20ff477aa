"""What a column of figures is. Every table, for any reader or program, takes its own from here."""

import math
from dataclasses import dataclass

from scoring.metrics.aggregation import Aggregation
from scoring.metrics.base import MetricInfo
from scoring.ranking.ensembles import ENSEMBLES, Ensemble

RATES = {
    "precision": "Precision: the percentage of the system's edits that match the reference's.",
    "recall": "Recall: the percentage of the reference's edits that the system makes.",
}


@dataclass(frozen=True)
class Column:
    id: str
    label: str
    explanation: str
    decimals: int = 3
    """As a figure is written, that is, on its scale."""
    scale: int = 1
    """What a figure is multiplied by for people: papers give F scores and GLEU times 100."""

    def write(self, value: float | None, *, signed: bool = False, missing: str = "–") -> str:
        """As people read it. A `signed` difference gets the decimals that its sign needs."""
        if value is None or math.isnan(value):
            return missing
        decimals = self.decimals
        while signed and abs(value) > 1e-7 and round(value * self.scale, decimals) == 0:
            decimals += 1
        return f"{value * self.scale:{'+' if signed else ''}z.{decimals}f}"


def column_of(score: MetricInfo | Ensemble) -> Column:
    """A score that is both, as the guarded one is, has its ensemble's column."""
    score = ENSEMBLES.get(score.id, score)
    if isinstance(score, Ensemble) or score.aggregation in (Aggregation.MEAN, Aggregation.SUM):
        return Column(score.id, score.label, score.description, score.decimals)
    explanation = f"{score.description} Shown times 100."
    return Column(score.id, score.label, explanation, max(score.decimals - 2, 0), scale=100)


def rate_column(metric: MetricInfo, rate: str) -> Column:
    """The column of an F score's `precision` or `recall`."""
    whole, label = column_of(metric), f"{metric.label.split()[0]} {rate[0].upper()}"
    return Column(f"{metric.id}_{rate}", label, RATES[rate], whole.decimals, whole.scale)
