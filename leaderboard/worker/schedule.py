"""The scorer's timetable. Each task has a thread, so a slow or failing one holds up no other."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC

from apscheduler.schedulers.background import BackgroundScheduler

from leaderboard.service import Service, current_standings
from leaderboard.service.housekeeping import tidy
from leaderboard.service.ranking import (
    complete_standings,
    notice_damaged_standings,
    standings_are_outdated,
    update_standings,
)
from leaderboard.store import StoreError
from leaderboard.store.tables import now
from leaderboard.worker.progress import StoppedError
from leaderboard.worker.worker import Worker
from scoring.errors import GecError, full_reason

log = logging.getLogger(__name__)

# Submissions may come from any process or machine, so the store is the only place to hear of them.
_WATCH_SECONDS = 0.5


def publish(service: Service, *, batch: bool = False) -> None:
    from leaderboard import publishing

    publishing.publish(service, batch=batch)


@dataclass
class _Task:
    name: str
    run: Callable[[], None]
    is_wanted: Callable[[], bool]
    """Whether to run now, ahead of the timetable."""
    is_running: bool = True
    has_failed: bool = False
    """After a failure it waits for the timetable."""

    def __call__(self) -> None:
        self.is_running = self.has_failed = True
        try:
            with suppress(StoppedError):
                self.run()
            self.has_failed = False
        except GecError as error:
            log.warning("%s is held up: %s", self.name, full_reason(error))
        finally:
            self.is_running = False


class Schedule:
    def __init__(self, service: Service, worker: Worker | None) -> None:
        self._service = service
        self._published: str | None = None
        self._has_ranked = self._judges_are_due = False
        self._tasks = [
            _Task("Ranking", self._rank, lambda: standings_are_outdated(service)),
            _Task("TrueSkill", self._complete, self._awaits_relative),
            _Task("Upkeep", self._keep_up, lambda: False),
            _Task("Publishing", self._publish, lambda: self._snapshot_id() != self._published),
        ]
        if worker:
            self._tasks.append(_Task("Scoring", lambda: self._score(worker), worker.has_work))
        if worker and worker.judges_are_remote:
            self._tasks.append(
                _Task("Judging", lambda: self._judge(worker), lambda: self._judges_are_due)
            )

    def run_until(self, stopping: threading.Event) -> None:
        # Its one warning is of a run skipped while the last is still going, which is routine here.
        logging.getLogger("apscheduler.scheduler").setLevel(logging.ERROR)
        scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        seconds = self._service.settings.scorer_interval_seconds
        for task in self._tasks:
            scheduler.add_job(
                task, "interval", id=task.name, name=task.name, seconds=seconds, next_run_time=now()
            )
        scheduler.start()
        log.info("The scorer has started on %s.", self._service.benchmark.title)
        try:
            while not stopping.wait(_WATCH_SECONDS):
                with suppress(StoreError):  # The timetabled runs report it.
                    for task in self._tasks:
                        if not (task.is_running or task.has_failed) and task.is_wanted():
                            scheduler.modify_job(task.name, next_run_time=now())
        finally:
            stopping.set()
            scheduler.shutdown()
        log.info("The scorer has stopped.")

    def _score(self, worker: Worker) -> None:
        worker.drain()
        with suppress(StoreError):  # The task for ranking reports it.
            self._rank()
        self._judges_are_due = True
        if not worker.judges_are_remote:
            self._judge(worker)
        try:
            worker.warm()
        except GecError as error:
            log.warning("The models are not ready for the next entry: %s", full_reason(error))

    def _judge(self, worker: Worker) -> None:
        self._judges_are_due = False
        worker.judge()

    def _rank(self) -> None:
        # Once at the start in any case, because the settings may have changed.
        if not self._has_ranked or standings_are_outdated(self._service):
            with self._service.store.exclusive("ranking") as held:
                if held:
                    update_standings(self._service)
                    self._has_ranked = True

    def _keep_up(self) -> None:
        tidy(self._service)
        notice_damaged_standings(self._service)

    def _complete(self) -> None:
        with self._service.store.exclusive("trueskill") as held:
            if held:
                complete_standings(self._service)

    def _publish(self) -> None:
        self._published = self._snapshot_id()
        if self._published:
            publish(self._service, batch=True)

    def _awaits_relative(self) -> bool:
        snapshot = current_standings(self._service)
        return snapshot is not None and snapshot.awaits_relative

    def _snapshot_id(self) -> str | None:
        snapshot = current_standings(self._service)
        return snapshot.id if snapshot else None
