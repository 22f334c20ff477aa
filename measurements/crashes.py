"""Kills submitting, scoring, deciding and publishing at random moments, and checks what is left.

    python -m measurements.crashes [--kills 60] [--new-lines 10] [--database-url EMPTY_DATABASE]

Each step runs the service's own code on the demo in a process of its own, which gets SIGKILL.
A step that was not acknowledged is repeated, as a person would repeat it.
"""

import importlib
import multiprocessing
import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer
from sqlalchemy import select

from leaderboard.config.home import open_home
from leaderboard.config.settings import Settings
from leaderboard.operations.startup import open_service
from leaderboard.publishing.publication import STANDINGS_FILE
from leaderboard.publishing.publisher import publish
from leaderboard.service import actions
from leaderboard.service.access import OPERATOR
from leaderboard.service.core import Service
from leaderboard.service.errors import ConflictError
from leaderboard.service.history import entry_page
from leaderboard.service.ranking import update_standings
from leaderboard.service.review import Ruling
from leaderboard.service.rows import all_rows
from leaderboard.standings.records import Details
from leaderboard.store.tables import ON_BOARD, Event, Job
from leaderboard.worker.process import work_once
from leaderboard.worker.worker import Worker
from measurements.mixtures import demo_settings, mixture

Step = Callable[[Service], object]

_MOST_KILLS_IN_A_ROW = 3


class Killer:
    def __init__(self, service: Service, draw: random.Random) -> None:
        self.kills: Counter[str] = Counter()
        self._service, self._draw = service, draw
        self._seconds: dict[str, float] = {}

    def run(self, phase: str, step: Step, after_kill: Callable[[], object] = lambda: None) -> None:
        """Run a step until it is acknowledged. The first of a phase is spared, to time it."""
        for attempt in range(_MOST_KILLS_IN_A_ROW + 1):
            may_kill = phase in self._seconds and attempt < _MOST_KILLS_IN_A_ROW
            limit = self._draw.uniform(0, 1.3 * self._seconds[phase]) if may_kill else None
            if (seconds := self._attempt(step, limit)) is not None:
                if attempt == 0:
                    self._seconds[phase] = seconds
                return
            self.kills[phase] += 1
            after_kill()

    def _attempt(self, step: Step, limit: float | None) -> float | None:
        self._service.store.close()  # A connection must not cross a fork.
        context = multiprocessing.get_context("fork")
        reader, writer = context.Pipe(duplex=False)
        process = context.Process(target=_in_child, args=(self._service.settings, step, writer))
        process.start()
        writer.close()
        reader.recv()
        started = time.monotonic()
        is_acknowledged = reader.poll(limit) and reader.recv()
        seconds = time.monotonic() - started
        process.kill()  # Also right after the acknowledgement, which must not matter.
        process.join()
        return seconds if is_acknowledged else None


def _in_child(settings: Settings, step: Step, parent: Connection) -> None:
    service = open_service(open_home(settings))
    parent.send("ready")
    step(service)
    parent.send("acknowledged")
    time.sleep(60)


def _submit(name: str, content: bytes, service: Service) -> None:
    actions.submit(service, OPERATOR, content, Details(name=name), team=f"Team of {name}")


def _score(service: Service) -> None:
    Worker(service).drain()
    update_standings(service)


def _decide(entry_id: str, action: Ruling, version: int, service: Service) -> None:
    try:
        actions.decide(service, OPERATOR, entry_id, action, "A test of crashes.", version=version)
    except ConflictError:  # It was committed just before the kill.
        return
    update_standings(service)


def _publish(service: Service) -> None:
    update_standings(service)
    publish(service)


def _published(service: Service) -> list[str]:
    """Reads every table, so a half-written file raises."""
    for file in service.home.dataset.resolve().rglob("*.parquet"):
        pd.read_parquet(file)
    return sorted(pd.read_parquet(service.home.dataset / STANDINGS_FILE)["id"])


def _problems(service: Service, decisions: dict[str, Ruling]) -> list[str]:
    rows = [row for row in all_rows(service) if row.kind == "submission"]
    with service.store.read() as session:
        events = Counter((e.entry_id, e.action) for e in session.scalars(select(Event)))
        problems = [f"{job.entry_id} is stuck" for job in session.scalars(select(Job))]
    if sorted(row.name for row in rows) != sorted(decisions):
        problems.append("the entries are not those that were acknowledged")
    for row in rows:
        for action in ("submit", "score", "screen", decisions[row.name]):
            if events[row.id, action] != 1:
                problems.append(f"{row.id} has {events[row.id, action]} {action!r} events")
        if row.decision != decisions[row.name]:
            problems.append(f"{row.id} lost its decision")
    on_board = sorted(row.id for row in all_rows(service) if row.status in ON_BOARD)
    if _published(service) != on_board:
        problems.append("the dataset differs from the board")
    return problems


def main(
    kills: int = 60,
    new_lines: Annotated[int, typer.Option(help="Lines of each entry that need the models.")] = 10,
    database_url: Annotated[str | None, typer.Option(help="An empty database to use.")] = None,
    seed: int = 0,
) -> None:
    if new_lines:  # Before the steps are forked, so that kills land in our code, not in imports.
        importlib.import_module("scoring.models.encoder")
        importlib.import_module("scoring.models.language_model")
    with tempfile.TemporaryDirectory() as home:
        service = open_service(open_home(demo_settings(Path(home), database_url)))
        work_once(service)
        draw = random.Random(seed)
        killer = Killer(service, draw)
        decisions: dict[str, Ruling] = {}
        while killer.kills.total() < kills:
            name = f"Entry {len(decisions)}"
            content = mixture(service.benchmark, len(decisions), new_lines)
            killer.run("submit", partial(_submit, name, content))
            killer.run("score", _score)
            [row] = [row for row in all_rows(service) if row.name == name]
            choices: list[Ruling] = ["flag"] if row.status == "listed" else ["accept", "reject"]
            decisions[name] = draw.choice(choices)
            version = entry_page(service, OPERATOR, row.id).version
            killer.run("decide", partial(_decide, row.id, decisions[name], version))
            killer.run("publish", _publish, after_kill=lambda: _published(service))
        problems = _problems(service, decisions)
    print(f"{killer.kills.total()} kills over {len(decisions)} entries: {dict(killer.kills)}")
    print("\n".join(problems) or "Nothing was lost, doubled or stuck.")
    raise typer.Exit(bool(problems))


if __name__ == "__main__":
    typer.run(main)
