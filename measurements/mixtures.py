"""Made-up entries for the service's benchmarks, and a board to put them on."""

import random
from pathlib import Path

from pydantic import SecretStr

from leaderboard.config.settings import Settings
from leaderboard.screening.bundled import bundled_systems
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
    draw = random.Random(seed)
    outputs = [system.lines for system in bundled_systems(benchmark) if system.kind == "baseline"]
    lines = [draw.choice(versions) for versions in zip(*outputs, strict=True)]
    lines[:new_lines] = [f"{line} {seed}" for line in lines[:new_lines]]
    return "\n".join(lines).encode()
