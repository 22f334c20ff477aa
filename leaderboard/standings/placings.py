"""Filling rows with their ranks. Quick arithmetic, which is done again when a snapshot is read.

So nothing here may change what a stored snapshot says. The frozen stores in the tests hold that.
"""

from collections.abc import Collection, Iterable

import numpy as np

from leaderboard.standings.finals import ROUND_FIELDS
from leaderboard.standings.pool import Measure, Measures
from leaderboard.standings.records import Ensembles, Places, Row, Snapshot
from scoring.counts import Floats
from scoring.ranking.credit import CREDITS, FLUENT, GUARDED
from scoring.ranking.ensembles import ABSOLUTE, ENSEMBLES, Totals
from scoring.ranking.ranks import rank

PLACING_FIELDS = ("rank", "would_rank", "combination_rank", "places", "relative", "ensemble")


def place(
    draft: Snapshot, measures: Measures, ensemble_ids: Collection[str] = ENSEMBLES.keys()
) -> Snapshot:
    """With the rows' PLACING_FIELDS filled, and in the order of the standings.

    The headline is chosen here: the draft's, or the absolute ensemble if the rows lack that one.
    """
    rows = sorted(
        draft.rows, key=lambda x: (not measures[x.id].in_pool, x.lineage == "combination")
    )
    pool, ratings = (
        [x for x in rows if measures[x.id].in_pool],
        [measures[x.id].ratings for x in rows],
    )
    scores = {m.id: _column(row.score_of(m.id) for row in rows) for m in draft.metrics}
    credits = [id_ for id_ in CREDITS if all(id_ in row.credits for row in rows)]
    totals = Totals(
        independent=sum(row.lineage != "combination" for row in pool),
        pool_size=(size := len(pool)),
        voters={m.id: scores[m.id] for m in draft.metrics if m.votes},
        ratings={metric: _column(x[metric] for x in ratings) for metric in ratings[0]},
        own={id_: _column(row.score_of(id_) for row in rows) for id_ in credits},
    )
    rankings = {id_: found for id_ in ensemble_ids if (found := ENSEMBLES[id_].compute(totals))}
    metric_ranks = {m.id: rank(scores[m.id], size) for m in draft.metrics if m.ranked}
    rating_ranks = {metric: rank(mu, size) for metric, mu in totals.ratings.items()}
    headline, ranked = draft.headline, totals.independent
    if headline in scores:
        values, headline_ranks = scores[headline], rank(scores[headline], ranked)
    else:
        # In standings that have no error map, the guarded score is the one with rewrites.
        stand_ins = (GUARDED, ABSOLUTE.id) if headline == FLUENT else (ABSOLUTE.id,)
        headline = next(id_ for id_ in (headline, *stand_ins) if id_ in rankings)
        values, headline_ranks = rankings[headline]
        ranked = ranked if ENSEMBLES[headline].separates_lineages else size
    combination_ranks = dict(enumerate(rank(values[ranked:size]).tolist(), ranked))

    def placed(i: int, row: Row) -> Row:
        ranks = {id_: int(found[1][i]) for id_, found in rankings.items()}
        spread, absolute = measures[row.id].spread, ranks.get(ABSOLUTE.id, 0)
        places = Places(
            **ranks,
            interval=spread and (max(absolute - spread[0], 1), absolute + spread[1]),
            metrics={m: at[i] for m, at in metric_ranks.items() if row.score_of(m) is not None},
            relative_metrics={metric: at[i] for metric, at in rating_ranks.items()},
        )
        update = {
            "rank": int(headline_ranks[i]) if i < ranked else None,
            "would_rank": None if i < ranked else int(headline_ranks[i]),
            "combination_rank": combination_ranks.get(i),
            "places": places,
            "relative": ratings[i] or None,
            "ensemble": Ensembles(**{id_: float(found[0][i]) for id_, found in rankings.items()}),
        }
        return row.model_copy(update=update)

    rows = [placed(i, row) for i, row in enumerate(rows)]
    rows.sort(key=lambda row: (*order_of(row), row.name.casefold(), row.id))
    return draft.model_copy(update={"rows": rows, "headline": headline})


def on_subset(snapshot: Snapshot, subset: str) -> Snapshot:
    """The same rows on these lines alone, by their own scores, with no intervals or ratings."""

    def narrowed(row: Row) -> Row:
        scores, details = (row.subsets or {}).get(subset, {}), (row.subset_details or {})
        credits = {
            id_: credit.model_copy(update={"score": scores.get(id_), "interval": None})
            for id_, credit in row.credits.items()
        }
        update = {"scores": scores, "details": details.get(subset), **credits}
        return row.model_copy(update=update | dict.fromkeys(ROUND_FIELDS))

    rows = list(map(narrowed, snapshot.rows))
    headline = GUARDED if snapshot.headline in ENSEMBLES.keys() - CREDITS else snapshot.headline
    draft = snapshot.model_copy(update={"rows": rows, "headline": headline})
    return place(draft, {row.id: Measure(row.in_pool, None) for row in rows})


def order_of(row: Row) -> tuple[bool, bool, int]:
    return not row.rank, not row.in_pool, row.rank or row.combination_rank or row.would_rank or 0


def _column(values: Iterable[float | None]) -> Floats:
    return np.array(list(values), np.float64)
