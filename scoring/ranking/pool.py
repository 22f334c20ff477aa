"""Comparing the systems of a pool line by line, as Goto, Sakai and Watanabe (2025) do.

Systems past the pool's size are outsiders: they move nobody, and get the place that they would
have taken.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from scoring.counts import Floats
from scoring.metrics.base import LineScores
from scoring.ranking.bootstrap import resample
from scoring.ranking.ranks import Ranks, mean_rank

_Scores = Mapping[str, LineScores]
Columns = Mapping[str, Sequence[LineScores]]
"""By metric id, each system's lines."""


def voters_of(systems: Sequence[_Scores]) -> Columns:
    voters = {m: [x[m] for x in systems] for m, first in systems[0].items() if first.metric.votes}
    if not voters:
        raise ValueError("Ranking needs at least one metric that votes.")
    for metric, column in voters.items():
        if len({scores.metric.signature for scores in column}) > 1:
            raise ValueError(f"Scores for {metric} have different signatures and can't be ranked.")
    return voters


def rank_intervals(voters: Columns, pool_size: int) -> Ranks:
    """(2, systems): the ends of the 95% interval of each rank in the absolute ensemble."""
    lines = max(len(column[0].numbers) for column in voters.values())
    _, ranks = mean_rank(np.array([resample(x, lines) for x in voters.values()]), pool_size)
    return np.percentile(ranks, [2.5, 97.5], axis=0, method="inverted_cdf").astype(np.int64)


def ratings(voters: Columns, pool_size: int) -> dict[str, Floats]:
    """TrueSkill's mu."""
    # Late, because importing numba takes longer than the rest of a ranking.
    from scoring.ranking.trueskill import rate

    return {
        metric: rate(np.column_stack([x.per_line for x in column]).astype(np.float64), pool_size)
        for metric, column in voters.items()
    }
