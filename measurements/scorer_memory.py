"""Whether one scorer's memory grows as it scores, ranks and publishes entry after entry.

python -m measurements.scorer_memory [--entries 100] [--new-lines 10]
"""

import resource
import tempfile
from pathlib import Path

import typer

from leaderboard.config.home import open_home
from leaderboard.operations.startup import open_service
from leaderboard.publishing.publisher import publish
from leaderboard.service.access import OPERATOR
from leaderboard.service.actions import submit
from leaderboard.service.ranking import complete_standings, update_standings
from leaderboard.standings.records import Details
from leaderboard.worker.worker import Worker
from measurements.mixtures import demo_settings, mixture


def main(entries: int = 100, new_lines: int = 10) -> None:
    with tempfile.TemporaryDirectory() as home:
        service = open_service(open_home(demo_settings(Path(home))))
        worker = Worker(service)
        for number in range(1, entries + 1):
            content = mixture(service.benchmark, number, new_lines)
            submit(service, OPERATOR, content, Details(name=f"Entry {number}"))
            worker.drain()
            update_standings(service)
            if number % 10 == 0:
                complete_standings(service)
                publish(service)
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
                print(f"After {number} entries: a peak of {peak:,.0f} MB", flush=True)


if __name__ == "__main__":
    typer.run(main)
