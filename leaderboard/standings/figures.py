"""The fields of a row that follow from one output alone, and writing them down."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy.orm import Session

from leaderboard.screening.rule import Finding, finds_a_combination, verdict
from leaderboard.standings.records import Credit, Figures
from leaderboard.store import contents, status
from leaderboard.store.tables import Entry, Lineage
from scoring.metrics.base import LineScores
from scoring.ranking.bootstrap import interval
from scoring.ranking.credit import CREDITS, uncredited_lines
from scoring.ranking.explanation import split_of
from scoring.scorer import Scores, with_marked_signatures


def figures_of(scores: Scores, subsets: Mapping[str, range]) -> Figures:
    metrics = {metric: lines for metric, lines in scores.items() if metric not in CREDITS}
    credits: dict[str, Any] = {id_: _credit(scores[id_]) for id_ in CREDITS if id_ in scores}
    return Figures(
        scores={metric: _unless_nan(lines.score) for metric, lines in metrics.items()},
        signatures={metric: lines.metric.signature for metric, lines in metrics.items()},
        **credits,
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


def save_result(
    session: Session,
    entry: Entry,
    edition_id: str,
    scores: Scores,
    findings: Sequence[Finding],
    subsets: Mapping[str, range],
) -> None:
    """The entry's state is left alone: it changes with the standings."""
    entry.edition, entry.scores, entry.signatures, entry.figures = edition_id, {}, {}, None
    entry.findings = [finding.model_dump(mode="json") for finding in findings]
    entry.verdict = verdict(findings)
    entry.version += 1
    add_scores(session, entry, scores, subsets)


def add_scores(
    session: Session, entry: Entry, scores: Scores, subsets: Mapping[str, range]
) -> None:
    """Beside those that the entry has. Its verdict and version stay, so no decision is upset."""
    contents.save_scores(session, entry.id, scores)
    shown = with_marked_signatures(scores, entry.notes)
    new = figures_of(shown, subsets).model_dump(mode="json", exclude_none=True)
    entry.scores = entry.scores | new.pop("scores")
    entry.signatures = entry.signatures | new.pop("signatures")
    entry.figures = _merged(entry.figures or {}, new)
    status.outdate_standings(session)


def lineage_of(
    findings: Iterable[Finding], is_declared: bool | None = None, decision: Lineage | None = None
) -> Lineage:
    """A maintainer's decision stands. Without one, the team's word or a finding is enough."""
    return decision or (
        "combination" if is_declared or finds_a_combination(findings) else "independent"
    )


def _credit(credit: LineScores) -> Credit:
    return Credit(
        score=credit.score,
        interval=interval(credit),
        signature=credit.metric.signature,
        uncredited_lines=len(uncredited_lines(credit)),
        split=split_of(credit) or None,
    )


def _merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    return old | {
        key: _merged(old.get(key) or {}, value) if isinstance(value, dict) else value
        for key, value in new.items()
    }


def _unless_nan(score: float) -> float | None:
    """JSON has no NaN, so a missing score is None."""
    return None if math.isnan(score) else score
