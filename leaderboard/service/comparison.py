"""Two entries side by side: paired tests on their stored per-line numbers, and their lines."""

import math
from collections.abc import Iterable

import numpy as np

from leaderboard.service.access import Identity, require
from leaderboard.service.core import Service
from leaderboard.service.lines import excerpt, load_entry
from leaderboard.service.records import Comparison, ErrorTypeDifference, MetricDifference
from scoring.metrics.base import LineScores
from scoring.metrics.errant import by_error_type
from scoring.ranking.bootstrap import paired_test
from scoring.ranking.credit import GUARDED


def compare(
    service: Service,
    who: Identity,
    first_id: str,
    second_id: str,
    *,
    offset: int = 0,
    limit: int = 20,
) -> Comparison:
    first, second = pair = [load_entry(service, who, id_) for id_ in (first_id, second_id)]
    require(who, first.is_visible and second.is_visible, "the entries' teams or a maintainer")
    theirs = {scores.metric.signature: scores for scores in second.require_scores().values()}
    shared = {
        metric: (scores, theirs[scores.metric.signature])
        for metric, scores in first.require_scores().items()
        if scores.metric.signature in theirs
    }
    differences = {
        metric: MetricDifference(metric=a.metric, **vars(paired_test(a, b)))
        for metric, (a, b) in shared.items()
        if a.metric.ranked and not math.isnan(a.score - b.score)
    }
    gaps = _gaps(shared.values(), len(service.benchmark.source))
    widest_first = np.argsort(-gaps, kind="stable").tolist()
    order = [i for i in widest_first if first.text.lines[i] != second.text.lines[i]]
    return Comparison(
        first=first.row,
        second=second.row,
        guarded=differences.pop(GUARDED, None),
        differences=list(differences.values()),
        error_types=_by_error_type(*shared["errant"]) if "errant" in shared else [],
        excerpt=excerpt(service, who, pair, order, offset, limit),
    )


def _by_error_type(first: LineScores, second: LineScores) -> list[ErrorTypeDifference]:
    ours, theirs = by_error_type(first), by_error_type(second)
    gold = {name: int(x.details["tp"] + x.details["fn"]) for name, x in ours.items()}
    lead = {name: ours[name].details["tp"] - theirs[name].details["tp"] for name in ours}
    return [
        ErrorTypeDifference(
            error_type=name,
            gold_edits=gold[name],
            first=ours[name].score,
            second=theirs[name].score,
            **vars(paired_test(ours[name], theirs[name])),
        )
        for name in sorted(ours, key=lambda name: -abs(lead[name]))
        if gold[name]
    ]


def _gaps(shared: Iterable[tuple[LineScores, LineScores]], line_count: int) -> np.ndarray:
    """How far apart two entries are on each line, with each voting metric on its own scale."""
    gaps = np.zeros(line_count)
    for a, b in shared:
        if a.metric.votes and (gap := np.nan_to_num(np.abs(a.per_line - b.per_line))).any():
            gaps[: len(gap)] += gap / gap.max()
    return gaps
