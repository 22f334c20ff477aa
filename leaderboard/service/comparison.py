"""Two entries side by side: the library's tests on their stored scores, and their lines."""

import math
from dataclasses import asdict

import numpy as np

from leaderboard.service.access import Identity
from leaderboard.service.core import Service
from leaderboard.service.lines import excerpt, load_entry
from leaderboard.service.records import Excerpt
from leaderboard.standings.records import Record, Row
from scoring.errors import InputError
from scoring.metrics.base import MetricInfo
from scoring.ranking.credit import FLUENT, GUARDED
from scoring.report.results import Result


class _Tested(Record):
    first: float
    second: float
    delta: float
    """The first entry's score minus the second's."""
    low: float
    high: float
    p_value: float


class MetricDifference(_Tested):
    """A paired bootstrap over the lines."""

    metric: MetricInfo


class ErrorTypeDifference(_Tested):
    """The same for ERRANT's F0.5 on the edits of one error type."""

    error_type: str
    gold_edits: int


class Comparison(Record):
    first: Row
    second: Row
    subset: str = ""
    guarded: MetricDifference | None
    fluent: MetricDifference | None
    differences: list[MetricDifference]
    error_types: list[ErrorTypeDifference]
    """Those on which the two differ by the most correct edits come first."""
    excerpt: Excerpt
    """The lines that differ, those with the greatest gap in credit first."""


def compare(
    service: Service,
    who: Identity,
    first: str,
    second: str,
    *,
    subset: str = "",
    offset: int = 0,
    limit: int = 20,
) -> Comparison:
    """Two entries, by id: paired tests on each score and error type, and the lines that differ."""
    one, other = pair = [load_entry(service, who, id_) for id_ in (first, second)]
    ours, theirs = one.scores_for(who), other.scores_for(who)
    subsets = service.benchmark.subsets
    if subset and subset not in subsets:
        known = ", ".join(subsets) or "none"
        raise InputError(f"There is no subset {subset!r:.60}. The subsets are: {known}.")
    span = subsets[subset] if subset else range(len(one.text.source))
    results = {
        metric: Result(first, [lines.subset(span)], Result(second, [theirs[metric].subset(span)]))
        for metric, lines in ours.items()
        if metric in theirs and theirs[metric].metric.signature == lines.metric.signature
        if lines.metric.ranked and (not subset or span.stop <= len(lines.numbers))
    }
    differences = {
        metric: MetricDifference(metric=result.metric, **_tested(result))
        for metric, result in results.items()
        if not math.isnan(result.p_value)
    }
    typed = [result for result in results.values() if result.metric.has_error_types][:1]
    types = [(name, x.of_type(name)) for x in typed for name in sorted(x.runs[0].by_type())]
    by = GUARDED if GUARDED in results else next(iter(results), None)
    gaps = dict(enumerate(np.nan_to_num(ours[by].per_line - theirs[by].per_line))) if by else {}
    differing = [i for i in span if one.text.lines[i] != other.text.lines[i]]
    order = sorted(differing, key=lambda i: -abs(gaps.get(i, 0)))
    return Comparison(
        first=one.row,
        second=other.row,
        subset=subset,
        guarded=differences.pop(GUARDED, None),
        fluent=differences.pop(FLUENT, None),
        differences=list(differences.values()),
        error_types=[
            ErrorTypeDifference(error_type=name, gold_edits=gold, **_tested(result))
            for name, result in sorted(types, key=lambda x: -abs(x[1].change_in("tp")))
            if (gold := int(result.details["tp"] + result.details["fn"]))
        ],
        excerpt=excerpt(service, who, pair, order, offset, limit),
    )


def _tested(result: Result) -> dict[str, float]:
    assert result.first
    assert result.difference
    return {"first": result.score, "second": result.first.score, **asdict(result.difference)}
