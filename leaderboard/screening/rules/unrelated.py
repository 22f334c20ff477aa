from collections import defaultdict
from collections.abc import Iterator

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule, share_of_lines
from leaderboard.screening.words import resembles, words

_SOURCES_OF_A_STOCK_LINE = 3


def observe(evidence: Evidence) -> Iterator[Observation]:
    sources = defaultdict(set)
    for _, source, hypothesis in evidence.novel:
        sources[hypothesis].add(words(source))
    badness = {}
    for line, source, hypothesis in evidence.novel:
        # An empty line is a failure, and is counted as dropped content.
        if not words(hypothesis):
            continue
        known = {
            word for text in (source, *evidence.bundle.witnesses[line]) for word in words(text)
        }
        lost = _share_missing(words(source), set(words(hypothesis)))
        new = _share_missing(words(hypothesis), known)
        repeated = len(sources[hypothesis]) >= _SOURCES_OF_A_STOCK_LINE
        if min(lost, new) > 0.5 or (repeated and lost > 0.5):
            badness[line] = lost + new
    yield share_of_lines(
        evidence, badness, "are stock sentences or share few words with the source"
    )


def _share_missing(own: tuple[str, ...], others: set[str]) -> float:
    """By letters, so that content words count for more than "the" and "of"."""
    missing = sum(len(word) for word in own if not resembles(word, others))
    return missing / sum(map(len, own)) if own else 1.0


RULE = Rule(
    "unrelated",
    "Lines are repeated stock sentences, or have little to do with their source.",
    observe,
    Margin(0.02),
)
