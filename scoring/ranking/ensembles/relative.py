"""The relative ensemble of Goto, Sakai and Watanabe (2025)."""

import numpy as np

from scoring.ranking.ensembles.base import Ensemble, Ranking, Totals
from scoring.ranking.ranks import mean_rank


def _compute(totals: Totals) -> Ranking | None:
    if not totals.ratings:
        return None
    return mean_rank(np.array(list(totals.ratings.values())), totals.pool_size)


RELATIVE = Ensemble(
    id="relative",
    label="Relative ensemble",
    description="Minus the mean rank under the metrics that vote, when each ranks by a TrueSkill "
    "rating from comparing the systems line by line (Goto et al., 2025). It moves as other entries "
    "come and go.",
    compute=_compute,
    needs_ratings=True,
)
