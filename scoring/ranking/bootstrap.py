"""The paired bootstrap over lines: every system and metric sees the same resamples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from scoring.metrics.base import Floats, LineScores

DRAWS = 1000
_SEED = 12345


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
    return aggregation.add_up(numbers, _weights(lines or scored)[:, :scored])


def interval(scores: LineScores) -> tuple[float, float]:
    """The 95% interval of one system's score."""
    return _middle(resample([scores])[:, 0])


def paired_test(first: LineScores, second: LineScores) -> Difference:
    """The p-value is under 0.05 exactly when the interval excludes zero."""
    if first.metric.signature != second.metric.signature:
        raise ValueError("Scores with different signatures can't be compared.")
    draws = resample([first, second])
    # Rounded, so that the order of a sum can't part two systems with the same numbers.
    deltas = np.round(draws[:, 0] - draws[:, 1], 10)
    low, high = _middle(deltas)
    if math.isnan(low):
        return Difference(first.score - second.score, low, high, math.nan)
    against = min(int((deltas <= 0).sum()), int((deltas >= 0).sum()))
    p_value = 2 * (against + 1) / (int((~np.isnan(deltas)).sum()) + 1)
    return Difference(first.score - second.score, low, high, min(p_value, 1))


def format_p(p_value: float) -> str:
    """Where no draw went the other way, all that is known is that p is small."""
    if math.isnan(p_value):
        return ""
    return f"< {2 / DRAWS}" if p_value < 2 / DRAWS else f"{p_value:.3f}"


def _middle(draws: Floats) -> tuple[float, float]:
    """The draws that cut off each tail. NaN where too few have a score."""
    ordered = np.sort(draws[~np.isnan(draws)])
    tail = math.ceil((len(ordered) + 1) / 40) - 2
    return (float(ordered[tail]), float(ordered[-1 - tail])) if tail >= 0 else (math.nan, math.nan)


@lru_cache(maxsize=2)
def _weights(lines: int) -> Floats:
    """How often each draw picks each line."""
    picks = np.random.default_rng(_SEED).integers(lines, size=(DRAWS, lines))
    return np.array([np.bincount(draw, minlength=lines) for draw in picks], np.float64)
