"""The paper's two ensembles over a handful of named systems, for the studies' tables."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from scoring.metrics.base import Floats
from scoring.ranking.pool import ratings, voters_of
from scoring.ranking.ranks import mean_rank
from scoring.scorer import Scores


@dataclass(frozen=True)
class Place:
    score: float
    rank: int


@dataclass(frozen=True)
class Placing:
    absolute: Place
    relative: Place
    relative_scores: dict[str, float]


def rank_pool(pool: Mapping[str, Scores], outsiders: Mapping[str, Scores]) -> dict[str, Placing]:
    """TrueSkill plays the systems in the order given. Outsiders move nobody."""

    def places(totals: list[Floats]) -> list[Place]:
        values, ranks = mean_rank(np.array(totals), len(pool))
        return list(map(Place, values.tolist(), ranks.tolist()))

    voters = voters_of([*pool.values(), *outsiders.values()])
    skills = ratings(voters, len(pool))
    absolute = places([np.array([x.score for x in column]) for column in voters.values()])
    relative = places(list(skills.values()))
    return {
        name: Placing(absolute[i], relative[i], {m: float(x[i]) for m, x in skills.items()})
        for i, name in enumerate([*pool, *outsiders])
    }
