"""Keeping a scorer process alive beside the site."""

import logging
import multiprocessing
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait

from leaderboard.config.home import open_home
from leaderboard.config.settings import Settings
from leaderboard.operations.startup import open_service, prepare_process
from scoring.errors import GecError, full_reason

log = logging.getLogger(__name__)

_LONGEST_PAUSE_SECONDS = 30
_STOP_SECONDS = 8


@contextmanager
def supervised_scorer(settings: Settings) -> Iterator[Callable[[], None]]:
    """Run a scorer until the block ends, or the function that it yields is called."""
    # A pipe can be waited for together with a process, and takes no lock in a signal's handler.
    stopping, stop = multiprocessing.Pipe(duplex=False)
    thread = threading.Thread(target=_supervise, args=(settings, stopping), daemon=True)
    thread.start()
    try:
        yield lambda: stop.send(None)
    finally:
        stop.send(None)
        thread.join()


def _supervise(settings: Settings, stopping: Connection) -> None:
    name, pause = "The scorer" if settings.run_scorer else "The publisher", 0.0
    while not wait([stopping], pause):
        process = multiprocessing.get_context("spawn").Process(target=_run, args=(settings, name))
        started = time.monotonic()
        process.start()
        log.info("%s is process %d.", name, process.pid)
        if stopping in wait([stopping, process.sentinel]):
            process.terminate()
            process.join(_STOP_SECONDS)
            process.kill()
        process.join()
        ran_for_long = time.monotonic() - started > 2 * _LONGEST_PAUSE_SECONDS
        pause = 1 if ran_for_long else min(2 * pause or 1, _LONGEST_PAUSE_SECONDS)
        if not stopping.poll():
            log.error("%s died (status %s). Restarting it in %g s.", name, process.exitcode, pause)


def _run(settings: Settings, name: str) -> None:
    from leaderboard.worker.process import work_forever

    prepare_process(settings)
    try:
        work_forever(open_service(open_home(settings)), score=settings.run_scorer)
    except GecError as error:
        log.error("%s can't start: %s", name, full_reason(error))
        sys.exit(1)
    except KeyboardInterrupt:  # Ctrl-C reaches the site too, which stops everything.
        pass
