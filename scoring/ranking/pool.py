"""Comparing the systems of a pool line by line, as Goto, Sakai and Watanabe (2025) do.

Systems past the pool's size are outsiders: they move nobody, and get the place that they would
have taken.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scoring.metrics.base import Floats, LineScores
from scoring.ranking.bootstrap import resample
from scoring.ranking.ranks import Ranks, mean_rank, rank

_Scores = Mapping[str, LineScores]
Columns = Mapping[str, Sequence[LineScores]]
"""By metric id, each system's lines."""


@dataclass(frozen=True)
class Place:
    score: float
    rank: int


@dataclass(frozen=True)
class Placing:
    metric_ranks: dict[str, int]
    absolute: Place
    interval: tuple[int, int]
    """95% interval of the absolute ensemble's rank."""
    relative_scores: dict[str, float]
    relative: Place | None


def rank_pool(
    pool: Mapping[str, _Scores], outsiders: Mapping[str, _Scores], *, relative: bool = True
) -> dict[str, Placing]:
    """The paper's tables. TrueSkill plays the systems in the order given."""
    systems, size = [*pool.values(), *outsiders.values()], len(pool)
    voters = voters_of(systems)
    scores = {metric: np.array([x[metric].score for x in systems]) for metric in systems[0]}
    ranks = {m: rank(scores[m], size) for m, first in systems[0].items() if first.metric.ranked}
    absolute = _places([scores[metric] for metric in voters], size)
    low, high = rank_intervals(voters, size).tolist()
    skills = ratings(voters, size) if relative else {}
    by_skill = _places(list(skills.values()), size) if relative else [None] * len(systems)
    return {
        name: Placing(
            metric_ranks={metric: int(column[i]) for metric, column in ranks.items()},
            absolute=absolute[i],
            interval=(min(low[i], absolute[i].rank), max(high[i], absolute[i].rank)),
            relative_scores={metric: float(column[i]) for metric, column in skills.items()},
            relative=by_skill[i],
        )
        for i, name in enumerate([*pool, *outsiders])
    }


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


def _places(scores: list[Floats], size: int) -> list[Place]:
    values, ranks = mean_rank(np.array(scores), size)
    return list(map(Place, values.tolist(), ranks.tolist()))
