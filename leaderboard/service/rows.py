"""Reading entries: their present state, with their places from the newest standings."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.screening.rule import Finding
from leaderboard.service.core import Service, find_entry, is_id
from leaderboard.service.errors import NotFoundError
from leaderboard.standings.figures import lineage_of
from leaderboard.standings.finals import ROUND_FIELDS
from leaderboard.standings.placings import PLACING_FIELDS, order_of
from leaderboard.standings.records import Details, Figures, QueuePlace, Row, Snapshot
from leaderboard.store import queue, sealed, status
from leaderboard.store.tables import Entry, StoredSnapshot

_ORDER = ("listed", "flagged", "scoring", "queued", "rejected", "failed", "withdrawn")
_AWAITS_STANDINGS = "It is scored, and will appear in the next standings."


def current_standings(service: Service) -> Snapshot | None:
    """None only until the first standings have been computed."""
    with service.store.read() as session:
        snapshot = service.snapshots.newest(session)
        return snapshot and _as_read(service, session, snapshot)


def get_snapshot(service: Service, snapshot_id: str) -> Snapshot:
    """The standings at one moment, with what each metric is and whether it votes."""
    with service.store.read() as session:
        if is_id(snapshot_id) and (snapshot := service.snapshots.by_id(session, snapshot_id)):
            return _as_read(service, session, snapshot)
    raise NotFoundError(f"No snapshot has the id {snapshot_id[:100]!r}.")


def get_row(service: Service, entry_id: str) -> Row:
    """One entry, in any state."""
    with service.store.read() as session:
        return live_rows(service, session, [find_entry(session, entry_id)])[0]


def all_rows(service: Service) -> list[Row]:
    """Every entry in every state: the pool by rank, then the rest by state."""
    with service.store.read() as session:
        entries = session.scalars(select(Entry).order_by(Entry.submitted_at, Entry.id)).all()
        rows = live_rows(service, session, entries)
    return sorted(rows, key=lambda x: (not x.in_pool, _ORDER.index(x.status), order_of(x)))


def live_rows(service: Service, session: Session, entries: Sequence[Entry]) -> list[Row]:
    snapshot = service.snapshots.newest(session)
    standing = {row.id: row for row in snapshot.rows} if snapshot else {}
    jobs = sorted(queue.jobs_in_order(session), key=lambda job: job.lease is None)
    waiting = {job.entry_id: (position, job) for position, job in enumerate(jobs, start=1)}
    hold_up = (status.get(session, status.SCORER) or {}).get("activity")
    rows, round_ = [], sealed.round_of(session)
    for entry in entries:
        update: dict[str, object] = {"is_late": round_ and round_.is_late(entry)}
        placed = standing.get(entry.id)
        # A copy that is in no session has a final result, and no place in the practice standings.
        is_placed = entry in session or sealed.is_turned(session)
        if placed and is_placed and placed.status == entry.status:
            fields = (*PLACING_FIELDS, *ROUND_FIELDS, *Figures.model_fields, "snapshot")
            update |= {field: getattr(placed, field) for field in fields}
        if entry.id in waiting:
            position, job = waiting[entry.id]
            total, done = job.lines_total, (job.lines_total or 0) - (job.lines_left or 0)
            update["queue"] = QueuePlace(position=position, lines_done=done, lines_total=total)
            if entry.status == "queued":
                update["reason"] = job.delay_reason or hold_up or entry.reason
        elif entry.status == "scoring":
            update["reason"] = _AWAITS_STANDINGS
        rows.append(unplaced_row(entry).model_copy(update=update))
    return list(map(service.censor(session).row, rows))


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


def _as_read(service: Service, session: Session, snapshot: Snapshot) -> Snapshot:
    """A board with a state dataset has kept a snapshot only once that dataset holds it."""
    snapshot = service.censor(session).snapshot(snapshot)
    if service.settings.state_repo and snapshot.is_kept:
        number = select(StoredSnapshot.number).where(StoredSnapshot.id == snapshot.id)
        if session.scalars(number).one() > (status.get(session, status.LAST_KEPT_SNAPSHOT) or 0):
            return snapshot.model_copy(update={"is_kept": False})
    return snapshot
