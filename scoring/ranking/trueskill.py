"""TrueSkill over per-line scores: the closed form of a one-against-one game, compiled.

The `trueskill` package defines the environment and is the reference in the tests. Its general
factor graph is thousands of times slower than the two-player formula.
"""

import math

import numba
import numpy as np
import trueskill

from scoring.counts import Floats

ENVIRONMENT = trueskill.TrueSkill(mu=0, sigma=0.5, beta=0.25, tau=0, draw_probability=0.25)

MAX_GAMES_PER_LINE = 10_000
"""Enough for every pair in a pool of 141."""


def rate(line_scores: Floats, pool_size: int | None = None) -> Floats:
    """Each system's mu, from an array of (lines, systems). NaN sits a line out.

    For each line in order, each pair i < j plays once, and equal scores draw. Systems past
    `pool_size` play the pool only, and their games leave the pool's ratings as they were.

    Where that would take more than MAX_GAMES_PER_LINE, the pairs take turns: each plays on every
    k-th line. Such ratings are given to four decimals, since the turns blur the third.
    """
    margin = trueskill.calc_draw_margin(ENVIRONMENT.draw_probability, 2, ENVIRONMENT)
    mu = np.full(line_scores.shape[1], float(ENVIRONMENT.mu))
    variance = np.full_like(mu, ENVIRONMENT.sigma**2)
    scores = np.ascontiguousarray(line_scores, np.float64)
    size = len(mu) if pool_size is None else pool_size
    pairs = size * (size - 1) // 2, size * (len(mu) - size)
    inside, outside = (max(math.ceil(count / MAX_GAMES_PER_LINE), 1) for count in pairs)
    _play(scores, size, inside, outside, mu, variance, 2 * ENVIRONMENT.beta**2, margin)
    took_turns = np.where(np.arange(len(mu)) < size, inside, outside) > 1
    return np.where(took_turns, mu.round(4), mu)


@numba.njit(cache=True, nogil=True)
def _play(
    scores: Floats,
    pool_size: int,
    inside: int,
    outside: int,
    mu: Floats,
    variance: Floats,
    noise: float,
    margin: float,
) -> None:
    """A pair plays on every `inside`-th line, or every `outside`-th if one is not in the pool."""
    for number, line in enumerate(scores):
        for i in range(pool_size):
            for start, stop, turns in ((i + 1, pool_size, inside), (pool_size, len(mu), outside)):
                for j in range(start + (number - i - start) % turns, stop, turns):
                    if math.isnan(line[i]) or math.isnan(line[j]):
                        continue
                    scale = 1 / math.sqrt(noise + variance[i] + variance[j])
                    lead = (mu[i] - mu[j]) * scale
                    if line[i] == line[j]:
                        sign = 1.0 if lead >= 0 else -1.0
                        v, w = _draw(sign * lead, margin * scale)
                    else:
                        sign = 1.0 if line[i] > line[j] else -1.0
                        v, w = _win(sign * lead - margin * scale)
                    step, shrink = sign * v * scale, w * scale * scale
                    if j < pool_size:
                        mu[i] += variance[i] * step
                        variance[i] *= 1 - variance[i] * shrink
                    mu[j] -= variance[j] * step
                    variance[j] *= 1 - variance[j] * shrink


@numba.njit(inline="always")
def _win(excess: float) -> tuple[float, float]:
    v = _pdf(excess) / _cdf(excess)
    return v, v * (v + excess)


@numba.njit(inline="always")
def _draw(lead: float, margin: float) -> tuple[float, float]:
    upper, lower = margin - lead, -margin - lead
    chance = _cdf(upper) - _cdf(lower)
    at_upper, at_lower = _pdf(upper), _pdf(lower)
    v = (at_lower - at_upper) / chance
    return v, v * v + (upper * at_upper - lower * at_lower) / chance


@numba.njit(inline="always")
def _pdf(x: float) -> float:
    return math.exp(-x * x / 2) / math.sqrt(2 * math.pi)


@numba.njit(inline="always")
def _cdf(x: float) -> float:
    return math.erfc(-x / math.sqrt(2)) / 2
