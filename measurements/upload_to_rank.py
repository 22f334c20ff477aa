"""The time from an upload to its rank, here and in another checkout."""

import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
import typer

from leaderboard.config.settings import load_settings
from measurements.speed import HERE, SYSTEM, environment

_PATIENCE_SECONDS = 900


def main(other: Path) -> None:
    """OTHER is a checkout of another release. Linux only, as memory is read from /proc."""
    content = load_settings().corpora().path(SYSTEM).read_bytes()
    for checkout in (other.resolve(), HERE):
        with (
            TemporaryDirectory() as home,
            serving(home, environment(home, checkout)) as (port, server),
            httpx2.Client(base_url=f"http://127.0.0.1:{port}/api/v1", timeout=60) as site,
        ):
            print(f"{checkout}: {_measure(site, server, content)}")


def _measure(site: httpx2.Client, server: int, content: bytes) -> str:
    start = wait_until(lambda: (reply := site.get("/leaderboard")).is_success and reply.json())
    details = {"name": SYSTEM, "team": "Benchmark"}
    entry = site.post("/submissions", data=details, files={"file": content}).json()["id"]
    ranked = wait_until(lambda: site.get(f"/submissions/{entry}").json()["rank"])
    peak = _peak_of_children(server)
    whole = ranked + wait_until(lambda: site.get(f"/submissions/{entry}").json()["scores"]["llm_e"])
    return (
        f"first standings {start:.0f} s after the start; ranked {ranked:.0f} s after the upload, "
        f"in {peak:.1f} GB; judged after {whole:.0f} s, in {_peak_of_children(server):.1f} GB"
    )


@contextmanager
def serving(folder: str, variables: Mapping[str, str]) -> Iterator[tuple[int, int]]:
    """The real `serve`, by its port and its process id."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command, quiet = [sys.executable, "-m", "leaderboard", "serve"], subprocess.DEVNULL
    variables = {**variables, "GEC_PORT": str(port)}
    with subprocess.Popen(command, cwd=folder, env=variables, stdout=quiet, stderr=quiet) as server:
        try:
            yield port, server.pid
        finally:
            server.terminate()


def wait_until(is_done: Callable[[], object]) -> float:
    start = time.monotonic()
    while time.monotonic() - start < _PATIENCE_SECONDS:
        with suppress(httpx2.ConnectError):
            if is_done():
                return time.monotonic() - start
        time.sleep(0.5)
    sys.exit("The board did not get there. Start it by hand to see why.")


def _peak_of_children(parent: int) -> float:
    lists = Path(f"/proc/{parent}/task").glob("*/children")
    statuses = [Path(f"/proc/{x}/status").read_text() for f in lists for x in f.read_text().split()]
    return max(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses) / 1e6


if __name__ == "__main__":
    typer.run(main)
