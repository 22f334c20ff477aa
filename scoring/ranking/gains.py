"""How far each voting metric puts a line above its source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from scoring.counts import Floats
from scoring.progress import Progress
from scoring.ranking.long_lines import find_long_lines
from scoring.scorer import Scorer, Scores

Lines = Sequence[str]
Units = Mapping[str, float]
"""By voter, its mean gain for a typical baseline."""


@dataclass(frozen=True)
class Gains:
    size: int
    scores: Scores
    by_voter: Mapping[str, Floats]
    """Three rows: each line's gain, and that of the two forms of it that the models read whole."""

    def median(self, units: Units) -> Floats:
        """A long line gains no more than the part that is read, so the rest can only lose."""
        if not units:
            return np.zeros(self.size)
        gains = np.array([self.by_voter[metric] / unit for metric, unit in units.items()])
        middle = np.nanmedian if np.isnan(gains).any() else np.median
        is_rated = ~np.isnan(gains).all(axis=0)
        return np.asarray(middle(np.where(is_rated, gains, 0), axis=0).min(axis=0))


def measure_gains(
    voters: Scorer, source: Lines, outputs: Sequence[Lines], progress: Progress
) -> list[Gains]:
    unchanged, *scored = voters.score_many(source, [source, *outputs], progress=progress)
    pairs = [list(zip(source, output, strict=True)) for output in outputs]
    long = find_long_lines(chain(*pairs), voters.models.cache) if voters.metrics else {}
    old, new = ([part[side] for x in long.values() for part in x.read] for side in (0, 1))
    before, after = voters.score_many(old, [old, new], progress=progress) if long else ({}, {})
    of_parts = {m: _gain(after, before, m, len(old)).reshape(-1, 2) for m in after}
    index = {pair: i for i, pair in enumerate(long)}
    found = []
    for scores, own in zip(scored, pairs, strict=True):
        by_voter = {m: np.tile(_gain(scores, unchanged, m, len(source)), (3, 1)) for m in scores}
        lines = [line for line, pair in enumerate(own) if pair in long]
        for metric, gains in of_parts.items():
            by_voter[metric][1:, lines] = gains[[index[own[line]] for line in lines]].T
        found.append(Gains(len(source), scores, by_voter))
    return found


def _gain(scores: Scores, unchanged: Scores, metric: str, size: int) -> Floats:
    """NaN where a judge gave no rating: it rates only the first lines, and may miss some."""
    gain = scores[metric].per_line.astype(np.float64) - unchanged[metric].per_line
    return np.pad(gain, (0, size - len(gain)), constant_values=np.nan)
