"""Keeping a scorer process alive beside the site."""

import logging
import multiprocessing
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from leaderboard.config.home import each_stage_once, open_home
from leaderboard.config.settings import Settings
from leaderboard.operations.startup import exit_quickly, open_service, start_logging
from scoring.errors import GecError, full_reason

log = logging.getLogger(__name__)

_LONGEST_PAUSE_SECONDS = 30
_STOP_SECONDS = 8


@contextmanager
def supervised_scorer(settings: Settings) -> Iterator[threading.Event]:
    """Run a scorer until the block ends, or the event that it yields is set."""
    stopping = threading.Event()
    thread = threading.Thread(target=_supervise, args=(settings, stopping), daemon=True)
    thread.start()
    try:
        yield stopping
    finally:
        stopping.set()
        thread.join()


def _supervise(settings: Settings, stopping: threading.Event) -> None:
    pause = 0.5
    while not stopping.is_set():
        process = multiprocessing.get_context("spawn").Process(target=_run, args=(settings,))
        started = time.monotonic()
        process.start()
        log.info("The scorer is process %d.", process.pid)
        while process.is_alive() and not stopping.wait(0.2):
            pass
        if stopping.is_set():
            process.terminate()
            process.join(_STOP_SECONDS)
            process.kill()
            process.join()
            return
        ran_for_long = time.monotonic() - started > 2 * _LONGEST_PAUSE_SECONDS
        pause = 1 if ran_for_long else min(2 * pause, _LONGEST_PAUSE_SECONDS)
        log.error("The scorer died (status %s). Restarting it in %g s.", process.exitcode, pause)
        stopping.wait(pause)


def _run(settings: Settings) -> None:
    from leaderboard.worker.process import work_forever

    start_logging(settings)
    exit_quickly()
    try:
        home = open_home(settings, each_stage_once(log.info))
        work_forever(open_service(home), score=settings.run_scorer)
    except GecError as error:
        log.error("The scorer can't start: %s", full_reason(error))
        sys.exit(1)
    except KeyboardInterrupt:  # Ctrl-C reaches the site too, which stops everything.
        pass
