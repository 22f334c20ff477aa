"""Reading rows with the guarded score beside the metrics, on all lines or on one subset."""

from bisect import bisect_right
from collections.abc import Callable, Iterable

from leaderboard.service import NotFoundError, Row, Snapshot
from scoring.metrics.base import MetricInfo
from scoring.ranking.credit import GUARDED


def score_of(row: Row, metric_id: str) -> float | None:
    if metric_id == GUARDED:
        # A rejected entry has no ensembles, and a subset nothing but them.
        return row.guarded.score if row.guarded else getattr(row.ensemble, GUARDED, None)
    return (row.scores or {}).get(metric_id)


def signature_of(row: Row, metric_id: str) -> str | None:
    if metric_id == GUARDED:
        return row.guarded.signature if row.guarded else None
    return (row.signatures or {}).get(metric_id)


def metrics_of(snapshot: Snapshot) -> list[MetricInfo]:
    """The guarded score, the voters, the reference-based metrics, then the rest."""
    metrics = sorted(snapshot.metrics, key=lambda m: (not m.votes, not m.needs_gold, not m.ranked))
    return [snapshot.guarded, *metrics] if snapshot.guarded else metrics


def _placer(rivals: Iterable[Row], metric_id: str) -> Callable[[Row], int | None]:
    """Gives the place that a row's score takes among the rivals'. Ties share the better one."""
    known = sorted(value for row in rivals if (value := score_of(row, metric_id)) is not None)

    def place(row: Row) -> int | None:
        value = score_of(row, metric_id)
        return None if value is None else 1 + len(known) - bisect_right(known, value)

    return place


def subsets_of(snapshot: Snapshot) -> list[str]:
    return list(dict.fromkeys(name for row in snapshot.rows for name in row.subsets or ()))


def on_subset(snapshot: Snapshot, subset: str) -> Snapshot:
    """The same rows with their scores on these lines alone, ranked by the guarded score."""
    if subset not in (names := subsets_of(snapshot)):
        raise NotFoundError(
            f"These standings have no subset {subset[:40]!r}. "
            f"They have {', '.join(names) or 'none'}."
        )
    rows = [_with_scores(row, (row.subsets or {}).get(subset, {})) for row in snapshot.rows]
    ranked = [row for row in rows if row.rank]
    combinations = [row for row in rows if not row.rank and row.combination_rank]
    place, combination_place = _placer(ranked, GUARDED), _placer(combinations, GUARDED)
    by_metric = {m.id: _placer(ranked + combinations, m.id) for m in snapshot.metrics if m.ranked}

    def placed(row: Row) -> Row:
        ranks = {id_: rank for id_, rank_of in by_metric.items() if (rank := rank_of(row))}
        places = {GUARDED: place(row), "metrics": ranks}
        update = {
            "rank": row.rank and place(row),
            "would_rank": row.would_rank and place(row),
            "combination_rank": row.combination_rank and combination_place(row),
            "places": row.places and row.places.model_copy(update=places),
        }
        return row.model_copy(update=update)

    return snapshot.model_copy(update={"rows": list(map(placed, rows)), "headline": GUARDED})


def _with_scores(row: Row, scores: dict[str, float | None]) -> Row:
    ensemble = row.ensemble and row.ensemble.model_copy(update={GUARDED: scores.get(GUARDED)})
    update = {"scores": scores, "ensemble": ensemble, "guarded": None, "details": None}
    return row.model_copy(update=update)
