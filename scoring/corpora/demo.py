"""The demo benchmark under its earlier name."""

from pathlib import Path

from scoring.corpora.benchmark import BUILTIN, Benchmark, load_benchmark
from scoring.corpora.download import Corpora

ATTACKS_FOLDER = BUILTIN / "demo" / "attacks"


def Demo() -> Benchmark:
    return load_benchmark("demo", Corpora(Path()))
