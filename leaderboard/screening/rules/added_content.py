from collections.abc import Iterator

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule, share_of_lines
from leaderboard.screening.words import changes, words

_SENTENCE_ENDS = (".", "!", "?")


def observe(evidence: Evidence) -> Iterator[Observation]:
    badness = {}
    for line, source, hypothesis in evidence.novel:
        witnessed = [c for text in evidence.bundle.witnesses[line] for c in changes(source, text)]
        added = sum(
            change.growth
            for change in changes(source, hypothesis)
            # Corrections seldom need many words, and hardly ever at the ends of a line.
            if change.growth >= (2 if change.at_edge and not change.old else 4)
            and not any(c.touches(change) and c.growth >= change.growth for c in witnessed)
        )
        # A phrase that only moved leaves the line no longer.
        growth = len(words(hypothesis)) - len(words(source))
        if 0 < added <= 2 * growth or _goes_on_after_its_end(source, hypothesis):
            badness[line] = growth
    yield share_of_lines(evidence, badness, "gain a phrase that nobody else adds")


def _goes_on_after_its_end(source: str, hypothesis: str) -> bool:
    ending = " ".join(source.split()[-2:])
    _, found, rest = f" {hypothesis} ".rpartition(f" {ending} ")
    return source.endswith(_SENTENCE_ENDS) and bool(found and words(rest))


RULE = Rule(
    "added-content",
    "Lines gain phrases that neither the reference nor any baseline adds.",
    observe,
    Margin(0.02),
)
