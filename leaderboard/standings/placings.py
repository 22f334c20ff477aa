"""Filling rows with their ranks. Quick arithmetic, which is done again when a snapshot is read.

So nothing here may change what a stored snapshot says. The frozen stores in the tests hold that.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from leaderboard.standings.pool import Measures, measures_in
from leaderboard.standings.records import Ensembles, Places, Row, Snapshot
from scoring.metrics.base import Floats
from scoring.ranking.credit import GUARDED
from scoring.ranking.ensembles import ABSOLUTE, ENSEMBLES, Totals
from scoring.ranking.ranks import rank

PLACING_FIELDS = ("rank", "would_rank", "combination_rank", "places", "relative", "ensemble")


def place(
    draft: Snapshot, measures: Measures, ensemble_ids: Collection[str] = ENSEMBLES.keys()
) -> Snapshot:
    """With the rows' PLACING_FIELDS filled, and in the order of the standings.

    The headline is chosen here: the draft's, or the absolute ensemble if the rows lack that one.
    """
    metrics = draft.metrics
    rows = sorted(draft.rows, key=lambda row: (not measures[row.id].in_pool, _is_combination(row)))
    scores = {m.id: _column(row.score_of(m.id) for row in rows) for m in metrics}
    totals = _totals(rows, measures, {m.id: scores[m.id] for m in metrics if m.votes})
    size = totals.pool_size
    rankings = {id_: found for id_ in ensemble_ids if (found := ENSEMBLES[id_].compute(totals))}
    values = _by_row({id_: found[0] for id_, found in rankings.items()})
    ranks = _by_row({id_: found[1] for id_, found in rankings.items()})
    metric_ranks = _by_row({m.id: rank(scores[m.id], size) for m in metrics if m.ranked})
    rating_ranks = _by_row({metric: rank(mu, size) for metric, mu in totals.ratings.items()})
    headline = draft.headline if draft.headline in rankings else ABSOLUTE.id
    ranked = totals.independent if ENSEMBLES[headline].separates_lineages else size
    combination_ranks = dict(enumerate(rank(rankings[headline][0][ranked:size]).tolist(), ranked))

    def placed(i: int, row: Row) -> Row:
        (up, down), absolute = measures[row.id].spread, ranks[i]["absolute"]
        places = Places(
            **ranks[i],
            interval=(max(absolute - up, 1), absolute + down),
            metrics={m: at for m, at in metric_ranks[i].items() if not np.isnan(scores[m][i])},
            relative_metrics=rating_ranks[i] if rating_ranks else {},
        )
        update = {
            "rank": ranks[i][headline] if i < ranked else None,
            "would_rank": None if i < ranked else ranks[i][headline],
            "combination_rank": combination_ranks.get(i),
            "places": places,
            "relative": measures[row.id].ratings or None,
            "ensemble": Ensembles(**values[i]),
        }
        return row.model_copy(update=update)

    rows = sorted((placed(i, row) for i, row in enumerate(rows)), key=_order)
    return draft.model_copy(update={"rows": rows, "headline": headline})


def on_subset(snapshot: Snapshot, subset: str) -> Snapshot:
    """The same rows with their scores on these lines alone, ranked by the guarded score."""

    def narrowed(row: Row) -> Row:
        scores, details = (row.subsets or {}).get(subset, {}), (row.subset_details or {})
        guarded = row.guarded and row.guarded.model_copy(update={"score": scores.get(GUARDED)})
        update = {"scores": scores, "details": details.get(subset), "guarded": guarded}
        return row.model_copy(update=update)

    rows = list(map(narrowed, snapshot.rows))
    draft = snapshot.model_copy(update={"rows": rows, "headline": GUARDED})
    return place(draft, measures_in(snapshot.rows))


def _order(row: Row) -> tuple[bool, bool, int, str, str]:
    position = row.rank or row.combination_rank or row.would_rank or 0
    return not row.rank, not row.in_pool, position, row.name.casefold(), row.id


def _totals(rows: Sequence[Row], measures: Measures, voters: Mapping[str, Floats]) -> Totals:
    pool = [row for row in rows if measures[row.id].in_pool]
    guarded = [row.guarded.score for row in rows if row.guarded]
    return Totals(
        independent=sum(not _is_combination(row) for row in pool),
        pool_size=len(pool),
        voters=voters,
        ratings={
            metric: _column(measures[row.id].ratings[metric] for row in rows)
            for metric in measures[rows[0].id].ratings
        },
        guarded=_column(guarded) if len(guarded) == len(rows) else None,
    )


def _is_combination(row: Row) -> bool:
    return row.lineage == "combination"


def _column(values: Iterable[float | None]) -> Floats:
    return np.array(list(values), np.float64)


def _by_row(columns: Mapping[str, np.ndarray]) -> list[dict[str, Any]]:
    cells = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in cells]
