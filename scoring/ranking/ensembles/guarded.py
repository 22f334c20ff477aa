"""The guarded ensemble. Its score is the mean of the lines' credit (scoring.ranking.credit)."""

from scoring.ranking.ensembles.base import Ensemble, Ranking, Totals
from scoring.ranking.ranks import rank


def _compute(totals: Totals) -> Ranking | None:
    if totals.guarded is None:
        return None
    return totals.guarded, rank(totals.guarded, totals.independent)


GUARDED_ENSEMBLE = Ensemble(
    id="guarded",
    label="Guarded score",
    description="How much the lines improve on the source, by the median of the metrics that vote. "
    "A line that changes the meaning earns nothing. Doing nothing scores 0, and a typical baseline "
    "about 1. It depends on no other entry.",
    compute=_compute,
    decimals=3,
    separates_lineages=True,
)
