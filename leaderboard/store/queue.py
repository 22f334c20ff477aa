"""The jobs that await a scorer, and their order."""

from datetime import timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from leaderboard.store.tables import LIVE, WAITING, Entry, Job, now


def enqueue(session: Session, entry: Entry) -> None:
    if session.get(Job, entry.id) is None:
        is_rescore = entry.status not in WAITING
        turn = 0 if is_rescore else _next_turn(session, entry.team_id)
        session.add(
            Job(entry=entry, is_rescore=is_rescore, turn=turn, queued_at=now(), not_before=now())
        )


def send_to_back(session: Session, job: Job, seconds: float = 0) -> None:
    """Let all the others go first, and wait at least so many seconds."""
    last_turn = select(func.max(Job.turn)).where(Job.is_rescore == job.is_rescore)
    job.turn, job.not_before = session.scalar(last_turn) or 0, now() + timedelta(seconds=seconds)


def _next_turn(session: Session, team_id: str | None) -> int:
    """The round after the team's last job; for a team with none, the round that is under way."""
    last_own = select(func.max(Job.turn)).join(Entry).where(Entry.team_id == team_id)
    if (turn := session.scalar(last_own.where(~Job.is_rescore))) is not None:
        return turn + 1
    return session.scalar(select(func.min(Job.turn)).where(~Job.is_rescore)) or 0


def dequeue(session: Session, entry: Entry) -> None:
    session.execute(delete(Job).where(Job.entry_id == entry.id))


def enqueue_outdated(session: Session, edition: str) -> None:
    """Give a job to every live submission that lacks a result in this edition."""
    for entry in session.scalars(
        select(Entry)
        .where(Entry.kind == "submission", Entry.status.in_(LIVE))
        .where(Entry.edition.is_distinct_from(edition), Entry.id.not_in(select(Job.entry_id)))
        .order_by(Entry.submitted_at)
    ).all():
        enqueue(session, entry)


def jobs_in_order(session: Session) -> list[Job]:
    """New entries come before re-scoring, and teams take turns."""
    order = (Job.is_rescore, Job.turn, Job.not_before, Job.entry_id)
    return list(session.scalars(select(Job).order_by(*order)))
