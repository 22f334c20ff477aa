"""The ensembles: one score and one rank for each system, from the metrics' totals.

Columns, help texts and the choices of GEC_HEADLINE follow from `ENSEMBLES`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from scoring.counts import Floats
from scoring.ranking.ranks import Ranks, mean_rank, rank

Ranking = tuple[Floats, Ranks]


@dataclass(frozen=True)
class Totals:
    """A number for each system: the pool's independent systems, the rest of it, then outsiders."""

    independent: int
    pool_size: int
    voters: Mapping[str, Floats]
    """The scores under each metric that votes."""
    ratings: Mapping[str, Floats]
    """TrueSkill's mu under each of those. Empty until it has been played."""
    own: Mapping[str, Floats]
    """By id, each score that all the systems have, and that depends on no other system."""


@dataclass(frozen=True)
class Ensemble:
    """Stored snapshots are read through `compute`, so other arithmetic needs another id."""

    id: str
    label: str
    description: str
    compute: Callable[[Totals], Ranking | None]
    """None where the totals lack what it reads."""
    decimals: int = 2
    needs_ratings: bool = False
    separates_lineages: bool = False
    """Whether its ranks count the independent systems alone."""


def _by_mean_rank(columns: Mapping[str, Floats], pool_size: int) -> Ranking | None:
    return mean_rank(np.array(list(columns.values())), pool_size) if columns else None


def by_own_score(id_: str, label: str, description: str, decimals: int = 3) -> Ensemble:
    """Ranks by a score as it stands, among the independent systems."""

    def compute(totals: Totals) -> Ranking | None:
        scores = totals.own.get(id_)
        return None if scores is None else (scores, rank(scores, totals.independent))

    return Ensemble(id_, label, description, compute, decimals, separates_lineages=True)


_GUARDED = by_own_score(
    "guarded",
    "Guarded score",
    "How much the corrections improve on the source, by the median of the metrics that vote. An "
    "edit can gain only where a reference or two baselines see an error, and a line that changes "
    "the meaning earns nothing. Doing nothing scores 0, and a typical baseline about 1. It depends "
    "on no other entry.",
)
_FLUENT = by_own_score(
    "fluent",
    "With rewrites",
    "How much the lines improve on the source, by the median of the metrics that vote, even where "
    "they reword what was correct. A line that changes the meaning earns nothing. Doing nothing "
    "scores 0, and a typical baseline about 1. It depends on no other entry.",
)
ABSOLUTE = Ensemble(
    id="absolute",
    label="Absolute ensemble",
    description="Minus the mean rank under the metrics that vote, when each ranks by its score "
    "(Goto et al., 2025). It moves as other entries come and go.",
    compute=lambda totals: _by_mean_rank(totals.voters, totals.pool_size),
)
_RELATIVE = Ensemble(
    id="relative",
    label="Relative ensemble",
    description="Minus the mean rank under the metrics that vote, when each ranks by a TrueSkill "
    "rating from comparing the systems line by line (Goto et al., 2025). It moves as other entries "
    "come and go.",
    compute=lambda totals: _by_mean_rank(totals.ratings, totals.pool_size),
    needs_ratings=True,
)
ENSEMBLES = {ensemble.id: ensemble for ensemble in (_GUARDED, _FLUENT, ABSOLUTE, _RELATIVE)}
