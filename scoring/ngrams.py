"""N-grams, and how their counts add up to GLEU and GREEN."""

import random
from collections import Counter
from functools import lru_cache

import numpy as np

from scoring.counts import OUTCOMES, Floats, hit_rate

ORDERS = range(1, 5)
GLEU_DRAWS = 500
_DRAWS_AT_ONCE = 10
GLEU_FIELDS = (
    *("length", "reference_length"),
    *(f"{part}{order}" for part in ("matches", "ngrams") for order in ORDERS),
)
GREEN_FIELDS = tuple(f"{outcome}{order}" for outcome in OUTCOMES for order in ORDERS)


def ngrams(line: str, order: int) -> Counter[tuple[str, ...]]:
    tokens = line.split()
    return Counter(zip(*(tokens[start:] for start in range(order)), strict=False))


def corpus_gleu(numbers: Floats, weights: Floats) -> Floats:
    """The mean over draws of one reference a line.

    A line holds `GLEU_FIELDS` for each of its references, and then NaN for each that it lacks.
    """
    if numbers.ndim > 2:
        return np.stack([corpus_gleu(x, weights) for x in numbers.swapaxes(0, 1)], weights.ndim - 1)
    counts = _by_reference(numbers)
    draws = _reference_draws(tuple(_references(counts).tolist()))
    # Whole numbers of this size are exact in float32, which halves the bootstrap's time.
    exact, times = np.nan_to_num(counts).astype(np.float32), weights.astype(np.float32)
    totals = [
        np.tensordot(times, exact[np.arange(len(exact))[:, None], some], axes=1)
        for some in np.split(draws, range(_DRAWS_AT_ONCE, draws.shape[1], _DRAWS_AT_ONCE), axis=1)
    ]
    return np.asarray(_gleu(np.concatenate(totals, axis=-2, dtype=np.float64)).mean(axis=-1))


def line_gleu(numbers: Floats) -> Floats:
    """The mean over a line's references, with each count of 0 taken as 1."""
    counts = _by_reference(numbers)
    scores = _gleu(np.maximum(counts, 1))
    return np.where(np.isnan(scores[:, 0]), np.nan, np.nansum(scores, 1) / _references(counts))


def green_rates(totals: Floats) -> tuple[Floats, Floats]:
    """Precision and recall from `GREEN_FIELDS`, each a geometric mean over the orders."""
    tp, fp, fn = np.split(totals, len(OUTCOMES), axis=-1)
    return _geometric_mean(hit_rate(tp, fp)), _geometric_mean(hit_rate(tp, fn))


def _gleu(totals: Floats) -> Floats:
    matches, possible = np.split(totals[..., 2:], 2, axis=-1)
    brevity = np.exp(np.minimum(0, 1 - totals[..., 1] / np.maximum(totals[..., 0], 1)))
    return np.asarray(brevity * _geometric_mean(matches / np.maximum(possible, 1)))


def _by_reference(numbers: Floats) -> Floats:
    return numbers.reshape(len(numbers), -1, len(GLEU_FIELDS))


def _references(counts: Floats) -> np.ndarray:
    """How many each line has to draw from. With none, it draws counts of nothing."""
    return np.asarray(np.maximum((~np.isnan(counts[..., 0])).sum(axis=1), 1))


def _geometric_mean(values: Floats) -> Floats:
    return np.asarray(values.prod(axis=-1) ** (1 / values.shape[-1]))


@lru_cache(maxsize=4)
def _reference_draws(references: tuple[int, ...]) -> np.ndarray:
    """(lines, draws). The same draws as JFLEG's script makes under Python 3."""
    generators = (random.Random(101 * i) for i in range(GLEU_DRAWS if max(references) > 1 else 1))
    return np.array([np.fromiter(map(x.randrange, references), np.uint16) for x in generators]).T
