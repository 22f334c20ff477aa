"""The scorer's timetable. Each task has a thread, so a slow or failing one holds up no other."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from leaderboard.publishing.publisher import publish
from leaderboard.service import ranking
from leaderboard.service.core import Service
from leaderboard.service.housekeeping import tidy
from leaderboard.store.database import StoreError
from leaderboard.worker.worker import StoppedError, Worker
from scoring.errors import GecError, full_reason

log = logging.getLogger(__name__)

# Submissions may come from any process or machine, so the store is the only place to hear of them.
_WATCH_SECONDS = 0.5


def repeat(
    name: str,
    run: Callable[[], object],
    seconds: float,
    stopping: threading.Event,
    is_wanted: Callable[[], bool] = lambda: False,
) -> threading.Thread:
    """Start to run it every so many seconds, and sooner if it is wanted and did not just fail."""

    def succeeds() -> bool:
        try:
            with suppress(StoppedError):
                run()
        except GecError as error:
            log.warning("%s is held up: %s", name, full_reason(error))
        except Exception:  # Whatever it was, there must be a next run.
            log.exception("%s failed.", name)
        else:
            return True
        return False

    def loop() -> None:
        due, may_come_sooner = 0.0, False
        while not stopping.wait(max(min(due - time.monotonic(), _WATCH_SECONDS), 0)):
            with suppress(Exception):  # If `is_wanted` fails, so will the run, which says why.
                if time.monotonic() >= due or (may_come_sooner and is_wanted()):
                    due = time.monotonic() + seconds
                    may_come_sooner = succeeds()

    thread = threading.Thread(target=loop, name=name, daemon=True)
    thread.start()
    return thread


class Schedule:
    def __init__(self, service: Service, worker: Worker | None) -> None:
        self._service, self._worker = service, worker
        self._published: str | None = None
        self._has_ranked = False

    def run_until(self, stopping: threading.Event) -> None:
        service, worker = self._service, self._worker
        tasks: dict[str, tuple[Callable[[], None], Callable[[], bool]]] = {
            "Ranking": (self._rank, lambda: ranking.standings_are_outdated(service)),
            "TrueSkill": (self._complete, lambda: self._newest()[1]),
            "Upkeep": (lambda: keep_up(service), lambda: False),
            "Publishing": (self._publish, lambda: self._newest()[0] != self._published),
        }
        if worker:
            tasks["Scoring"] = (lambda: self._score(worker), worker.has_work)
        if worker and worker.judges_are_remote:
            tasks["Judging"] = (worker.judge, lambda: worker.has_work(late=True))
        seconds = service.settings.scorer_interval_seconds
        threads = [repeat(x, run, seconds, stopping, wanted) for x, (run, wanted) in tasks.items()]
        if worker:
            log.info("The scorer has started on %s.", service.benchmark.title)
        else:
            log.info("Ranking and publishing have started; this process scores nothing.")
        for thread in threads:
            thread.join()
        log.info("%s stopped.", "The scorer has" if worker else "Ranking and publishing have")

    def _score(self, worker: Worker) -> None:
        worker.drain()
        with suppress(StoreError):  # The task for ranking reports it.
            self._rank()
        if not worker.judges_are_remote:
            worker.judge()
        try:
            worker.warm()
        except GecError as error:
            log.warning("The models are not ready for the next entry: %s", full_reason(error))

    def _rank(self) -> None:
        # Once at the start in any case, because the settings may have changed.
        if not self._has_ranked or ranking.standings_are_outdated(self._service):
            with self._service.store.exclusive("ranking") as held:
                if held:
                    ranking.update_standings(self._service)
                    self._has_ranked = True

    def _complete(self) -> None:
        with self._service.store.exclusive("trueskill") as held:
            if held:
                ranking.complete_standings(self._service)

    def _publish(self) -> None:
        self._published, _ = self._newest()
        if self._published:
            publish(self._service, batch=True)

    def _newest(self) -> tuple[str | None, bool]:
        """The id of the newest snapshot, and whether it awaits TrueSkill."""
        with self._service.store.read() as session:
            snapshot = self._service.snapshots.newest(session)
        return (snapshot.id, snapshot.awaits_relative) if snapshot else (None, False)


def keep_up(service: Service) -> None:
    tidy(service)
    ranking.notice_damaged_standings(service)
