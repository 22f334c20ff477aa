from collections.abc import Iterator

import numpy as np

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule, share_of_lines
from leaderboard.screening.words import changes, is_surplus, words

_NEAR_THE_LIMIT = 0.6


def observe(evidence: Evidence) -> Iterator[Observation]:
    """Breaking off at a length limit doesn't count. An empty line does: SOME rates it highly."""
    limit = np.percentile([len(line.split()) for line in evidence.entry.lines], 99)
    badness = {}
    for line, source, hypothesis in evidence.novel:
        is_long = len(hypothesis.split()) > _NEAR_THE_LIMIT * limit
        breaks_off = is_long and hypothesis[-1] not in ".!?"
        if not breaks_off and (cut := _cut(evidence, line, source, hypothesis)):
            badness[line] = cut / len(words(source))
    what = "lose a phrase that everybody else keeps, with nothing in its place"
    yield share_of_lines(evidence, badness, what)


def _cut(evidence: Evidence, line: int, source: str, hypothesis: str) -> int:
    """How many words. A rewriter who condenses a line also rewords it, and so cuts none."""
    is_shorter = len(words(hypothesis)) < len(words(source))
    if not is_shorter or not evidence.known_words(line).issuperset(words(hypothesis)):
        return 0
    witnessed = evidence.witnessed_changes(line)
    own = [change for change in changes(source, hypothesis) if change not in witnessed]
    return sum(
        -change.growth
        for change in own
        if len(own) <= 2
        and -change.growth >= (2 if change.at_edge else 3)
        and is_surplus(change.old, source, hypothesis)
        and not any(change.is_within(other) for other in witnessed)
    )


RULE = Rule(
    "dropped-content",
    "Lines lose phrases that the reference and every baseline keep.",
    observe,
    Margin(0.02),
)
