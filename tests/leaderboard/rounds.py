"""Rounds on the demo, whose first 100 lines are for practice."""

import re
from pathlib import Path

from leaderboard.operations.sealing import split
from scoring.corpora.benchmark import load_benchmark
from scoring.corpora.download import Corpora

PRACTICE = 100
FUTURE, PAST = "2999-03-01T23:59:00-12:00", "2020-03-01T23:59:00-12:00"


def new_round(out, whole="demo", **choices):
    """Returns the served folder. The sealed one lies beside it."""
    corpora = Corpora(Path())
    return split(
        load_benchmark(str(whole), corpora), corpora, out, FUTURE, PRACTICE, **choices
    ).folder


def set_key(served, key, value):
    file = served / "benchmark.toml"
    text, count = re.subn(f"(?m)^{key} = .*", f"{key} = {value}", file.read_text())
    file.write_text(text if count else f"{key} = {value}\n{text}")


def spliced(practice, final):
    return [*practice[:PRACTICE], *final[PRACTICE:]]
