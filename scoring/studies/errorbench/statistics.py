"""The paired bootstrap and the corrected t-tests. None stands for too few passages to tell."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import stats

from scoring.metrics.base import Floats
from scoring.studies.errorbench.passages import SEED

DRAWS = 1000


def bootstrap_interval(
    statistic: Callable[[Floats], Floats], passages: int
) -> tuple[float, float] | None:
    """The 95% percentile interval. `statistic` maps weights (draws, passages) to a value a draw."""
    if passages < 2:
        return None
    drawn = np.random.default_rng(SEED).integers(passages, size=(DRAWS, passages))
    weights = np.stack([np.bincount(draw, minlength=passages) for draw in drawn])
    low, high = np.percentile(statistic(weights.astype(np.float64)), [2.5, 97.5])
    return float(low), float(high)


def paired_p_value(differences: Floats) -> float | None:
    """Two-sided. Where every passage moves alike, t is undefined: p is 1 for no move, else 0."""
    if len(differences) < 2:
        return None
    if np.allclose(differences, differences[0]):
        return float(np.isclose(differences[0], 0))
    t = differences.mean() / stats.sem(differences)
    return float(2 * stats.t.sf(abs(t), len(differences) - 1))


def benjamini_hochberg(p_values: Sequence[float | None]) -> list[float | None]:
    """A test that could not be made is no part of the family."""
    made = [p for p in p_values if p is not None]
    adjusted = iter(stats.false_discovery_control(made) if made else ())
    return [None if p is None else float(next(adjusted)) for p in p_values]
