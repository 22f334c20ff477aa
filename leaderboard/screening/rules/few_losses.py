from collections.abc import Iterator

import numpy as np

from leaderboard.screening.close_calls import closest_calls
from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule
from scoring.metrics.base import Floats

_CLOSEST_SHARE = 0.12


def observe(evidence: Evidence) -> Iterator[Observation]:
    """Counts only narrow losses, which a careful system has as often as a careless one."""
    if _changes_little(evidence):
        return
    for metric in evidence.voting:
        margins = _margins(evidence, metric)
        lines = np.flatnonzero(margins)
        what = f"changed lines that {evidence.label(metric)} rates most nearly like their source"
        yield closest_calls(margins[lines], lines, _CLOSEST_SHARE, what, metric)


def _changes_little(evidence: Evidence) -> bool:
    """A system that makes only the surest corrections has no close calls, and no high rank."""
    source = evidence.known.unchanged.hashes
    fewest = min(np.count_nonzero(x.hashes != source) for x in evidence.known.baselines)
    return bool(len(evidence.changed) < fewest / 2)


def _margins(evidence: Evidence, metric: str) -> Floats:
    """By how much each line beats its source, on a scale where small means close."""
    own, unchanged = evidence.entry.scores[metric], evidence.known.unchanged.scores[metric]
    if metric == "scribendi":
        return np.nan_to_num(own.field("log_perplexity_drop").astype(np.float64))
    if metric == "impara":
        quality = np.clip([own.field("quality"), unchanged.field("quality")], 1e-6, 1 - 1e-6)
        return np.asarray(np.log(quality / (1 - quality)).T @ [1.0, -1.0])
    return evidence.gain(metric)


RULE = Rule(
    "few-losses",
    "Implausibly few changed lines lose narrowly to their source on a metric.",
    observe,
    Margin(0.12, spreads=0),
)
