"""Who is ranked, and what comes of comparing them line by line. The slow part of ranking."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from leaderboard.standings.records import Places, Row
from leaderboard.store.tables import Entry
from scoring.cache import content_key
from scoring.ranking.pool import rank_intervals, ratings, voters_of
from scoring.ranking.ranks import mean_rank
from scoring.scorer import Scores

# Raise it with any change to the resampling or to TrueSkill, or their stored results are reused.
_METHOD = 2


@dataclass(frozen=True)
class Measure:
    """All that a row's places depend on, besides the rows' own figures."""

    in_pool: bool
    spread: tuple[int, int] | None
    """How many places the interval of its absolute rank reaches up, and down."""
    ratings: dict[str, float] = field(default_factory=dict)
    """TrueSkill's mu under each metric that votes. Empty until it has been played."""


Measures = dict[str, Measure]


def choose_pool(listed: Sequence[Entry], per_team: int) -> set[str]:
    by_team: defaultdict[str | None, list[Entry]] = defaultdict(list)
    for entry in sorted(listed, key=lambda entry: entry.submitted_at, reverse=True):
        by_team[entry.team_id].append(entry)
    pool = by_team.pop(None, [])  # The baselines, and the operator's own entries.
    for entries in by_team.values():
        pool += ([entry for entry in entries if entry.chosen] or entries)[:per_team]
    return {entry.id for entry in pool}


def pool_key(edition: str, rows: Sequence[Row], pool: Collection[str]) -> str:
    """Standings with the same key have the same measures."""
    members = (f"{row.id} {row.digest} {row.id in pool}" for row in rows)
    return f"method:{_METHOD}|{content_key(edition, *members).hex()}"


def measure(
    rows: Sequence[Row],
    pool: Collection[str],
    scores: Mapping[str, Scores],
    *,
    rated: bool = True,
    in_round: bool = False,
) -> Measures:
    """The ratings take far longer than the rest."""
    if not scores[rows[0].id]:  # No metric votes.
        return {row.id: Measure(row.id in pool, None) for row in rows}

    # TrueSkill depends a little on the order of play, so the text decides it and not the date.
    # In a round the digest is also of lines that must have no say.
    def order(row: Row) -> tuple[bool, str, str]:
        return row.id not in pool, repr(row.scores) if in_round else row.digest, row.id

    rows, size = sorted(rows, key=order), len(pool)
    voters = voters_of([scores[row.id] for row in rows])
    totals = np.array([[row.score_of(metric) for row in rows] for metric in voters], np.float64)
    (_, ranks), (low, high) = mean_rank(totals, size), rank_intervals(voters, size)
    up, down = np.maximum([ranks - low, high - ranks], 0).tolist()
    skills = ratings(voters, size) if rated else {}
    return {
        row.id: Measure(i < size, (up[i], down[i]), {m: float(mu[i]) for m, mu in skills.items()})
        for i, row in enumerate(rows)
    }


def measures_in(placed: Sequence[Row]) -> Measures:
    def spread(places: Places | None) -> tuple[int, int] | None:
        if not (places and places.absolute and places.interval):
            return None
        return places.absolute - places.interval[0], places.interval[1] - places.absolute

    return {row.id: Measure(row.in_pool, spread(row.places), row.relative or {}) for row in placed}
