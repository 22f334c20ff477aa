"""The real program, in processes that get killed."""

import os
import re
import signal
import subprocess
import sys
from collections import Counter

import httpx
import pytest
from sqlalchemy import select

from leaderboard.service.rows import all_rows, get_row
from leaderboard.store.tables import ON_BOARD, Event
from tests.leaderboard import boards
from tests.leaderboard.boards import as_file, enter, honest_lines, wait_for, with_new_lines

pytestmark = pytest.mark.slow


@pytest.fixture
def start(tmp_path):
    started = []

    def start(*arguments, **settings):
        started.append(boards.start(arguments, tmp_path / "home", **settings))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def logged(tmp_path):
    """Waits until the log has so many matches of a pattern, and gives the last."""

    def logged(pattern, count=1):
        log = tmp_path / "home" / "log"
        return wait_for(lambda: re.findall(pattern, log.read_text())[count - 1 :])[-1]

    return logged


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def test_three_workers_with_one_killed_give_each_entry_one_result(
    new_board, postgres_url, start, logged
):
    board = new_board(postgres_url)
    # The first entry needs the models, so its worker is sure to be killed in the middle of it.
    slow = enter(board, with_new_lines(honest_lines(0), 3), team=None).row.id
    ids = [slow, *(enter(board, honest_lines(i), team=None).row.id for i in range(1, 10))]
    workers = {p.pid: p for p in [start("work", database_url=postgres_url) for _ in range(3)]}
    workers.pop(int(logged(rf"\[(\d+)\] Scoring entry {slow}"))).kill()
    wait_for(lambda: all(row.status in ON_BOARD for row in all_rows(board)), 240)

    with board.store.read() as session:
        events = Counter(map(tuple, session.execute(select(Event.entry_id, Event.action))))
    assert {(events[i, "score"], events[i, "screen"]) for i in ids} == {(1, 1)}
    assert [events[i, "start"] for i in ids] == [2] + [1] * 9
    for worker in workers.values():
        worker.terminate()
    assert [worker.wait(30) for worker in workers.values()] == [0, 0]


def test_the_site_takes_a_remote_entry_outlives_its_scorer_and_stops_with_it(
    start, logged, new_board, tmp_path
):
    # With an hour between runs, only the submission itself can have woken the scorer.
    site = start("serve", "--port", "0", scorer_interval_seconds=3600)
    url = logged(r"Serving .* at (http://\S+)")
    assert logged(r"maintainer token.*: (gec_maintainer_\w+)")
    assert httpx.get(f"{url}/healthz", timeout=60).status_code == 200
    assert any(row["rank"] == 1 for row in httpx.get(f"{url}/api/v1/leaderboard").json())

    os.kill(int(logged(r"scorer is process (\d+)")), signal.SIGKILL)
    scorer = int(logged(r"scorer is process (\d+)", count=2))
    logged(rf"\[{scorer}\] The scorer has started")

    def submit(seed, *options):
        (tmp_path / "output.txt").write_bytes(as_file(honest_lines(seed)))
        arguments = ["submit", tmp_path / "output.txt", "--name", f"v{seed}", "--url", url]
        return boards.run(*arguments, *options, "--json")

    first = submit(1, "--team", "Owls", "--no-used-benchmark").json
    refused = submit(2, "--team", "Owls")
    assert (refused.status, "team key" in refused.stderr) == (2, True)
    second = submit(2, "--key", first["team_key"]).json
    board = new_board()
    wait_for(lambda: get_row(board, second["id"]).in_pool)
    assert (second["team"], get_row(board, first["id"]).used_benchmark) == ("Owls", False)

    site.terminate()
    assert site.wait(30) == 0
    assert not is_running(scorer)


def test_a_stalled_scorer_exits(board, start, logged):
    enter(board, with_new_lines(honest_lines(1)))
    # Loading the models takes longer than this.
    assert start("work", stall_minutes=0.002).wait(120) == 1
    assert logged("has stalled")


def test_a_single_run_that_is_cut_off_does_not_report_success(board, tmp_path):
    enter(board, honest_lines(1))
    script = """
import os, signal, time
from leaderboard.cli import app
from leaderboard.worker import process
process._GRACE_SECONDS = 0.1
process.Worker._score = lambda *_: (os.kill(os.getpid(), signal.SIGTERM), time.sleep(100))
app(["work", "--once"])
"""
    environment = boards.environment(tmp_path / "home")
    result = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert (result.returncode, b"Traceback" in result.stderr) == (1, False)
    assert [row.status for row in all_rows(board) if row.team] == ["queued"]


def test_kills_at_random_moments_lose_nothing(tmp_path):
    command = [sys.executable, "-m", "measurements.crashes", "--kills=8", "--new-lines=0"]
    result = subprocess.run(
        command, env=boards.environment(tmp_path), cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
