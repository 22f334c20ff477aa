"""Reading entries: their present state, with their places from the newest standings."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.service.core import Service, find_entry, is_id
from leaderboard.service.errors import NotFoundError
from leaderboard.service.keeping import is_kept
from leaderboard.standings.drafts import unplaced_row
from leaderboard.standings.figures import Figures
from leaderboard.standings.placings import PLACING_FIELDS, order_of
from leaderboard.standings.records import QueuePlace, Row, Snapshot
from leaderboard.store import queue, status
from leaderboard.store.tables import Entry

_ORDER = ("listed", "flagged", "scoring", "queued", "rejected", "failed", "withdrawn")
_AWAITS_STANDINGS = "It is scored, and will appear in the next standings."


def current_standings(service: Service) -> Snapshot | None:
    """None only until the first standings have been computed."""
    with service.store.read() as session:
        snapshot = service.snapshots.newest(session)
        return snapshot and _as_read(service, session, snapshot)


def get_snapshot(service: Service, snapshot_id: str) -> Snapshot:
    with service.store.read() as session:
        if is_id(snapshot_id) and (snapshot := service.snapshots.by_id(session, snapshot_id)):
            return _as_read(service, session, snapshot)
    raise NotFoundError(f"No snapshot has the id {snapshot_id[:100]!r}.")


def get_row(service: Service, entry_id: str) -> Row:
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
    rows = []
    for entry in entries:
        update: dict[str, object] = {}
        if (placed := standing.get(entry.id)) and placed.status == entry.status:
            fields = (*PLACING_FIELDS, *Figures.model_fields, "snapshot")
            update = {field: getattr(placed, field) for field in fields}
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


def _as_read(service: Service, session: Session, snapshot: Snapshot) -> Snapshot:
    snapshot = service.censor(session).snapshot(snapshot)
    return snapshot.model_copy(update={"is_kept": is_kept(service, snapshot.id)})
