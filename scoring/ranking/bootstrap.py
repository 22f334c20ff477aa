"""The paired bootstrap over lines: every system and metric sees the same resamples."""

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


def paired_test(first: LineScores, second: LineScores) -> Difference:
    if first.metric.signature != second.metric.signature:
        raise ValueError("Scores with different signatures can't be compared.")
    delta = first.score - second.score
    draws = resample([first, second])
    deltas = (draws[:, 0] - draws[:, 1])[~np.isnan(draws).any(axis=1)]
    if not len(deltas):
        return Difference(np.nan, np.nan, np.nan, np.nan)
    low, high = np.percentile(deltas, [2.5, 97.5])
    as_extreme = int((np.abs(deltas - delta) >= abs(delta) - 1e-12).sum())
    return Difference(delta, float(low), float(high), (as_extreme + 1) / (len(deltas) + 1))


@lru_cache(maxsize=2)
def _weights(lines: int) -> Floats:
    """How often each draw picks each line."""
    picks = np.random.default_rng(_SEED).integers(lines, size=(DRAWS, lines))
    return np.array([np.bincount(draw, minlength=lines) for draw in picks], np.float64)
