"""The scorer as a process: its heartbeat, its signals, and its two ways to run."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from leaderboard.publishing.publisher import publish
from leaderboard.service.core import Service
from leaderboard.service.leases import LeaseLostError
from leaderboard.service.ranking import complete_standings, standings_are_outdated, update_standings
from leaderboard.store import queue
from leaderboard.store.database import StoreError
from leaderboard.store.tables import Job, now
from leaderboard.worker.schedule import Schedule, keep_up, repeat
from leaderboard.worker.worker import StoppedError, Worker
from scoring.errors import GecError
from scoring.progress import Progress, silent

log = logging.getLogger(__name__)

_GRACE_SECONDS = 5
_POLL_SECONDS = 0.25


def work_forever(service: Service, *, score: bool = True) -> None:
    """Run until SIGTERM. Without `score`, only keep the standings and publish them."""
    worker = Worker(service) if score else None
    stopping = worker.stopping if worker else threading.Event()
    with _stopping_on_signals(stopping), _watched(worker, stopping, stop_status=0):
        Schedule(service, worker).run_until(stopping)


def work_once(service: Service, progress: Progress = silent) -> None:
    """Empty the queue, rank and publish. Raises GecError if something had to be left."""
    worker = Worker(service, progress)
    with _stopping_on_signals(worker.stopping), _watched(worker, worker.stopping, stop_status=1):
        keep_up(service)
        with service.store.write() as session:
            for job in queue.jobs_in_order(session, None):
                job.not_before = min(job.not_before, now())
        left = _work_until_idle(worker)
        if worker.stopping.is_set():
            raise GecError("The scorer was stopped. The next run goes on from the finished lines.")
        update_standings(service)
        complete_standings(service)
        publish(service)
    if queued := [job for job in left if job.metric == queue.WHOLE]:
        raise GecError(f"Entries still queued: {len(queued)}. {queued[0].delay_reason}")
    if left:
        job = left[0]
        raise GecError(f"Every entry is ranked, but some lack {job.metric}. {job.delay_reason}")


def _work_until_idle(worker: Worker) -> list[Job]:
    """Wait for retries and for other scorers, but not for a model that is away. Gives the rest."""
    while True:
        with suppress(StoppedError):
            worker.drain()
        if worker.has_work(late=True) and standings_are_outdated(worker.service):
            update_standings(worker.service)  # No rank waits for a judge.
        worker.judge()
        with worker.service.store.read() as session:
            jobs = queue.jobs_in_order(session, None)
        if all(job.delay_reason for job in jobs) or worker.stopping.wait(_POLL_SECONDS):
            return jobs


@contextmanager
def _stopping_on_signals(stopping: threading.Event) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def stop(*_: object) -> None:
        # In a thread, because the signal may have come while this one held the event's lock.
        threading.Thread(target=stopping.set).start()

    previous = {number: signal.signal(number, stop) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextmanager
def _watched(worker: Worker | None, stopping: threading.Event, stop_status: int) -> Iterator[None]:
    """`stop_status` is the exit status if the work has to be cut off."""
    finished = threading.Event()
    guarded = (worker, stopping, finished, stop_status)
    threads = [threading.Thread(target=_guard, args=guarded, daemon=True)]
    threads[0].start()
    if worker:
        seconds = worker.service.settings.lease_seconds / 4
        threads.append(repeat("The heartbeat", worker.beat, seconds, finished))
    try:
        yield
    finally:
        finished.set()
        for thread in threads:
            thread.join(1)


def _guard(
    worker: Worker | None, stopping: threading.Event, finished: threading.Event, stop_status: int
) -> None:
    """End the process where its work won't end by itself. The store is safe at any moment."""
    parent = multiprocessing.parent_process()
    while not stopping.is_set():
        if finished.wait(_POLL_SECONDS):
            return
        if parent and not parent.is_alive():
            stopping.set()
        if worker and _is_stalled(worker):
            log.error("The scorer has stalled, and exits so that it can be restarted.")
            os._exit(1)
    if finished.wait(_GRACE_SECONDS):
        return
    threading.Timer(2, os._exit, [stop_status]).start()
    for lease in list(worker.leases.values()) if worker else ():
        with suppress(LeaseLostError, StoreError):
            lease.put_back()
    os._exit(stop_status)


def _is_stalled(worker: Worker) -> bool:
    since = worker.busy_since
    limit = 60 * worker.service.settings.stall_minutes
    return since is not None and time.monotonic() - since > limit
