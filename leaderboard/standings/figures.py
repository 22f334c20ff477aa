"""The fields of a row that follow from one output alone."""

import math
from collections.abc import Iterable, Mapping

from leaderboard.screening.rule import Finding, finds_a_combination
from leaderboard.standings.records import Guarded, Parts, Record
from leaderboard.store.tables import Lineage
from scoring.metrics.base import LineScores
from scoring.ranking.bootstrap import interval
from scoring.ranking.credit import GUARDED, uncredited_lines
from scoring.scorer import Scores


class Figures(Record):
    """Computed once, when the output is scored. `Row` says what each is."""

    scores: dict[str, float | None]
    signatures: dict[str, str]
    guarded: Guarded | None
    details: Parts
    subsets: dict[str, dict[str, float | None]]
    subset_details: dict[str, Parts]


def figures_of(scores: Scores, subsets: Mapping[str, range]) -> Figures:
    metrics = {metric: lines for metric, lines in scores.items() if metric != GUARDED}
    return Figures(
        scores={metric: _unless_nan(lines.score) for metric, lines in metrics.items()},
        signatures={metric: lines.metric.signature for metric, lines in metrics.items()},
        guarded=_guarded(scores[GUARDED]) if GUARDED in scores else None,
        details={metric: parts for metric, lines in metrics.items() if (parts := lines.details)},
        subsets={
            name: {metric: _unless_nan(lines.score_on(span)) for metric, lines in scores.items()}
            for name, span in subsets.items()
        },
        subset_details={
            name: {m: lines.subset(span).details for m, lines in metrics.items() if lines.details}
            for name, span in subsets.items()
        },
    )


def lineage_of(
    findings: Iterable[Finding], is_declared: bool | None = None, decision: Lineage | None = None
) -> Lineage:
    """A maintainer's decision stands. Without one, the team's word or a finding is enough."""
    return decision or (
        "combination" if is_declared or finds_a_combination(findings) else "independent"
    )


def _guarded(credit: LineScores) -> Guarded:
    return Guarded(
        score=credit.score,
        interval=interval(credit),
        signature=credit.metric.signature,
        uncredited_lines=len(uncredited_lines(credit)),
    )


def _unless_nan(score: float) -> float | None:
    """JSON has no NaN, so a missing score is None."""
    return None if math.isnan(score) else score
