"""How quick the site is with a full board and a busy scorer. Run: python -m measurements.site

It fills a throw-away board, starts the real `serve`, and queues entries whose lines are all new,
so that the models run throughout. The readers and the browser share the machine with both.
"""

import http.client
import itertools
import os
import random
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import typer
from playwright.sync_api import sync_playwright

from leaderboard.config.home import open_home
from leaderboard.config.settings import load_settings
from leaderboard.operations.startup import open_service
from leaderboard.service.access import OPERATOR
from leaderboard.service.actions import submit
from leaderboard.service.core import Service
from leaderboard.service.health import get_health
from leaderboard.service.rows import all_rows
from leaderboard.standings.records import Details
from leaderboard.worker.process import work_once
from measurements.mixtures import mixture
from measurements.speed import HERE
from measurements.upload_to_rank import serving, wait_until

BUSY_ENTRIES = 40
PAGE_LOADS = 5
QUIET_CHROMIUM = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


def main(benchmark: str = "demo", entries: int = 200, readers: int = 20, seconds: int = 20) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(
            GEC_HOME=home,
            GEC_DATABASE_URL=f"sqlite:///{home}/benchmark.sqlite",
            GEC_BENCHMARK=benchmark,
            GEC_MAX_QUEUED_ENTRIES=str(entries + BUSY_ENTRIES),
        )
        service = open_service(open_home(load_settings()))
        draw = random.Random(0)
        for number in range(entries):
            enter(service, f"System {number}", mixture(service.benchmark, number, 0))
        work_once(service)
        with serving(home, os.environ | {"PYTHONPATH": str(HERE)}) as (port, _):
            for number in range(BUSY_ENTRIES):
                enter(service, f"Newcomer {number}", new_lines(service, draw))
            wait_until(lambda: any(row.queue and row.queue.lines_done for row in all_rows(service)))
            rows = [row for row in all_rows(service) if row.places]
            print(f"{len(rows)} rows, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
            paths = ["/api/v1/leaderboard", f"/api/v1/submissions/{rows[-1].id}", "/healthz"]
            for pause in (1.0, 0.0):
                report_reads(port, paths, readers, seconds, pause)
            report_page_loads(port)
            if not get_health(service).queued:
                sys.exit("The scorer ran out of work, so these figures don't count.")


def enter(service: Service, name: str, content: bytes) -> None:
    submit(service, OPERATOR, content, Details(name=name), team=f"{name}'s team")


def new_lines(service: Service, draw: random.Random) -> bytes:
    words = " ".join(service.benchmark.source).split()
    return "\n".join(f"{line} {draw.choice(words)}" for line in service.benchmark.source).encode()


def report_reads(port: int, paths: list[str], readers: int, seconds: int, pause: float) -> None:
    """Each reader asks for the paths in turn, with no ETag, pausing so long on average."""
    times = defaultdict(list)
    deadline = time.monotonic() + seconds

    def read(reader: int) -> None:
        draw = random.Random(reader)
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            for path in itertools.islice(itertools.cycle(paths), reader, None):
                time.sleep(draw.uniform(0, 2 * pause))
                if (start := time.monotonic()) > deadline:
                    return
                connection.request("GET", path)
                response = connection.getresponse()
                response.read()
                if response.status != 200:
                    raise RuntimeError(f"{path} gave {response.status}.")
                times[path].append(1000 * (time.monotonic() - start))

    with ThreadPoolExecutor(readers) as pool:
        list(pool.map(read, range(readers)))
    print(f"{readers} readers, pausing {pause:g} s:")
    for path in paths:
        median, p95 = np.percentile(times[path], [50, 95])
        print(f"  {path}: median {median:.0f} ms, p95 {p95:.0f} ms, {len(times[path])} reads")


def report_page_loads(port: int) -> None:
    """Each load has an empty cache."""
    table, tabs = [], []
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)
        for _ in range(PAGE_LOADS):
            with browser.new_page() as page:
                start = time.monotonic()
                page.goto(f"http://127.0.0.1:{port}", wait_until="commit")
                page.locator("tbody.ranked tr").first.wait_for()
                table.append(time.monotonic() - start)
                page.locator("#first-paint").wait_for(state="detached", timeout=120_000)
                tabs.append(time.monotonic() - start)
    for what, times in (("Table visible", table), ("Tabs ready", tabs)):
        print(f"{what}: median {np.median(times):.1f} s, slowest {max(times):.1f} s")


if __name__ == "__main__":
    typer.run(main)
