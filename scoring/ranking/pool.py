"""Ranks a pool of systems by every metric and by both ensembles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scoring.metrics.base import Floats, LineScores
from scoring.ranking.bootstrap import resample
from scoring.ranking.ensemble import ensemble, rank

_Scores = Mapping[str, LineScores]


@dataclass(frozen=True)
class Ensemble:
    score: float
    rank: int


@dataclass(frozen=True)
class Placing:
    metric_ranks: dict[str, int]
    absolute: Ensemble
    interval: tuple[int, int]
    """95% interval of the absolute ensemble's rank."""
    relative_scores: dict[str, float]
    relative: Ensemble | None


def rank_pool(
    pool: Mapping[str, _Scores], outsiders: Mapping[str, _Scores], *, relative: bool = True
) -> dict[str, Placing]:
    """Outsiders move nobody's rank; each gets the place that it would have taken.

    TrueSkill plays the systems in the order given.
    """
    names, size = [*pool, *outsiders], len(pool)
    columns = _columns([*pool.values(), *outsiders.values()])
    voting = [metric for metric, column in columns.items() if column[0].metric.votes]
    if not voting:
        raise ValueError("Ranking needs at least one metric that votes.")
    scores = {metric: np.array([x.score for x in column]) for metric, column in columns.items()}
    ranks = {
        metric: rank(scores[metric], size)
        for metric, column in columns.items()
        if column[0].metric.ranked
    }
    absolute = _ensembles([scores[metric] for metric in voting], size)
    low, high = _rank_interval([columns[metric] for metric in voting], size)
    skills = {metric: _skills(columns[metric], size) for metric in voting} if relative else {}
    by_skill = _ensembles(list(skills.values()), size) if relative else [None] * len(names)
    return {
        name: Placing(
            metric_ranks={metric: int(column[i]) for metric, column in ranks.items()},
            absolute=absolute[i],
            interval=(min(low[i], absolute[i].rank), max(high[i], absolute[i].rank)),
            relative_scores={metric: float(column[i]) for metric, column in skills.items()},
            relative=by_skill[i],
        )
        for i, name in enumerate(names)
    }


def _columns(systems: Sequence[_Scores]) -> dict[str, list[LineScores]]:
    columns = {metric: [system[metric] for system in systems] for metric in systems[0]}
    for metric, column in columns.items():
        if len({scores.metric.signature for scores in column}) > 1:
            raise ValueError(f"Scores for {metric} have different signatures and can't be ranked.")
    return columns


def _ensembles(scores: list[Floats], size: int) -> list[Ensemble]:
    values, ranks = ensemble(np.array(scores), size)
    return list(map(Ensemble, values.tolist(), ranks.tolist()))


def _rank_interval(columns: list[list[LineScores]], size: int) -> tuple[list[int], list[int]]:
    lines = max(len(column[0].numbers) for column in columns)
    _, ranks = ensemble(np.array([resample(column, lines) for column in columns]), size)
    low, high = np.percentile(ranks, [2.5, 97.5], axis=0, method="inverted_cdf").astype(int)
    return low.tolist(), high.tolist()


def _skills(column: list[LineScores], size: int) -> Floats:
    # Late, because importing numba takes longer than the rest of a ranking.
    from scoring.ranking.trueskill import rate

    return rate(np.column_stack([scores.per_line for scores in column]).astype(np.float64), size)
