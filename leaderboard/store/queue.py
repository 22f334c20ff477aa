"""The leased queue. A scorer can write about a job only while it holds the lease."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from leaderboard.store import status
from leaderboard.store.database import Store
from leaderboard.store.log import SCORER, move, record
from leaderboard.store.tables import LIVE, ON_BOARD, WAITING, Entry, Event, Job, now

MAX_ATTEMPTS = 5
_SECONDS_BETWEEN_ROUNDS = 60
_OUR_FAULT = "The fault is the board's, not the file's, and it cost no quota."
_DIED = "the scorer stopped without a word, perhaps for lack of memory"


class LeaseLostError(Exception):
    """The entry was withdrawn, or another scorer has taken it over."""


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


def next_job(store: Store, session: Session) -> Job | None:
    due = (job for job in jobs_in_order(session) if job.not_before <= now())
    return next((job for job in due if not _is_held(store, job)), None)


def fail_overdue(session: Session, hours: float, problem: str = "") -> None:
    """End the wait of entries that can't be scored. `problem` holds up all of them."""
    for job in jobs_in_order(session):
        cause = job.delay_reason or problem
        is_overdue = now() - job.queued_at > timedelta(hours=hours)
        is_waiting = job.entry.status == "queued" or (job.delay_reason and not job.lease)
        if cause and is_overdue and is_waiting and _may_fail(session, job):
            _fail(session, job, f"It could not be scored within {hours:g} hours: {cause}")


@dataclass(frozen=True)
class Lease:
    store: Store
    entry_id: str
    token: str
    seconds: float

    @contextmanager
    def holding(self) -> Iterator[tuple[Session, Job]]:
        """A write that renews the lease, or raises LeaseLostError."""
        with self.store.write() as session:
            job = session.get(Job, self.entry_id)
            if job is None or job.lease != self.token:
                raise LeaseLostError(self.entry_id)
            job.lease_until = now() + timedelta(seconds=self.seconds)
            yield session, job

    def renew(self) -> None:
        with self.holding():
            pass

    def report(self, lines_left: int) -> None:
        with self.holding() as (session, job):
            if job.lines_left is not None and lines_left < job.lines_left:
                job.attempts, job.delay_reason = 0, ""
                _mark_scoring(session, job.entry)
            job.lines_total = max(job.lines_total or 0, lines_left)
            job.lines_left = min(
                lines_left, job.lines_total if job.lines_left is None else job.lines_left
            )

    def put_back(self, seconds: float = 0, delay_reason: str = "") -> None:
        """Give the job up for a cause that is not the entry's, so that no attempt is used."""
        with self.holding() as (session, job):
            job.attempts = max(job.attempts - 1, 0)
            job.delay_reason = delay_reason
            _release(session, job, seconds, delay_reason or "The scorer was stopped.")

    def record_error(self, error: str, longest_wait_seconds: float) -> None:
        with self.holding() as (session, job):
            job.last_error, job.delay_reason = error, ""
            if job.attempts >= MAX_ATTEMPTS:
                _give_up(session, job)
            else:
                wait = min(2**job.attempts, longest_wait_seconds)
                _release(session, job, wait, f"It will be tried again after an error: {error}")


@contextmanager
def lease_next(store: Store, seconds: float) -> Iterator[Lease | None]:
    token = secrets.token_hex(8)
    # The lock dies with the process, so a crash is noticed at once. A machine that hangs or
    # vanishes may keep its lock, and then the lease runs out.
    with store.exclusive(f"lease-{token}", is_single_use=True):
        with store.write() as session:
            job = _next_job_with_attempts_left(store, session)
            if job:
                job.lease, job.lease_until = token, now() + timedelta(seconds=seconds)
                job.attempts += 1
                # A delayed entry stays queued until it moves, or each retry would fill the log.
                if not job.delay_reason:
                    _mark_scoring(session, job.entry)
        yield Lease(store, job.entry_id, token, seconds) if job else None


def _next_job_with_attempts_left(store: Store, session: Session) -> Job | None:
    while job := next_job(store, session):
        if job.lease:
            job.last_error = _DIED
            _release(session, job, 0, "Its scorer stopped; it goes on from the finished lines.")
            send_to_back(session, job)
        elif job.attempts >= MAX_ATTEMPTS:
            _give_up(session, job)
        else:
            return job
    return None


def _is_held(store: Store, job: Job) -> bool:
    if job.lease_until is None or job.lease_until < now():
        return False
    with store.exclusive(f"lease-{job.lease}", is_single_use=True) as is_free:
        return not is_free


def _mark_scoring(session: Session, entry: Entry) -> None:
    if entry.status == "queued":
        move(session, entry, "scoring", SCORER, "start")


def _release(session: Session, job: Job, seconds: float, reason: str) -> None:
    job.lease = job.lease_until = None
    if seconds:
        send_to_back(session, job, seconds)
    if job.entry.status == "scoring":
        move(session, job.entry, "queued", SCORER, "requeue", reason)


def _give_up(session: Session, job: Job) -> None:
    reason = f"Scoring made no progress in {MAX_ATTEMPTS} attempts: {job.last_error.rstrip('.')}."
    if _may_fail(session, job):
        _fail(session, job, reason)
    else:
        job.attempts, job.delay_reason = 0, reason
        _release(session, job, _SECONDS_BETWEEN_ROUNDS, reason)


def _may_fail(session: Session, job: Job) -> bool:
    """An entry loses its place only just after another was scored. Otherwise the scorer may be
    at fault, and would empty the board."""
    if job.entry.status not in ON_BOARD or _has_current_result(session, job.entry):
        return True
    outcomes = select(Event.action).where(
        Event.action.in_(("score", "fail")), Event.at >= job.queued_at
    )
    return session.scalar(outcomes.order_by(Event.number.desc()).limit(1)) == "score"


def _has_current_result(session: Session, entry: Entry) -> bool:
    edition = status.get(session, status.EDITION)
    return bool(edition) and entry.edition == edition["id"]


def _fail(session: Session, job: Job, reason: str) -> None:
    entry = job.entry
    session.delete(job)
    if entry.status in ON_BOARD and _has_current_result(session, entry):
        record(session, entry, SCORER, "fail", f"{reason} The earlier result stands.")
    else:
        move(session, entry, "failed", SCORER, "fail", f"{reason} {_OUR_FAULT}")
        status.outdate_standings(session)
