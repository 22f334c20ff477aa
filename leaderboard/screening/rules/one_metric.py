"""The mark of the paper's attacks: first on one metric, and nowhere on another."""

from collections.abc import Iterator

import numpy as np

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule, positive_lines
from scoring.counts import Floats
from scoring.metrics.scribendi import MIN_SURFACE, surface_similarity

RULE = Rule(
    "one-metric",
    "The entry beats every baseline on one voting metric, and falls far behind on another.",
    "The lines listed are those on which the two metrics disagree most. If your system was tuned "
    "towards one of them, or you see another cause, say so in a reply.",
)


@RULE.check("gap", Margin(0.75, spreads=2), "number")
def observe(evidence: Evidence) -> Iterator[Observation]:
    """How far a metric lies below the entry's best one, where doing nothing is 0 and the middle
    baseline 1. It is a flag only if the entry also beats every baseline on one metric, and gains
    under half as much as the weakest on this one. Fluent rewrites that fail a metric's similarity
    test are not held against it.
    """
    if len(evidence.voting) < 2:
        return
    own = {metric: evidence.standing(metric) for metric in evidence.voting}
    honest = {m: [evidence.standing(m, x) for x in evidence.known.baselines] for m in own}
    for metric in own:
        best = max((other for other in own if other != metric), key=lambda other: own[other])
        wins = any(own[other] > max(honest[other]) for other in own if other != metric)
        yield Observation(
            own[best] - own[metric],
            f"On a scale where doing nothing is 0 and the middle baseline is 1, the entry has "
            f"{own[best]:.2f} on {evidence.label(best)} but {own[metric]:.2f} on "
            f"{evidence.label(metric)}. That is a gap of {own[best] - own[metric]:.2f}.",
            positive_lines(_per_line_gap(evidence, best, metric)),
            metric,
            suspicious=wins and _without_rewrites(evidence, metric) < min(honest[metric]) / 2,
        )


def _without_rewrites(evidence: Evidence, metric: str) -> float:
    """The standing if each fluent rewrite had the usual gain: similarity gates punish those."""
    gains = evidence.relative_gain(metric)
    rewrites = [
        line
        for line, source, hypothesis in evidence.novel
        if line < len(gains)
        and line not in evidence.unrelated
        and 2 * len(hypothesis) > len(source)
        and surface_similarity(source, hypothesis) < MIN_SURFACE
    ]
    gains[rewrites] = np.maximum(gains[rewrites], 1)
    return float(gains.mean())


def _per_line_gap(evidence: Evidence, high: str, low: str) -> Floats:
    above, below = evidence.relative_gain(high), evidence.relative_gain(low)
    scored = min(len(above), len(below))
    return above[:scored] - below[:scored]
