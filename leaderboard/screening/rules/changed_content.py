"""Lines that drop or replace content. A few such changes slip past the meaning check."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule, share_of_lines
from leaderboard.screening.words import changes, is_surplus, share_missing, words

_SOURCES_OF_A_STOCK_LINE = 3
_NEAR_THE_LIMIT = 0.6

RULE = Rule(
    "changed-content",
    "Many lines drop or replace content, where a correction would keep it.",
    "Look at the lines listed. If a step after decoding went wrong, send the mended file; if the "
    "lines are what your system writes, say so in a reply.",
)


@RULE.check("replaced", Margin(0.025))
def replaced(evidence: Evidence) -> Iterator[Observation]:
    """The share of lines that have few words in common with their source, or that repeat one
    sentence.
    """
    sources = defaultdict(set)
    for _, source, hypothesis in evidence.novel:
        sources[hypothesis].add(words(source))
    repeated = {
        line: 1.0
        for line, source, hypothesis in evidence.novel
        # An empty line counts as dropped.
        if words(hypothesis)
        and len(sources[hypothesis]) >= _SOURCES_OF_A_STOCK_LINE
        and share_missing(words(source), words(hypothesis)) > 0.5
    }
    what = "share few words with their source, or are one sentence repeated"
    yield share_of_lines(evidence, repeated | evidence.unrelated, what)


@RULE.check("dropped", Margin(0.02))
def dropped(evidence: Evidence) -> Iterator[Observation]:
    """The share of lines that are empty, or leave out a phrase that all others keep. Condensing by
    rewording doesn't count, nor does breaking off at a length limit.
    """
    limit = np.percentile([len(line.split()) for line in evidence.entry.lines], 99)
    badness = {}
    for line, source, hypothesis in evidence.novel:
        is_long = len(hypothesis.split()) > _NEAR_THE_LIMIT * limit
        breaks_off = is_long and hypothesis[-1] not in ".!?"
        if not breaks_off and (cut := _cut(evidence, line, source, hypothesis)):
            badness[line] = cut / len(words(source))
    what = "are empty, or leave out a phrase that every baseline and reference keeps"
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
