"""The scorer as a process: its heartbeat, its signals, and its two ways to run."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from leaderboard.publishing.publisher import publish
from leaderboard.service.core import Service
from leaderboard.service.housekeeping import tidy
from leaderboard.service.leases import LeaseLostError
from leaderboard.service.ranking import complete_standings, update_standings
from leaderboard.store import queue
from leaderboard.store.database import StoreError
from leaderboard.store.tables import now
from leaderboard.worker.schedule import repeat, run_timetable
from leaderboard.worker.worker import Worker
from scoring.errors import GecError
from scoring.progress import Progress, silent

log = logging.getLogger(__name__)

_GRACE_SECONDS = 5
_POLL_SECONDS = 0.25


def work_forever(service: Service, *, score: bool = True) -> None:
    """Run until SIGTERM. Without `score`, only keep the standings and publish them."""
    worker = Worker(service) if score else None
    stopping = worker.stopping if worker else threading.Event()
    with _watched(worker, stopping, stop_status=0):
        run_timetable(service, worker, stopping)


def work_once(service: Service, progress: Progress = silent) -> None:
    """Empty the queue, rank and publish. Raises GecError if something had to be left."""
    worker = Worker(service, progress)
    with _watched(worker, worker.stopping, stop_status=1):
        tidy(service)
        with service.store.write() as session:
            for job in queue.jobs_in_order(session, None):
                job.not_before = min(job.not_before, now())
        # It waits for retries and for other scorers, but not for a model that is away.
        while True:
            worker.drain()
            if worker.has_work(late=True):
                update_standings(service)  # No rank waits for a judge.
                worker.judge()
            with service.store.read() as session:
                left = queue.jobs_in_order(session, None)
            if all(job.delay_reason for job in left) or worker.stopping.wait(_POLL_SECONDS):
                break
        if worker.stopping.is_set():
            raise GecError("The scorer was stopped. The next run goes on from the finished lines.")
        update_standings(service)
        complete_standings(service)
        publish(service)
    if queued := [job for job in left if job.metric == queue.WHOLE]:
        raise GecError(f"Entries still queued: {len(queued)}. {queued[0].delay_reason}")
    for job in left:
        raise GecError(f"Every entry is ranked, but some lack {job.metric}. {job.delay_reason}")


@contextmanager
def _watched(worker: Worker | None, stopping: threading.Event, stop_status: int) -> Iterator[None]:
    """`stop_status` is the exit status if the work has to be cut off."""

    def stop(*_: object) -> None:
        # In a thread, because the signal may have come while this one held the event's lock.
        threading.Thread(target=stopping.set).start()

    finished = threading.Event()
    with ExitStack() as afterwards:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGTERM, signal.SIGINT):
                afterwards.callback(signal.signal, number, signal.signal(number, stop))
        if worker:
            seconds = worker.service.settings.lease_seconds / 4
            afterwards.callback(repeat(seconds, finished, "The heartbeat", worker.beat).join, 1)
        afterwards.callback(finished.set)
        guarded = (worker, stopping, finished, stop_status)
        threading.Thread(target=_guard, args=guarded, daemon=True).start()
        yield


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
        if worker and worker.has_stalled():
            log.error("The scorer has stalled, and exits so that it can be restarted.")
            os._exit(1)
    if finished.wait(_GRACE_SECONDS):
        return
    threading.Timer(2, os._exit, [stop_status]).start()
    for lease in list(worker.leases.values()) if worker else ():
        with suppress(LeaseLostError, StoreError):
            lease.put_back()
    os._exit(stop_status)
