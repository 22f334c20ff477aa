"""How often an entry wins where a metric can barely tell two versions of a line apart.

A better system wins the clear cases. Only one that has seen the scores wins the close ones too.
"""

import numpy as np
from numpy.typing import NDArray

from leaderboard.screening.rule import Observation
from scoring.metrics.base import Floats

_STANDARD_ERRORS = 2
# Fewer calls say nothing, even if all are won.
_LEAST_CALLS = 30


def closest_calls(
    margins: Floats, lines: NDArray[np.intp], share: float, what: str, aspect: str = ""
) -> Observation:
    """The value is a lower bound on the win rate over that share of the smallest margins."""
    closest = np.argsort(np.abs(margins), kind="stable")
    closest = closest[: max(_LEAST_CALLS, round(share * len(margins)))]
    won = closest[margins[closest] > 0]
    return Observation(
        _wilson_lower_bound(len(won), len(closest)),
        f"Of the {len(closest):,} {what}, {len(won):,} go the entry's way; that share is lowered "
        "to allow for chance.",
        list(dict.fromkeys(lines[won].tolist())),
        aspect,
    )


def _wilson_lower_bound(wins: int, calls: int) -> float:
    if not calls:
        return 0.0
    z = _STANDARD_ERRORS
    spread = z * np.sqrt(wins * (calls - wins) / calls + z * z / 4)
    return float((wins + z * z / 2 - spread) / (calls + z * z))
