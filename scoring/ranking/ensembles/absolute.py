"""The absolute ensemble of Goto, Sakai and Watanabe (2025)."""

import numpy as np

from scoring.ranking.ensembles.base import Ensemble, Ranking, Totals
from scoring.ranking.ranks import mean_rank


def _compute(totals: Totals) -> Ranking:
    return mean_rank(np.array(list(totals.voters.values())), totals.pool_size)


ABSOLUTE = Ensemble(
    id="absolute",
    label="Absolute ensemble",
    description="Minus the mean rank under the metrics that vote, when each ranks by its score "
    "(Goto et al., 2025). It moves as other entries come and go.",
    compute=_compute,
)
