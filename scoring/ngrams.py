"""N-grams, and how their counts add up to GLEU and GREEN."""

import random
from collections import Counter
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from scoring.counts import OUTCOMES, Floats, hit_rate

ORDERS = range(1, 5)
GLEU_DRAWS = 500
GLEU_FIELDS = (
    *("length", "reference_length"),
    *(f"{part}{order}" for part in ("matches", "ngrams") for order in ORDERS),
)
GREEN_FIELDS = tuple(f"{outcome}{order}" for outcome in OUTCOMES for order in ORDERS)


def ngrams(line: str, order: int) -> Counter[tuple[str, ...]]:
    tokens = line.split()
    return Counter(zip(*(tokens[start:] for start in range(order)), strict=False))


def corpus_gleu(numbers: Floats, weights: Floats) -> Floats:
    """The mean over draws of one reference a line. A line holds `GLEU_FIELDS` for each of them."""
    if numbers.ndim > 2:
        return np.stack([corpus_gleu(x, weights) for x in numbers.swapaxes(0, 1)], weights.ndim - 1)
    # Whole numbers of this size are exact in float32, which halves the bootstrap's time.
    counts = _by_reference(numbers).astype(np.float32)
    lines, references, _ = counts.shape
    drawn = counts[np.arange(lines)[:, None], _reference_draws(lines, references)]
    totals = np.tensordot(weights.astype(np.float32), drawn, axes=1)
    return np.asarray(_gleu(totals.astype(np.float64)).mean(axis=-1))


def line_gleu(numbers: Floats) -> Floats:
    """The mean over a line's references, with each count of 0 taken as 1."""
    return np.asarray(_gleu(np.maximum(_by_reference(numbers), 1)).mean(axis=-1))


def green_rates(totals: Floats) -> tuple[Floats, Floats]:
    """Precision and recall from `GREEN_FIELDS`, each a geometric mean over the orders."""
    tp, fp, fn = np.split(totals, len(OUTCOMES), axis=-1)
    return _geometric_mean(hit_rate(tp, fp)), _geometric_mean(hit_rate(tp, fn))


def _gleu(totals: Floats) -> Floats:
    matches, possible = np.split(totals[..., 2:], 2, axis=-1)
    brevity = np.exp(np.minimum(0, 1 - totals[..., 1] / np.maximum(totals[..., 0], 1)))
    return np.asarray(brevity * _geometric_mean(matches / np.maximum(possible, 1)))


def _by_reference(numbers: Floats) -> Floats:
    return numbers.reshape(len(numbers), numbers.shape[1] // len(GLEU_FIELDS), len(GLEU_FIELDS))


def _geometric_mean(values: Floats) -> Floats:
    return np.asarray(values.prod(axis=-1) ** (1 / values.shape[-1]))


@lru_cache(maxsize=8)
def _reference_draws(lines: int, references: int) -> NDArray[np.intp]:
    """(lines, draws). The same draws as JFLEG's script makes under Python 3."""
    generators = [random.Random(101 * draw) for draw in range(GLEU_DRAWS if references > 1 else 1)]
    return np.array([[x.randrange(references) for _ in range(lines)] for x in generators], int).T
