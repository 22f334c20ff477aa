"""Writing down what scoring and screening found."""

from collections.abc import Mapping, Sequence

from sqlalchemy.orm import Session

from leaderboard.screening import Finding, verdict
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
    new = figures_of(scores, subsets).model_dump(mode="json")
    old = entry.figures or {"guarded": None, "details": {}, "subsets": {}}
    entry.scores, entry.signatures = (
        entry.scores | new["scores"],
        entry.signatures | new["signatures"],
    )
    entry.figures = {
        "guarded": new["guarded"] or old["guarded"],
        "details": old["details"] | new["details"],
        "subsets": {x: old["subsets"].get(x, {}) | values for x, values in new["subsets"].items()},
    }
    had = old.get("subset_details", {})
    entry.figures["subset_details"] = {
        x: had.get(x, {}) | values for x, values in new["subset_details"].items()
    }
    status.outdate_standings(session)
