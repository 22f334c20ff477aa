"""Why an output earned what it did under the guarded score."""

import numpy as np

from scoring.metrics.base import LineScores

SPLIT = {
    "earn": "Corrections earn",
    "lose": "Harmful edits lose",
    "rewording": "Rewording would add",
}
"""The first two add up to the guarded score."""


def split_of(credit: LineScores) -> dict[str, float] | None:
    """Each part's mean over the lines. None for a score that was made without the error map."""
    if "as_written" not in credit.metric.fields:
        return None
    own = credit.per_line.astype(np.float64)
    parts = {"earn": own.clip(min=0), "lose": own.clip(max=0)}
    parts["rewording"] = credit.field("as_written") - own
    return {part: float(values.mean()) for part, values in parts.items()}
