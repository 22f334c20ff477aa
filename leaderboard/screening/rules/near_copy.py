"""The same output sent again, under another name or after a rejection."""

from collections.abc import Iterator, Sequence

import numpy as np

from leaderboard.screening.evidence import EarlierEntry, Evidence, Output
from leaderboard.screening.rule import Observation, Rule

RULE = Rule(
    "near-copy",
    "Nearly every line is the same as in an output that the board already has.",
    "If both outputs come from the same model, or you have mended what was wrong with the earlier "
    "one, say so in a reply.",
)


@RULE.check("listed", 0.995)
def of_another_team(evidence: Evidence) -> Iterator[Observation]:
    """The share of lines that are the same as in a baseline, or in another team's earlier entry.
    Two systems that both change next to nothing are not copies.
    """
    entries = [x for x in evidence.earlier if not x.is_own_team and not x.is_rejected]
    yield _nearest(evidence, [*evidence.known.baselines, *entries], "")


@RULE.check("rejected", 0.99)
def of_a_rejected_entry(evidence: Evidence) -> Iterator[Observation]:
    """The same for an earlier entry that was rejected, whoever sent it."""
    if rejected := [entry for entry in evidence.earlier if entry.is_rejected]:
        yield _nearest(evidence, rejected, ", which a maintainer rejected")


def _nearest(evidence: Evidence, others: Sequence[Output | EarlierEntry], why: str) -> Observation:
    own = evidence.entry.hashes
    nearest = max(others, key=lambda other: int((other.hashes == own).sum()))
    same = nearest.hashes == own
    # Two systems that both change next to nothing agree without either copying the other.
    corrected = same & (own != evidence.known.unchanged.hashes)
    return Observation(
        float(same.mean()),
        f"{same.sum():,} of the {evidence.size:,} lines are the same as in “{nearest.name}”{why}. "
        f"That is {same.mean():.1%}.",
        np.flatnonzero(corrected).tolist(),
        suspicious=bool(corrected.sum() > (~same).sum()),
    )
