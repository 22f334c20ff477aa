"""How often an entry wins where a metric can barely tell two versions of a line apart.

A better system wins the clear cases. Only one that has seen the scores wins the close ones too.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule
from scoring.counts import Floats

_STANDARD_ERRORS = 2
# Fewer calls say nothing, even if all are won.
_LEAST_CALLS = 30

RULE = Rule(
    "chosen-by-metric",
    "The entry wins even where a metric can barely tell two versions of a line apart, as if its "
    "lines had been chosen with that metric.",
    "This can happen when outputs are reranked with GPT-2 or a model like the board's metrics. Say "
    "in a reply how your lines were chosen, or send the output without that step.",
)


@RULE.check("source", Margin(0.12, spreads=0))
def against_the_source(evidence: Evidence) -> Iterator[Observation]:
    """Among the changed lines that a metric rates most nearly like their source, the share that
    beat the source.
    """
    # Counts only narrow losses, which a careful system has as often as a careless one.
    if evidence.changes_little:
        return
    for metric in evidence.voting:
        own, unchanged = evidence.entry.scores[metric], evidence.known.unchanged.scores[metric]
        field = own.metric.margin_field or own.metric.fields[0]
        margins = np.nan_to_num(own.field(field).astype(np.float64) - unchanged.field(field))
        lines = np.flatnonzero(margins)
        what = f"changed lines that {own.metric.label} rates most nearly like their source"
        yield _closest_calls(margins[lines], lines, 0.12, what, metric)


@RULE.check("baselines", Margin(0.13, spreads=0))
def against_baselines(evidence: Evidence) -> Iterator[Observation]:
    """Among the closest calls between two baselines' versions of a line, the share where the entry
    has the winner.
    """
    # Counts only calls on which the metrics agree, so it doesn't matter how they were weighted.
    entry, others = evidence.entry, [evidence.known.unchanged, *evidence.known.single_systems]
    metrics = [x.metric for x in map(entry.scores.__getitem__, evidence.voting)]
    leads = {
        metric: evidence.gain(metric.id) - np.stack([evidence.gain(metric.id, x) for x in others])
        for metric in metrics
        if not metric.is_judge
    }
    graded = np.array(
        [lead for metric, lead in leads.items() if metric.id not in evidence.counting]
    )
    if not len(graded):
        return
    hashes = np.array([other.hashes for other in others])
    counts = np.array([(row != hashes[:i]).all(axis=0) for i, row in enumerate(hashes)])
    counts &= (hashes == entry.hashes).any(axis=0)
    counts &= (graded > 0).all(axis=0) | (graded < 0).all(axis=0)
    for metric, lead in leads.items():
        if metric.id in evidence.counting:
            counts &= lead == 0
    margins = (np.sign(graded[0]) * np.abs(graded).prod(axis=0))[counts]
    what = "choices between two public versions of a line that the metrics rate most nearly alike"
    yield _closest_calls(margins, counts.nonzero()[1], 0.25, what)


def _closest_calls(
    margins: Floats, lines: NDArray[np.intp], share: float, what: str, metric: str = ""
) -> Observation:
    """The value is a lower bound on the win rate over that share of the smallest margins."""
    closest = np.argsort(np.abs(margins), kind="stable")
    closest = closest[: max(_LEAST_CALLS, round(share * len(margins)))]
    won = closest[margins[closest] > 0]
    rate = _wilson_lower_bound(len(won), len(closest))
    return Observation(
        rate,
        f"Of the {len(closest):,} {what}, {len(won):,} go the entry's way. Allowing for luck, that "
        f"is at least {rate:.1%}.",
        list(dict.fromkeys(lines[won].tolist())),
        metric,
    )


def _wilson_lower_bound(wins: int, calls: int) -> float:
    if not calls:
        return 0.0
    z = _STANDARD_ERRORS
    spread = z * np.sqrt(wins * (calls - wins) / calls + z * z / 4)
    return float((wins + z * z / 2 - spread) / (calls + z * z))
