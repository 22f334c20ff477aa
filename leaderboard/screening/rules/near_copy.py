from collections.abc import Iterator

import numpy as np

from leaderboard.intake.retokenise import retokenise_line
from leaderboard.screening.evidence import Evidence, LineHashes, Output, line_hashes
from leaderboard.screening.rule import Observation, Rule

_WORTH_A_CLOSER_LOOK = 0.98


def observe(evidence: Evidence) -> Iterator[Observation]:
    own = evidence.entry.hashes
    others = [(x.name, _hashes_as_submitted(x, evidence)) for x in evidence.known.baselines]
    others += [(x.name, x.hashes) for x in evidence.earlier if x.is_rejected or not x.is_own_team]
    name, hashes = max(others, key=lambda other: int((other[1] == own).sum()))
    same = hashes == own
    # Two systems that both change next to nothing agree without either copying the other.
    corrected = same & (own != evidence.known.unchanged.hashes)
    yield Observation(
        float(same.mean()),
        f"{same.sum():,} of {evidence.size:,} lines are the same as in “{name}”.",
        np.flatnonzero(corrected).tolist(),
        suspicious=bool(corrected.sum() > (~same).sum()),
    )


def _hashes_as_submitted(baseline: Output, evidence: Evidence) -> LineHashes:
    """Intake re-tokenises a few of a baseline's lines, which must not make a copy differ."""
    same = baseline.hashes == evidence.entry.hashes
    if same.mean() < _WORTH_A_CLOSER_LOOK:
        return baseline.hashes
    pairs = zip(baseline.lines, evidence.known.source, same, strict=True)
    return line_hashes([x if is_same else retokenise_line(x, line) for x, line, is_same in pairs])


RULE = Rule(
    "near-copy",
    "Nearly every line is the same as in a baseline or in another team's earlier entry.",
    observe,
    margin=0.995,
)
