from collections.abc import Iterator

import numpy as np

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule


def observe(evidence: Evidence) -> Iterator[Observation]:
    """A missing rating drops out of the mean, so provoking a refusal would hide a bad line."""
    for metric in evidence.voting:
        scores = evidence.entry.scores[metric]
        if scores.metric.first_lines:
            missing = np.flatnonzero(np.isnan(scores.per_line))
            yield Observation(
                len(missing) / len(scores.per_line),
                f"{evidence.label(metric)} gave no rating for {len(missing):,} of "
                f"{len(scores.per_line):,} judged lines.",
                missing.tolist(),
                metric,
            )


RULE = Rule(
    "unrated",
    "A judge that votes refuses to rate many of the entry's lines.",
    observe,
    Margin(0.03),
)
