"""Writing down what scoring and screening found."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy.orm import Session

from leaderboard.screening.rule import Finding, verdict
from leaderboard.standings.figures import figures_of
from leaderboard.store import contents, status
from leaderboard.store.tables import Entry
from scoring.scorer import Scores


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
    new = figures_of(scores, subsets).model_dump(mode="json", exclude_none=True)
    entry.scores = entry.scores | new.pop("scores")
    entry.signatures = entry.signatures | new.pop("signatures")
    entry.figures = _merged(entry.figures or {}, new)
    status.outdate_standings(session)


def _merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    return old | {
        key: _merged(old.get(key) or {}, value) if isinstance(value, dict) else value
        for key, value in new.items()
    }
