"""The site and its scorer, started and stopped together."""

import logging
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType

import uvicorn
from starlette.types import ASGIApp

from leaderboard.config.home import Home
from leaderboard.config.settings import Settings
from leaderboard.operations.startup import open_service, prepare_process
from leaderboard.operations.supervisor import supervised_scorer
from leaderboard.service.access import on_space
from leaderboard.service.core import Service
from leaderboard.service.health import get_health
from leaderboard.service.maintainers import issue_first_token
from leaderboard.service.rounds import declare
from leaderboard.worker.worker import Worker
from scoring.errors import GecError

log = logging.getLogger(__name__)

_FIRST_STANDINGS_SECONDS = 50
_STOP_SECONDS = 9


def serve(home: Home, create_app: Callable[[Service], ASGIApp]) -> None:
    settings = home.settings
    prepare_process(settings)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with _bind(settings) as listener:
        _ = home.benchmark.source  # If it can't be had, the operator hears why, not a visitor.
        declare(service := open_service(home), is_site=True)
        if settings.run_scorer:
            Worker(service)  # What a scorer would lack is said now, and not in a loop of restarts.
        if token := issue_first_token(service):
            print(f"The maintainer token, shown only this once: {token}", file=sys.stderr)
        with supervised_scorer(settings) as stop_scorer:
            config = uvicorn.Config(
                create_app(service),
                log_config=None,
                forwarded_allow_ips=list(settings.trusted_proxies),
                timeout_graceful_shutdown=3,
            )
            _await_first_standings(service)
            host, port = listener.getsockname()[:2]
            log.info("Serving %s at http://%s:%d", home.benchmark.title, host, port)
            _Server(config, stop_scorer).run([listener])


class _Server(uvicorn.Server):
    """Tells the scorer to stop when it is told to, so that the two wind down side by side."""

    def __init__(self, config: uvicorn.Config, stop_scorer: Callable[[], None]) -> None:
        super().__init__(config)
        self._stop_scorer = stop_scorer

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        self._stop_scorer()
        # A request that hangs must not hold up the stop. The store is safe at any moment.
        deadline = threading.Timer(_STOP_SECONDS, os._exit, [0])
        deadline.daemon = True
        deadline.start()


def _bind(settings: Settings) -> socket.socket:
    """First of all, so that a port in use is reported before anything has been started."""
    is_default = settings.host == Settings.model_fields["host"].default
    host = "0.0.0.0" if on_space() and is_default else settings.host
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, settings.port), family=family)
    except OSError as error:
        raise GecError(
            f"Can't listen on {host}, port {settings.port}: {error.strerror}. "
            "Choose another port with --port or GEC_PORT."
        ) from None


def _await_first_standings(service: Service) -> None:
    """Shipped scores take seconds. If the scorer has more to do, the page says so instead."""
    deadline = time.monotonic() + _FIRST_STANDINGS_SECONDS
    while service.settings.run_scorer and time.monotonic() < deadline:
        health = get_health(service)
        if health.snapshot or health.scorer_activity:
            return
        time.sleep(0.2)
