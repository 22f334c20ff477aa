from importlib import import_module
from typing import Annotated

import typer

from leaderboard.cli.context import load_home
from leaderboard.config.settings import load_settings
from scoring.progress import show_progress


def serve(
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Instead of GEC_PORT.")] = None,
) -> None:
    """Run the site and the scheduled scorer."""
    from leaderboard.operations import server

    settings = load_settings()
    if port is not None:
        settings.port = port
    # Gradio is imported late, so that the scorer starts meanwhile.
    server.serve(load_home(settings), lambda x: import_module("leaderboard.web.app").create_app(x))


def work(
    once: Annotated[bool, typer.Option("--once", help="Empty the queue, publish, exit.")] = False,
) -> None:
    """Run the scorer alone. Any number of them can share a database."""
    from leaderboard.operations.startup import open_service, prepare_process
    from leaderboard.worker.process import work_forever, work_once

    home = load_home()
    prepare_process(home.settings)
    service = open_service(home)
    if not once:
        work_forever(service)
        return
    with show_progress() as progress:
        work_once(service, progress)
