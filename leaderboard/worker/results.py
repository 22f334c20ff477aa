"""Writing down what scoring and screening found."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from leaderboard.screening import Finding, verdict
from leaderboard.store import contents, status
from leaderboard.store.tables import Entry
from scoring.scorer import Scores


def save_result(
    session: Session, entry: Entry, edition_id: str, scores: Scores, findings: Sequence[Finding]
) -> None:
    """The entry's state is left alone: it changes with the standings."""
    contents.save_scores(session, entry.id, scores)
    entry.edition = edition_id
    entry.scores, entry.signatures = contents.totals(scores), contents.signatures(scores)
    entry.findings = [finding.model_dump(mode="json") for finding in findings]
    entry.verdict = verdict(findings)
    entry.version += 1
    status.outdate_standings(session)
