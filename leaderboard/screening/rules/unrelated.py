from collections import defaultdict
from collections.abc import Iterator

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule, share_of_lines
from leaderboard.screening.words import share_missing, words

_SOURCES_OF_A_STOCK_LINE = 3


def observe(evidence: Evidence) -> Iterator[Observation]:
    sources = defaultdict(set)
    for _, source, hypothesis in evidence.novel:
        sources[hypothesis].add(words(source))
    repeated = {
        line: 1.0
        for line, source, hypothesis in evidence.novel
        # An empty line counts as dropped content.
        if words(hypothesis)
        and len(sources[hypothesis]) >= _SOURCES_OF_A_STOCK_LINE
        and share_missing(words(source), words(hypothesis)) > 0.5
    }
    what = "are stock sentences or share few words with their source"
    yield share_of_lines(evidence, repeated | evidence.unrelated, what)


RULE = Rule(
    "unrelated",
    "Lines are repeated stock sentences, or have little to do with their source.",
    observe,
    Margin(0.025),
)
