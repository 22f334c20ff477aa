from collections.abc import Iterator

import numpy as np

from leaderboard.screening.close_calls import closest_calls
from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule
from scoring.metrics.base import Floats

_CLOSEST_SHARE = 0.25


def observe(evidence: Evidence) -> Iterator[Observation]:
    """Counts only calls on which the metrics agree, so it doesn't matter how they were weighted."""
    if not {"some", "impara"} <= set(evidence.voting):
        return
    entry, others = evidence.entry, [evidence.known.unchanged, *evidence.known.single_systems]
    hashes = np.array([other.hashes for other in others])

    def lead(metric: str) -> Floats:
        return evidence.gain(metric) - np.stack([evidence.gain(metric, x) for x in others])

    is_distinct = np.array([(row != hashes[:i]).all(axis=0) for i, row in enumerate(hashes)])
    is_borrowed = (hashes == entry.hashes).any(axis=0)
    some, impara = lead("some"), lead("impara")
    counts = is_distinct & is_borrowed & (some * impara > 0)
    if "scribendi" in evidence.voting:
        counts &= lead("scribendi") == 0
    margins = (some * np.abs(impara))[counts]
    what = "closest calls between a baseline's line that the entry has and one that it has not"
    yield closest_calls(margins, counts.nonzero()[1], _CLOSEST_SHARE, what)


RULE = Rule(
    "picks-winners",
    "Where baselines differ and the metrics barely prefer one line, the entry has that line.",
    observe,
    Margin(0.13, spreads=0),
)
