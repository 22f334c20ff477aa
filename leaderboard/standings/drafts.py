"""From the entries as they are stored to the draft of a snapshot, and from that to its places."""

from collections.abc import Collection, Sequence

from sqlalchemy.orm import Session

from leaderboard.screening.rule import Finding
from leaderboard.standings.figures import Figures, lineage_of
from leaderboard.standings.placings import place
from leaderboard.standings.pool import measure, measures_in
from leaderboard.standings.records import Details, Edition, Row, Snapshot
from leaderboard.standings.snapshots import Kept
from leaderboard.store import contents, status
from leaderboard.store.tables import ON_BOARD, Entry
from scoring.ranking.ensembles import ENSEMBLES
from scoring.scorer import Scores

# Past this many rows, TrueSkill is not worth waiting for.
_MAX_ROWS_FOR_PROMPT_TRUESKILL = 40


def edition_to_rank(
    session: Session, entries: Sequence[Entry], previous: Kept | None
) -> Edition | None:
    """The scorers' edition once the board is whole in it; until then, that of the old standings."""
    target = status.get(session, status.EDITION)
    is_whole = target and all(e.edition == target["id"] for e in entries if e.status in ON_BOARD)
    if previous and not is_whole:
        return Edition.model_validate(dict(previous.snapshot) | {"id": previous.edition})
    return Edition.model_validate(target) if target else None


def unplaced_row(entry: Entry) -> Row:
    fields = (
        *Details.model_fields,
        *("id", "kind", "status", "reason", "submitted_at", "status_since", "digest"),
        *("verdict", "decision"),
    )
    findings = [Finding.model_validate(finding).brief() for finding in entry.findings]
    lineage = lineage_of(findings, entry.is_combination, entry.lineage_decision)
    return Row(
        **{field: getattr(entry, field) for field in fields},
        **(entry.figures or {}),
        team=entry.team.name if entry.team else None,
        scores=entry.scores or None,
        signatures=entry.signatures or None,
        findings=findings,
        lineage=lineage if entry.figures else None,
    )


def row_as_shown(entry: Entry, shown: Row) -> Row:
    """For an entry that has a newer result, which has no place beside the old standings' scores."""
    if entry.kind != "submission":
        return shown
    fields = (*Figures.model_fields, "verdict", "findings")
    lineage = shown.lineage and lineage_of(
        shown.findings, entry.is_combination, entry.lineage_decision
    )
    update = {field: getattr(shown, field) for field in fields} | {"lineage": lineage}
    return unplaced_row(entry).model_copy(update=update)


def placed(
    session: Session, draft: Snapshot, pool: Collection[str], alike: Snapshot | None
) -> Snapshot | None:
    """`alike` has the same pool key. None if line scores that are needed are lost."""
    needs_ratings = ENSEMBLES[draft.headline].needs_ratings
    if alike and not (needs_ratings and alike.awaits_relative):
        return place(draft, measures_in(alike.rows))
    if not (scores := load_voters(session, draft)):
        return None
    rated = needs_ratings or len(draft.rows) <= _MAX_ROWS_FOR_PROMPT_TRUESKILL
    return place(draft, measure(draft.rows, pool, scores, rated=rated))


def load_voters(session: Session, snapshot: Snapshot) -> dict[str, Scores] | None:
    """None unless every row has them."""
    columns = {m.id: contents.load_column(session, m) for m in snapshot.metrics if m.votes}
    if any(row.id not in column for column in columns.values() for row in snapshot.rows):
        return None
    return {row.id: {m: column[row.id] for m, column in columns.items()} for row in snapshot.rows}
