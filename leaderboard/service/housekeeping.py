"""What the scorer sees to on its timetable, whether or not anything was submitted."""

import logging
from datetime import timedelta

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from leaderboard.service import leases, lifecycle
from leaderboard.service.core import Service
from leaderboard.store import queue, status
from leaderboard.store.sealed import round_of
from leaderboard.store.tables import WAITING, Entry, Event, Job, Request, Team, now

log = logging.getLogger(__name__)

_MAX_RECOVERIES = 3


def tidy(service: Service) -> None:
    with service.store.write() as session:
        # There are few enough IPv4 addresses to undo a hash, so none is kept past its use.
        is_old = Team.founded_at <= now() - timedelta(days=1), Team.address_hash.is_not(None)
        session.execute(update(Team).where(*is_old).values(address_hash=None))
        session.execute(delete(Request).where(Request.expires_at <= now()))
        if (round_ := round_of(session)) and round_.phase == "open":
            round_.per_team = service.settings.ranked_entries_per_team
        for entry in stranded_entries(service, session):
            _recover(session, entry)
        if service.snapshots.newest_is_damaged(session):
            log.warning("The newest snapshot is damaged. The standings are being made again.")
            status.outdate_standings(session)


def stranded_entries(service: Service, session: Session) -> list[Entry]:
    """Those that wait, but have no job. One that is scored may wait for the standings a while."""
    busy = select(Job.entry_id).where(Job.metric == queue.WHOLE)
    jobless = select(Entry).where(Entry.status.in_(WAITING), Entry.id.not_in(busy))
    is_rescoring = session.scalar(busy.where(Job.is_rescore).limit(1))
    standings_are_due = is_rescoring or status.ranked_revision(session) < status.revision(session)
    overdue = now() - timedelta(hours=service.settings.queue_deadline_hours)
    return [
        entry
        for entry in session.scalars(jobless.order_by(Entry.status_since))
        if entry.status_since < overdue
        or not (standings_are_due and leases.has_current_result(session, entry))
    ]


def _recover(session: Session, entry: Entry) -> None:
    earlier = select(func.count()).where(Event.entry_id == entry.id, Event.action == "recover")
    if (session.scalar(earlier) or 0) >= _MAX_RECOVERIES:
        leases.fail(session, entry, "It was queued again several times, and never ranked.")
    else:
        lifecycle.move(session, entry, "queued", "recover", "It had dropped out of the queue.")
        queue.enqueue(session, entry)
