"""The scorer as a process: its heartbeat, its signals, and its two ways to run."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from leaderboard.service import Service
from leaderboard.service.housekeeping import tidy
from leaderboard.service.leases import LeaseLostError
from leaderboard.service.ranking import (
    complete_standings,
    notice_damaged_standings,
    update_standings,
)
from leaderboard.store import StoreError, queue
from leaderboard.store.tables import now
from leaderboard.worker.progress import StoppedError
from leaderboard.worker.schedule import Schedule, publish
from leaderboard.worker.worker import Worker
from scoring.errors import GecError, full_reason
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
        tidy(service)
        notice_damaged_standings(service)
        with service.store.write() as session:
            for job in queue.jobs_in_order(session):
                job.not_before = min(job.not_before, now())
        delays, gaps = _work_until_idle(worker)
        if worker.stopping.is_set():
            raise GecError("The scorer was stopped. The next run goes on from the finished lines.")
        update_standings(service)
        complete_standings(service)
        publish(service)
    if delays:
        raise GecError(f"Entries still queued: {len(delays)}. {delays[0]}")
    if gaps:
        raise GecError(f"Every entry is ranked, but some lack a judge's score. {gaps[0]}")


def _work_until_idle(worker: Worker) -> tuple[list[str], list[str]]:
    """Why entries are still queued, and why judges' scores are missing."""
    while not worker.stopping.is_set():
        with suppress(StoppedError):  # The judges gave way to an entry, unless it is time to stop.
            delays = _drain_and_wait(worker)
            if not worker.stopping.is_set():
                update_standings(worker.service)
                return delays, worker.judge()
    return [], []


def _drain_and_wait(worker: Worker) -> list[str]:
    """Wait for retries and for other scorers, but not for a model that is away."""
    while True:
        worker.drain()
        with worker.service.store.read() as session:
            delays = [job.delay_reason for job in queue.jobs_in_order(session)]
        if all(delays) or worker.stopping.wait(_POLL_SECONDS):
            return delays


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
    if worker:
        threads.append(threading.Thread(target=_keep_beating, args=(worker, finished), daemon=True))
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        finished.set()
        for thread in threads:
            thread.join(1)


def _keep_beating(worker: Worker, finished: threading.Event) -> None:
    while True:
        try:
            worker.beat()
        except StoreError as error:
            log.warning("The heartbeat failed: %s", full_reason(error))
        if finished.wait(worker.service.settings.lease_seconds / 4):
            return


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
    if worker and (lease := worker.lease):
        with suppress(LeaseLostError, StoreError):
            lease.put_back()
    os._exit(stop_status)


def _is_stalled(worker: Worker) -> bool:
    since = worker.busy_since
    limit = 60 * worker.service.settings.stall_minutes
    return since is not None and time.monotonic() - since > limit
