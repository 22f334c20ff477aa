"""Taking jobs from the queue. A scorer can write about a job only while it holds the lease."""

import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.service.lifecycle import move
from leaderboard.store import status
from leaderboard.store.database import Store
from leaderboard.store.log import SCORER, record
from leaderboard.store.queue import WHOLE, jobs_in_order, send_to_back
from leaderboard.store.tables import ON_BOARD, Entry, Event, Job, now

MAX_ATTEMPTS = 5
_SECONDS_BETWEEN_ROUNDS = 60
# A judge that is away would otherwise be waited for once for every entry.
_DELAYS_THAT_HOLD_UP_A_METRIC = 3
_OUR_FAULT = "The fault is the board's, not the file's, and it cost no quota."
_GOES_ON = "Its scorer stopped; it goes on from the finished lines."
_DIED = "the scorer stopped without a word, perhaps for lack of memory"


class LeaseLostError(Exception):
    """The entry was withdrawn, or another scorer has taken it over."""


def next_job(
    store: Store, session: Session, metrics: Collection[str], due_by: datetime | None = None
) -> Job | None:
    due = (job for job in jobs_in_order(session, metrics) if job.not_before <= (due_by or now()))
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
    metric: str
    token: str
    seconds: float

    def __str__(self) -> str:
        return f"entry {self.entry_id}" + (self.metric and f" under {self.metric}")

    @contextmanager
    def holding(self) -> Iterator[tuple[Session, Job]]:
        """A write that renews the lease, or raises LeaseLostError."""
        with self.store.write() as session:
            job = session.get(Job, (self.entry_id, self.metric))
            if job is None or job.lease != self.token:
                raise LeaseLostError(self.entry_id)
            job.lease_until = now() + timedelta(seconds=self.seconds)
            yield session, job

    def renew(self) -> None:
        with self.holding():
            pass

    def report(self, lines_left: int, *, has_advanced: bool) -> None:
        """The count never goes back, whatever a later attempt finds."""
        with self.holding() as (session, job):
            if has_advanced:
                job.attempts, job.delay_reason = 0, ""
                _mark_scoring(session, job)
            job.lines_total = max(job.lines_total or 0, lines_left)
            job.lines_left = min(lines_left, job.lines_left or lines_left)

    def put_back(self, seconds: float = 0, delay_reason: str = "") -> None:
        """Give the job up for a cause that is not the entry's, so that no attempt is used."""
        with self.holding() as (session, job):
            job.attempts = max(job.attempts - 1, 0)
            job.delay_reason = delay_reason
            alike = jobs_in_order(session, [job.metric]) if job.metric and delay_reason else []
            if sum(bool(other.delay_reason) for other in alike) >= _DELAYS_THAT_HOLD_UP_A_METRIC:
                for other in alike:
                    other.not_before = now() + timedelta(seconds=seconds)
                    other.delay_reason = delay_reason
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
def lease_next(
    store: Store,
    seconds: float,
    metrics: Collection[str] = (WHOLE,),
    due_by: datetime | None = None,
) -> Iterator[Lease | None]:
    token = secrets.token_hex(8)
    # The lock dies with the process, so a crash is noticed at once. A machine that hangs or
    # vanishes may keep its lock, and then the lease runs out.
    with store.exclusive(f"lease-{token}", is_single_use=True):
        with store.write() as session:
            while job := next_job(store, session, metrics, due_by):
                if job.lease:
                    job.last_error = _DIED
                    _release(session, job, 0, _GOES_ON)
                    send_to_back(session, job)
                elif job.attempts >= MAX_ATTEMPTS:
                    _give_up(session, job)
                else:
                    job.lease, job.lease_until = token, now() + timedelta(seconds=seconds)
                    job.attempts += 1
                    # A delayed entry stays queued until it moves, or each retry would fill the log.
                    if not job.delay_reason:
                        _mark_scoring(session, job)
                    break
        yield Lease(store, job.entry_id, job.metric, token, seconds) if job else None


def _is_held(store: Store, job: Job) -> bool:
    if job.lease_until is None or job.lease_until < now():
        return False
    with store.exclusive(f"lease-{job.lease}", is_single_use=True) as is_free:
        return not is_free


def _mark_scoring(session: Session, job: Job) -> None:
    if job.metric == WHOLE and job.entry.status == "queued":
        move(session, job.entry, "scoring", "start")


def _release(session: Session, job: Job, seconds: float, reason: str) -> None:
    job.lease = job.lease_until = None
    if seconds:
        send_to_back(session, job, seconds)
    if job.metric == WHOLE and job.entry.status == "scoring":
        move(session, job.entry, "queued", "requeue", reason)


def _give_up(session: Session, job: Job) -> None:
    reason = f"Scoring made no progress in {MAX_ATTEMPTS} attempts: {job.last_error.rstrip('.')}."
    if job.metric == WHOLE and _may_fail(session, job):
        _fail(session, job, reason)
    else:
        job.attempts, job.delay_reason = 0, reason
        _release(session, job, _SECONDS_BETWEEN_ROUNDS, reason)


def _may_fail(session: Session, job: Job) -> bool:
    """An entry loses its place only just after another was scored. Otherwise the scorer may be
    at fault, and would empty the board."""
    if job.entry.status not in ON_BOARD or has_current_result(session, job.entry):
        return True
    outcomes = select(Event.action).where(
        Event.action.in_(("score", "fail")), Event.at >= job.queued_at
    )
    return session.scalar(outcomes.order_by(Event.number.desc()).limit(1)) == "score"


def has_current_result(session: Session, entry: Entry) -> bool:
    edition = status.get(session, status.EDITION)
    return bool(edition) and entry.edition == edition["id"]


def _fail(session: Session, job: Job, reason: str) -> None:
    entry = job.entry
    session.delete(job)
    if entry.status in ON_BOARD and has_current_result(session, entry):
        record(session, entry, SCORER, "fail", f"{reason} The earlier result stands.")
    else:
        fail(session, entry, reason)


def fail(session: Session, entry: Entry, reason: str) -> None:
    move(session, entry, "failed", "fail", f"{reason} {_OUR_FAULT}")
    status.outdate_standings(session)
