from collections.abc import Iterator

import numpy as np

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Observation, Rule


def observe(evidence: Evidence) -> Iterator[Observation]:
    own = evidence.entry.hashes
    others = [(baseline.name, baseline.hashes) for baseline in evidence.bundle.baselines]
    others += evidence.rivals.items()
    name, hashes = max(others, key=lambda other: int((other[1] == own).sum()))
    same = hashes == own
    # Two systems that both change next to nothing agree without either copying the other.
    corrected = same & (own != evidence.bundle.unchanged.hashes)
    yield Observation(
        float(same.mean()),
        f"{same.sum():,} of {evidence.size:,} lines are the same as in “{name}”.",
        np.flatnonzero(corrected).tolist(),
        suspicious=bool(corrected.sum() > (~same).sum()),
    )


RULE = Rule(
    "near-copy",
    "Nearly every line is the same as in a baseline or in another team's earlier entry.",
    observe,
    margin=0.995,
)
