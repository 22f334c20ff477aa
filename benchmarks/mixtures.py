"""Made-up entries for the service's benchmarks, and a board to put them on."""

import random
from pathlib import Path

from pydantic import SecretStr

from leaderboard.config.settings import Settings
from leaderboard.intake import read_hypotheses
from scoring.corpora.benchmark import Benchmark


def demo_settings(home: Path, database_url: str | None = None) -> Settings:
    """Built without reading the environment, which may name a real board."""
    return Settings.model_construct(
        home=home,
        benchmark="demo",
        metrics=("some", "scribendi", "impara"),
        database_url=SecretStr(database_url) if database_url else None,
    )


def mixture(benchmark: Benchmark, seed: int, new_lines: int) -> bytes:
    """Baselines' lines drawn at random. All but the first `new_lines` are in the shipped cache."""
    draw, source = random.Random(seed), benchmark.source
    lines = [draw.choice(benchmark.published).lines[i] for i in range(len(source))]
    read = read_hypotheses("\n".join(lines).encode(), source).lines
    lines = [a if a == b else s for s, a, b in zip(source, lines, read, strict=True)]
    lines[:new_lines] = [f"{line} {seed}" for line in lines[:new_lines]]
    return "\n".join(lines).encode()
