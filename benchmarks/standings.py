"""How long new standings take with many entries.

    GEC_MIRROR=... python -m benchmarks.standings [--entries 100] [--entries 1000] [--no-trueskill]

Each entry takes every line, with its numbers, from a baseline drawn at random, so no model runs.
All are ranked. The time runs from reading the store to the committed snapshot.
"""

import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from leaderboard.config.home import Home, open_home
from leaderboard.config.settings import Settings, load_settings
from leaderboard.service import Service, current_standings
from leaderboard.service.ranking import complete_standings, update_standings
from leaderboard.store import contents
from leaderboard.store.tables import Entry, now
from leaderboard.worker.edition import make_scorer, open_from_cache
from leaderboard.worker.results import save_result
from scoring.metrics.base import LineScores


def _add_entries(service: Service, numbers: range) -> None:
    snapshot = current_standings(service)
    if snapshot is None:
        raise SystemExit("No scores are shipped for this benchmark and these metrics.")
    signatures = [metric.signature for metric in snapshot.metrics]
    with service.store.write() as session:
        ids = [row.id for row in snapshot.rows if row.kind == "baseline"]
        baselines = [contents.load_scores(session, entry_id, signatures) for entry_id in ids]
        stacks = {m.id: np.stack([b[m.id].numbers for b in baselines]) for m in snapshot.metrics}
        edition = session.get_one(Entry, ids[0]).edition or ""
        for number in numbers:
            picks = np.random.default_rng(number).integers(
                len(ids), size=len(service.benchmark.source)
            )
            scores = {}
            for metric in snapshot.metrics:
                lines = np.arange(stacks[metric.id].shape[1])
                scores[metric.id] = LineScores(metric, stacks[metric.id][picks[lines], lines])
            name = f"entry-{number}"
            entry = Entry(id=name, name=name, digest=name, kind="submission", status="scoring")
            entry.submitted_at = entry.status_since = now()
            session.add(entry)
            session.flush()
            save_result(session, entry, edition, scores, [])


def _time(what: str, work: Callable[[], object]) -> None:
    wall, processor = time.perf_counter(), time.process_time()
    work()
    print(
        f"{what}: {time.perf_counter() - wall:.1f} s "
        f"({time.process_time() - processor:.1f} s of processor time; peak memory "
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB)",
        flush=True,
    )


def main(
    entries: Annotated[list[int] | None, typer.Option(help="Default: 100 and 1000.")] = None,
    trueskill: bool = True,
) -> None:
    given = load_settings()
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings.model_construct(home=Path(folder), metrics=given.metrics)
        service = Service(Home(settings, open_home(given).benchmark))
        _time(
            f"First standings of {service.benchmark.title}",
            lambda: open_from_cache(service, make_scorer(service)),
        )
        added = 0
        for count in sorted(entries or [100, 1000]):
            _add_entries(service, range(added, count))
            added = count
            _time(f"{count:,} entries, headline", lambda: update_standings(service))
            if trueskill:
                _time(f"{count:,} entries, TrueSkill", lambda: complete_standings(service))


if __name__ == "__main__":
    typer.run(main)
