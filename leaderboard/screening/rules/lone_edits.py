from collections.abc import Iterator

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule

# Added to the base, so that a few lines are no large share of a careful system's lone edits.
_PRIOR_LINES = 400


def observe(evidence: Evidence) -> Iterator[Observation]:
    """Finds swaps made on top of real corrections. A bold system has many, among far more else."""
    gains = evidence.overall_gain()
    wins = sorted((i for i in evidence.odd_words if gains[i] > 0), key=lambda line: -gains[line])
    yield Observation(
        len(wins) / (len(evidence.lone_edits) + _PRIOR_LINES),
        f"Of the {len(evidence.lone_edits):,} lines with edits that nobody else makes, "
        f"{len(wins):,} gain on the metrics and those edits are unusual changes of single words.",
        wins,
    )


RULE = Rule(
    "lone-edits",
    "Too many of the entry's own edits are single words that nobody else touches and that gain.",
    observe,
    Margin(0.07),
)
