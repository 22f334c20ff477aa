"""What one more entry costs on a large board, in time and in space.

    GEC_MIRROR=... python -m measurements.standings [--entries 100] [--entries 1000] [--full-play]

The board is filled with made-up entries that take every line, with its numbers, from a baseline
drawn at random, so no model runs. Each team has four, so a quarter are outside the pool. The last
entry goes the whole way, from the queue to the page, with all its lines in the cache.
"""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated
from unittest.mock import patch

import numpy as np
import typer
from fastapi.testclient import TestClient
from scipy.stats import spearmanr
from sqlalchemy import func, select

from leaderboard.config.home import Home, open_home
from leaderboard.config.settings import Settings, load_settings
from leaderboard.screening.evidence import line_hashes
from leaderboard.service.access import OPERATOR
from leaderboard.service.actions import submit
from leaderboard.service.core import Service
from leaderboard.service.ranking import complete_standings, update_standings
from leaderboard.service.rows import current_standings
from leaderboard.standings.figures import save_result
from leaderboard.standings.records import Details
from leaderboard.store import contents
from leaderboard.store.tables import (
    Entry,
    EntryScores,
    EntryText,
    SnapshotPart,
    StoredSnapshot,
    Team,
    now,
)
from leaderboard.web.app import create_app
from leaderboard.worker.edition import Calibrated, make_scorer, open_from_cache
from leaderboard.worker.worker import Worker
from measurements.mixtures import mixture
from scoring.metrics.base import LineScores
from scoring.progress import silent
from scoring.ranking import trueskill
from scoring.text.retokenising import retokenise

_ENTRIES_PER_TEAM = 4
_COMPARED = 200


def _fill(service: Service, calibrated: Calibrated, numbers: range) -> None:
    outputs = service.benchmark.published
    baselines = calibrated.score(
        [retokenise(service.benchmark.source, x.lines) for x in outputs], silent
    )
    hashes = np.stack([line_hashes(system.lines) for system in outputs])
    stacks = {m: np.stack([scores[m].numbers for scores in baselines]) for m in baselines[0]}
    lines = np.arange(hashes.shape[1])
    with service.store.write() as session:
        for number in numbers:
            draw = np.random.default_rng(number)
            picks = draw.choice(len(outputs), len(lines), p=draw.dirichlet(np.ones(len(outputs))))
            scores = {
                m: LineScores(
                    baselines[0][m].metric, stack[picks[: (n := stack.shape[1])], lines[:n]]
                )
                for m, stack in stacks.items()
            }
            name, team = f"entry-{number}", f"team-{number // _ENTRIES_PER_TEAM}"
            session.merge(
                Team(id=team, name=team, folded_name=team, key_hash=team, founded_at=now())
            )
            entry = Entry(id=name, name=name, digest=name, kind="submission", team_id=team)
            entry.status, entry.submitted_at, entry.status_since = "scoring", now(), now()
            session.add(entry)
            session.flush()
            contents.save_lines(session, name, [], hashes[picks, lines])
            save_result(
                session, entry, calibrated.edition.id, scores, [], service.benchmark.subsets
            )


def _kilobytes(service: Service) -> np.ndarray:
    """Of the entries' lines and numbers, and of the snapshots."""
    columns = EntryText.lines, EntryText.line_hashes, EntryScores.numbers
    with service.store.read() as session:
        sizes = [
            session.scalar(select(func.sum(func.length(column)))) or 0
            for column in (*columns, StoredSnapshot.body, SnapshotPart.body)
        ]
    return np.array([sum(sizes[: len(columns)]) / 1000, sum(sizes[len(columns) :]) / 1000])


@contextmanager
def _timed(what: str) -> Iterator[None]:
    wall, processor = time.perf_counter(), time.process_time()
    yield
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    print(f"{what}: {wall:.2f} s ({processor:.2f} s of processor time)", flush=True)


def _one_more(worker: Worker, site: TestClient, count: int) -> None:
    service, name = worker.service, f"Entry {count}"
    before = _kilobytes(service)
    submit(service, OPERATOR, mixture(service.benchmark, count, 0), Details(name=name))
    with _timed(f"Entry {count:,}, from the queue to the page"):
        with _timed("  reading its cached lines, screening and saving"):
            worker.drain()
        with _timed("  ranking"):
            update_standings(service)
        with _timed("  the page"):
            if name not in site.get("/").text:
                raise SystemExit("The entry is not on the page.")
    with _timed("  and then the relative columns"):
        complete_standings(service)
    own, snapshots = _kilobytes(service) - before
    print(f"  It adds {own:,.0f} KB of lines and numbers, and {snapshots:.1f} KB of snapshots.")
    with _timed("  the table alone"):
        sent = site.get("/board")
    with _timed("  the table again, with its ETag"):
        status = site.get("/board", headers={"If-None-Match": sent.headers["ETag"]}).status_code
    sizes = len(sent.content) / 1000, int(sent.headers["Content-Length"]) / 1000
    print(f"  The table is {sizes[0]:,.0f} KB, {sizes[1]:,.0f} KB as sent, and then {status}.")


def _compare_with_full_play(service: Service) -> None:
    """On some of the entries, since full play takes minutes for them all."""
    snapshot = current_standings(service)
    for metric in (m for m in (snapshot.metrics if snapshot else ()) if m.votes):
        with service.store.read() as session:
            columns = [x.per_line for x in contents.load_column(session, metric).values()]
        lines = np.column_stack(columns[:_COMPARED]).astype(np.float64)
        # As few games for each system as it has in a pool of 1,000.
        with patch.object(trueskill, "MAX_GAMES_PER_LINE", 10 * lines.shape[1]):
            in_turns = trueskill.rate(lines)
        with patch.object(trueskill, "MAX_GAMES_PER_LINE", lines.shape[1] ** 2):
            agreement = spearmanr(in_turns, trueskill.rate(lines)).statistic
        print(f"{metric.label}, {lines.shape[1]} systems: Spearman {agreement:.3f} with full play")


def main(
    entries: Annotated[list[int] | None, typer.Option(help="Default: 100 and 1000.")] = None,
    full_play: Annotated[
        bool, typer.Option(help="Compare TrueSkill in turns with every pair on every line.")
    ] = False,
) -> None:
    given = load_settings()
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings.model_construct(home=Path(folder), metrics=given.metrics)
        home = Home(settings, open_home(given).benchmark)
        service = Service(home)
        with _timed(f"The first standings of {service.benchmark.title}"):
            calibrated = open_from_cache(service, make_scorer(service))
        if calibrated is None:
            raise SystemExit("No scores are shipped for this benchmark and these metrics.")
        # The site has a service of its own, as in its own process, and so reads each snapshot.
        worker, site = Worker(service), TestClient(create_app(Service(home)))
        worker.drain()
        _one_more(worker, site, added := 1)
        for count in sorted(entries or [100, 1000]):
            _fill(service, calibrated, range(added, count - 1))
            update_standings(service)
            _one_more(worker, site, added := count)
        if full_play:
            _compare_with_full_play(service)


if __name__ == "__main__":
    typer.run(main)
