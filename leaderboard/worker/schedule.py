"""The scorer's timetable. Each task has a thread, so a slow or failing one holds up no other."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from leaderboard.publishing.publisher import publish
from leaderboard.service import ranking
from leaderboard.service.core import Service
from leaderboard.service.housekeeping import tidy
from leaderboard.service.rows import current_standings
from leaderboard.store import status
from leaderboard.worker.worker import Worker
from scoring.errors import GecError, full_reason

log = logging.getLogger(__name__)

# Submissions may come from any process or machine, so the store is the only place to hear of them.
_WATCH_SECONDS = 0.5


def repeat(
    seconds: float,
    stopping: threading.Event,
    name: str,
    run: Callable[[], object],
    is_wanted: Callable[[], bool] = lambda: False,
) -> threading.Thread:
    """Start to run it every so many seconds, and sooner if it is wanted and did not just fail."""

    def loop() -> None:
        due, has_failed = 0.0, False
        while not stopping.wait(max(min(due - time.monotonic(), _WATCH_SECONDS), 0)):
            try:
                if time.monotonic() >= due or (not has_failed and is_wanted()):
                    due, has_failed = time.monotonic() + seconds, False
                    run()
            except Exception as error:  # Whatever it was, there must be a next run.
                has_failed, is_a_bug = True, not isinstance(error, GecError)
                log.warning("%s is held up: %s", name, full_reason(error), exc_info=is_a_bug)

    thread = threading.Thread(target=loop, name=name, daemon=True)
    thread.start()
    return thread


def run_timetable(service: Service, worker: Worker | None, stopping: threading.Event) -> None:
    """Until `stopping` is set and the tasks that are under way have ended."""
    published = None

    def newest(field: str) -> Any:
        return getattr(current_standings(service), field, None)

    def publish_newest() -> None:
        nonlocal published
        if published := newest("id"):
            publish(service, batch=True)

    def score(worker: Worker) -> None:
        worker.drain()
        _rank(service)
        if not worker.judges_are_remote:
            worker.judge()
        worker.warm()

    with service.store.write() as session:
        status.outdate_standings(session)  # The settings may have changed.
    every = partial(repeat, service.settings.scorer_interval_seconds, stopping)
    threads = [
        every("Ranking", lambda: _rank(service), lambda: ranking.standings_are_outdated(service)),
        every("TrueSkill", lambda: _complete(service), lambda: newest("awaits_relative")),
        every("Upkeep", lambda: tidy(service)),
        every("Publishing", publish_newest, lambda: newest("id") != published),
    ]
    if worker:
        threads.append(every("Scoring", lambda: score(worker), worker.has_work))
    if worker and worker.judges_are_remote:
        threads.append(every("Judging", worker.judge, lambda: worker.has_work(late=True)))
    subject = "The scorer has" if worker else "Ranking and publishing, with no scoring, have"
    log.info("%s started on %s.", subject, service.benchmark.title)
    for thread in threads:
        thread.join()
    log.info("%s stopped.", subject)


def _rank(service: Service) -> None:
    with service.store.exclusive("ranking") as held:
        if held and ranking.standings_are_outdated(service):
            ranking.update_standings(service)


def _complete(service: Service) -> None:
    with service.store.exclusive("trueskill") as held:
        if held:
            ranking.complete_standings(service)
