"""Commands as whole processes from an empty GEC_HOME, here and in another checkout."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from leaderboard.config.settings import load_settings
from scoring.metrics import ALWAYS_VOTING

SYSTEM = "bea19-kakao-brain"
HERE = Path(__file__).parents[1]


def main(other: Path, defaults: bool = True) -> None:
    """OTHER is a checkout of another release, whose default metrics may be others."""
    file = str(load_settings().corpora().path(SYSTEM))
    commands = {
        "check": ["check", file],
        "the first board": ["board"],
        "score, with the voters": ["score", file, "--metrics", ",".join(ALWAYS_VOTING)],
    } | ({"score, with the default metrics": ["score", file]} if defaults else {})
    for name, arguments in commands.items():
        theirs, ours = (time_command(*arguments, checkout=x)[0] for x in (other.resolve(), HERE))
        print(f"{name}: {ours:.1f} s against {theirs:.1f} s, {ours / theirs:.2f}", flush=True)


def time_command(*arguments: str, checkout: Path = HERE) -> tuple[float, bytes]:
    """The seconds that `gec-leaderboard` takes, and what it prints."""
    with TemporaryDirectory() as home:
        command, start = [sys.executable, "-m", "leaderboard", *arguments], time.perf_counter()
        printed = subprocess.check_output(
            command, cwd=home, env=environment(home, checkout), stderr=subprocess.DEVNULL
        )
        return time.perf_counter() - start, printed


def environment(home: str, checkout: Path) -> dict[str, str]:
    """Only the mirror is passed on, as other settings may name a real board."""
    kept = {k: v for k, v in os.environ.items() if k == "GEC_MIRROR" or k[:4] != "GEC_"}
    return kept | {"GEC_HOME": home, "PYTHONPATH": str(checkout)}


if __name__ == "__main__":
    typer.run(main)
