"""The paired bootstrap: every system and metric sees the same resamples of the lines.

A system with several runs has those resampled too, so that luck in training counts as chance.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from scoring.counts import Floats
from scoring.metrics.base import LineScores

DRAWS = 1000
_SEED = 12345
_WEIGHTS_AT_ONCE = 5_000_000

Runs = Sequence[LineScores]
"""One system under one metric."""


@dataclass(frozen=True)
class Difference:
    """First minus second, with a 95% interval and a two-sided p-value."""

    delta: float
    low: float
    high: float
    p_value: float


def resample(systems: Sequence[LineScores], lines: int | None = None) -> Floats:
    """(DRAWS, systems): one metric's scores on resamples of a test set of so many `lines`."""
    scored = len(systems[0].numbers)
    aggregation = systems[0].metric.aggregation
    numbers = np.stack([system.numbers[:, : aggregation.width] for system in systems], axis=1)
    weights = _weights(lines or scored)[:, :scored]
    blocks = np.array_split(weights, 1 + weights.size // _WEIGHTS_AT_ONCE)
    return np.concatenate([aggregation.add_up(numbers, x.astype(np.float64)) for x in blocks])


def mean_score(runs: Runs) -> float:
    return float(np.mean([run.score for run in runs]))


def interval(*runs: LineScores) -> tuple[float, float]:
    """The 95% interval of one system's score."""
    return _middle(_mean_of_drawn_runs(runs, stream=0))


def paired_test(first: Runs, second: Runs) -> Difference:
    """The p-value is under 0.05 exactly when the interval excludes zero."""
    delta = mean_score(first) - mean_score(second)
    draws = _mean_of_drawn_runs(first, stream=0) - _mean_of_drawn_runs(second, stream=1)
    # Rounded, so that the order of a sum can't part two systems with the same numbers.
    deltas = np.round(draws, 10)
    low, high = _middle(deltas)
    if math.isnan(low):
        return Difference(delta, low, high, math.nan)
    against = min(int((deltas <= 0).sum()), int((deltas >= 0).sum()))
    p_value = 2 * (against + 1) / (int((~np.isnan(deltas)).sum()) + 1)
    return Difference(delta, low, high, min(p_value, 1))


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p-value, corrected for the number of tests by Holm's method. NaN is no test."""
    tests = sorted((p, i) for i, p in enumerate(p_values) if not math.isnan(p))
    corrected, so_far = [math.nan] * len(p_values), 0.0
    for smaller, (p, i) in enumerate(tests):
        corrected[i] = so_far = min(max(so_far, p * (len(tests) - smaller)), 1)
    return corrected


def format_p(p_value: float) -> str:
    """Where no draw went the other way, all that is known is that p is small."""
    if math.isnan(p_value):
        return ""
    return f"< {2 / DRAWS}" if p_value < 2 / DRAWS else f"{p_value:.3f}"


def _mean_of_drawn_runs(runs: Runs, stream: int) -> Floats:
    """Drawing one run fewer than there are keeps the variance of so small a sample unbiased."""
    size = DRAWS, max(len(runs) - 1, 1)
    picks = np.random.default_rng([_SEED, stream + 1]).integers(len(runs), size=size)
    return np.asarray(np.take_along_axis(resample(runs), picks, axis=1).mean(axis=1))


def _middle(draws: Floats) -> tuple[float, float]:
    """The draws that cut off each tail. NaN where too few have a score."""
    ordered = np.sort(draws[~np.isnan(draws)])
    tail = math.ceil((len(ordered) + 1) / 40) - 2
    return (float(ordered[tail]), float(ordered[-1 - tail])) if tail >= 0 else (math.nan, math.nan)


@lru_cache(maxsize=2)
def _weights(lines: int) -> NDArray[np.uint8]:
    """How often each draw picks each line."""
    draw = np.random.default_rng(_SEED).integers
    counts = (np.bincount(draw(lines, size=lines), minlength=lines) for _ in range(DRAWS))
    return np.array([count.astype(np.uint8) for count in counts])
