"""The jobs that await a scorer, and their order."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from leaderboard.store.tables import LIVE, WAITING, Entry, Job, now

WHOLE = ""
"""The metric of the job that gives an entry its rank and its verdict."""
FINAL = "the final lines"
"""That of the job that does the same for a round's final lines. Nothing public tells of it."""


def enqueue(session: Session, entry: Entry, metric: str = WHOLE) -> None:
    if session.get(Job, (entry.id, metric)) is None:
        job = Job(entry_id=entry.id, metric=metric)
        job.is_rescore = metric != WHOLE or entry.status not in WAITING
        job.turn = 0 if job.is_rescore else _next_turn(session, entry.team_id)
        job.queued_at = job.not_before = now()
        session.add(job)


def send_to_back(session: Session, job: Job, seconds: float = 0) -> None:
    """Let all the others go first, and wait at least so many seconds."""
    last_turn = select(func.max(Job.turn)).where(Job.is_rescore == job.is_rescore)
    job.turn, job.not_before = session.scalar(last_turn) or 0, now() + timedelta(seconds=seconds)


def _next_turn(session: Session, team_id: str | None) -> int:
    """The turn after the team's last job; for a team with none, the one that is under way."""
    last_own = select(func.max(Job.turn)).join(Entry).where(Entry.team_id == team_id)
    if (turn := session.scalar(last_own.where(~Job.is_rescore))) is not None:
        return turn + 1
    return session.scalar(select(func.min(Job.turn)).where(~Job.is_rescore)) or 0


def dequeue(session: Session, entry: Entry) -> None:
    session.execute(delete(Job).where(Job.entry_id == entry.id))


def fill(session: Session, edition: str, missing: Sequence[tuple[str, str]]) -> bool:
    """Make the queue hold all that is lacking in this edition, and say whether it grew.

    `missing` has the entries that are in the edition, each with a metric that it lacks.
    """
    jobs = {(job.entry_id, job.metric): job for job in session.scalars(select(Job))}
    live = select(Entry).where(Entry.kind == "submission", Entry.status.in_(LIVE))
    behind = live.where(Entry.edition.is_distinct_from(edition)).order_by(Entry.submitted_at)
    outdated = [entry for entry in session.scalars(behind) if (entry.id, WHOLE) not in jobs]
    for entry in outdated:
        enqueue(session, entry)
    for entry_id, metric in (new := [key for key in missing if key not in jobs]):
        enqueue(session, session.get_one(Entry, entry_id), metric)
    for key in jobs.keys() - missing:
        if jobs[key].metric != WHOLE:
            session.delete(jobs[key])
    return bool(outdated or new)


def jobs_in_order(session: Session, metrics: Collection[str] | None = (WHOLE,)) -> list[Job]:
    """For these metrics, or with None for all. New entries come first, and teams take turns."""
    jobs = select(Job) if metrics is None else select(Job).where(Job.metric.in_(metrics))
    order = (Job.is_rescore, Job.metric != WHOLE, Job.turn, Job.not_before, Job.entry_id)
    return list(session.scalars(jobs.order_by(*order)))
