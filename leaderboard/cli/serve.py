from typing import TYPE_CHECKING, Annotated

import typer

from leaderboard.cli.context import load_home
from leaderboard.cli.output import show_progress
from leaderboard.config.settings import load_settings

if TYPE_CHECKING:
    from fastapi import FastAPI

    from leaderboard.service import Service


def serve(
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Instead of GEC_PORT.")] = None,
) -> None:
    """Run the site and the scheduled scorer."""
    from leaderboard.operations import server

    settings = load_settings()
    if port is not None:
        settings.port = port
    server.serve(load_home(settings), _create_app)


def _create_app(service: "Service") -> "FastAPI":
    # Late, so that the scorer starts while Gradio is being imported.
    from leaderboard.web import create_app

    return create_app(service)


def work(
    once: Annotated[bool, typer.Option("--once", help="Empty the queue, publish, exit.")] = False,
) -> None:
    """Run the scorer alone. Any number of them can share a database."""
    from leaderboard.operations.startup import exit_quickly, open_service, start_logging
    from leaderboard.worker.process import work_forever, work_once

    home = load_home()
    start_logging(home.settings)
    exit_quickly()
    service = open_service(home)
    if not once:
        work_forever(service)
        return
    with show_progress() as progress:
        work_once(service, progress)
