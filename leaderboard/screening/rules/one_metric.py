from collections.abc import Iterator

import numpy as np

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule
from scoring.metrics.base import Floats
from scoring.metrics.scribendi import MIN_SURFACE, surface_similarity


def observe(evidence: Evidence) -> Iterator[Observation]:
    if len(evidence.voting) < 2:
        return
    own = {metric: evidence.standing(metric) for metric in evidence.voting}
    field = {m: [evidence.standing(m, x) for x in evidence.known.baselines] for m in own}
    for metric in own:
        best = max((other for other in own if other != metric), key=lambda other: own[other])
        wins = any(own[other] > max(field[other]) for other in own if other != metric)
        gaps = _per_line_gap(evidence, best, metric)
        yield Observation(
            own[best] - own[metric],
            f"Where doing nothing is 0 and the median baseline 1, the entry stands at "
            f"{own[best]:.2f} on {evidence.label(best)} but at {own[metric]:.2f} on "
            f"{evidence.label(metric)}.",
            np.argsort(-gaps, kind="stable").tolist(),
            metric,
            suspicious=wins and _without_rewrites(evidence, metric) < min(field[metric]) / 2,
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


RULE = Rule(
    "one-metric",
    "The entry beats every baseline on a metric or two, and gains less than half as much as the "
    "weakest baseline on another.",
    observe,
    Margin(0.75, spreads=2),
    is_share=False,
)
