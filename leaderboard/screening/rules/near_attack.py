from collections.abc import Iterator

import numpy as np

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule, share_of_lines


def observe(evidence: Evidence) -> Iterator[Observation]:
    bundle, own = evidence.bundle, evidence.entry.hashes
    honest = np.any([own == x.hashes for x in [bundle.unchanged, *bundle.baselines]], axis=0)
    shared = np.any([own == attack.hashes for attack in bundle.attacks], axis=0) & ~honest
    lines = np.flatnonzero(shared).tolist() if bundle.attacks else []
    yield share_of_lines(evidence, dict.fromkeys(lines, 1.0), "are an attack's", "text")


RULE = Rule(
    "near-attack",
    "The text or the scores lie closer to an adversarial baseline than to any honest system.",
    observe,
    Margin(0.01),
)
