"""Ranks, and the ensemble of Goto et al. (2025): minus the mean rank over the metrics."""

import math

import numpy as np
from numpy.typing import NDArray

from scoring.counts import Floats

Ranks = NDArray[np.int64]


def rank(scores: Floats, pool_size: int | None = None) -> Ranks:
    """1 plus the number of pool systems that score higher, so that ties share the best rank.

    Systems lie along the last axis, the pool first. A missing score comes last.
    """
    losses = _as_losses(scores).reshape(math.prod(scores.shape[:-1]), -1)
    ranks = [np.searchsorted(np.sort(row[:pool_size]), row) + 1 for row in losses]
    return np.array(ranks, np.int64).reshape(scores.shape)


def mean_rank(scores: Floats, pool_size: int | None = None) -> tuple[Floats, Ranks]:
    """Minus each system's mean rank, and its rank by that. Takes (metrics, ..., systems).

    A system past `pool_size` gets what it would get if it alone joined the pool.
    """
    size = scores.shape[-1] if pool_size is None else pool_size
    totals = rank(scores, size).sum(axis=0)
    ranks = rank(-totals.astype(np.float64), size)
    # Small, contiguous arrays, because a large board has hundreds of outsiders in 1,000 resamples.
    losses, inside = _as_losses(scores), totals[..., :size].astype(np.int32)
    pool = np.ascontiguousarray(losses[..., :size])
    for outsider in range(size, scores.shape[-1]):
        # By joining, it would push down each pool system on every metric where it scores higher.
        pushed = inside + (losses[..., outsider, None] < pool).sum(axis=0, dtype=np.int8)
        own = totals[..., outsider, None].astype(np.int32)
        ranks[..., outsider] = 1 + (pushed < own).sum(axis=-1, dtype=np.int32)
    return -totals / len(scores), ranks


def _as_losses(scores: Floats) -> Floats:
    # Rounded, so that the order of a sum can't part two systems with the same numbers.
    return np.where(np.isnan(scores), np.inf, -np.round(scores, 10))
