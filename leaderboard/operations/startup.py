"""Opening the service. Whatever may change the board opens it here, and so gets the same hooks."""

import atexit
import gc
import logging
import time

from leaderboard.config.home import Home
from leaderboard.config.settings import Settings
from leaderboard.service.core import Service
from leaderboard.service.rounds import declare


def open_service(home: Home) -> Service:
    service = Service(home)
    if home.settings.state_repo:
        from leaderboard.publishing.state import StateDataset

        StateDataset(service).attach()
    declare(service)
    return service


def prepare_process(settings: Settings) -> None:
    """For one that runs long. It logs at the chosen level, but only warnings from libraries."""
    atexit.register(gc.freeze)  # The last collection takes seconds once torch or Gradio is loaded.
    logging.Formatter.converter = time.gmtime
    line = "%(asctime)s %(levelname)s [%(process)d] %(message)s"
    logging.basicConfig(level=logging.WARNING, format=line, datefmt="%Y-%m-%dT%H:%M:%SZ")
    logging.getLogger("leaderboard").setLevel(settings.log_level)
