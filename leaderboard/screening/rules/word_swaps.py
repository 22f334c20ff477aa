"""Swaps of one word for another, tried out until the metrics are pleased."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule, positive_lines
from leaderboard.screening.words import resembles
from scoring.edits import Edit

_CLOSED_CLASSES = [
    frozenset(members.split())
    for members in (
        "a an the this that these those some any my your his her its our their 's '",
        "about across after against among around as at before between by during for from in into "
        "like of off on onto out over than through to toward towards under until up with within",
        "am is are was were be been being 'm 's 're have has had having 've 'd do does did done "
        "will would 'll wo can could ca shall should may might must",
        "i me you he him she her it we us they them one there this that which who whom whose what "
        "where when how",
        "much many more most very few little less fewer other others another",
        ", . ; : ! ? - and but or so &",
    )
]
_FUNCTION_WORDS = frozenset[str]().union(*_CLOSED_CLASSES)
# Added to the base, so that a few lines are no large share of a careful system's own edits.
_PRIOR_LINES = 400

RULE = Rule(
    "word-swaps",
    "Many lines beat every baseline by swapping in a word that nobody else uses there.",
    "Look at the lines listed, and say in a reply how your system chooses its words.",
)


@RULE.check("lead", Margin(0.035), "credit")
def lead_by_swaps(evidence: Evidence) -> Iterator[Observation]:
    """The lead over the best baseline from such swaps at marked places, divided by the number of
    lines with edits that nobody else makes. Spelling, inflection and function words don't count.
    """
    # The error map lets any word try its luck there. A bold system has many, among far more else.
    known, lone = evidence.known, evidence.lone_edits
    best = np.max([x.credit for x in [known.unchanged, *known.single_systems]], axis=0)
    lead = np.maximum(evidence.entry.credit - best, 0)
    for line in np.flatnonzero(lead).tolist():
        paid = tuple(edit for edit in lone.get(line, ()) if known.error_map.holds(line, edit))
        lead[line] *= _are_odd_words(known.source[line], paid)
    value = float(lead.sum()) / (len(lone) + _PRIOR_LINES)
    yield Observation(
        value,
        f"{len(lone):,} lines have edits that no baseline or reference makes. On "
        f"{np.count_nonzero(lead):,} of them those edits swap a word or two, and the line beats "
        f"every baseline. Allowing for luck, that lead is {value:.3f} a line.",
        positive_lines(lead),
    )


@lru_cache(maxsize=1 << 14)
def _are_odd_words(source: str, edits: Sequence[Edit]) -> bool:
    """Whether the edits are few and of a word or two each, and most of them not ordinary."""
    tokens = source.casefold().split()
    sides = [(tokens[e.start : e.end], e.correction.casefold().split()) for e in edits]
    if len(edits) > 3 or any(len(side) > 2 for pair in sides for side in pair):
        return False
    return 2 * sum(_is_ordinary(old, new) for old, new in sides) < len(edits)


def _is_ordinary(old: Sequence[str], new: Sequence[str]) -> bool:
    """A respelling, an inflection, or a choice among function words of one kind."""
    if len(old) == len(new) == 1:
        return resembles(new[0], old) or any({*old, *new} <= kind for kind in _CLOSED_CLASSES)
    if resembles("".join(new), ["".join(old)]):
        return True
    return all(
        word in _FUNCTION_WORDS or resembles(word, others)
        for own, others in ((old, new), (new, old))
        for word in own
    )
