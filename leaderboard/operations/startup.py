"""Opening the service. Whatever may change the board opens it here, and so gets the same hooks."""

import atexit
import gc
import logging
import time

from leaderboard.config.home import Home
from leaderboard.config.settings import Settings
from leaderboard.service import Service


def exit_quickly() -> None:
    """Skip the last garbage collection, which takes seconds once torch or Gradio is loaded."""
    atexit.register(gc.freeze)


def open_service(home: Home) -> Service:
    service = Service(home)
    if home.settings.state_repo:
        from leaderboard.publishing.state import StateDataset

        StateDataset(service).attach()
    return service


def start_logging(settings: Settings) -> None:
    """Ours at the chosen level, and only warnings from libraries. Times are UTC."""
    formatter = logging.Formatter(
        "%(asctime)s %(levelname)s [%(process)d] %(message)s", "%Y-%m-%dT%H:%M:%SZ"
    )
    formatter.converter = time.gmtime
    handler = logging.StreamHandler()
    handler.setFormatter(formatter)
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("leaderboard").setLevel(settings.log_level)
