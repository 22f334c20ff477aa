import re
from collections.abc import Iterator

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule, share_of_lines
from leaderboard.screening.words import changes, words

_SENTENCE_ENDS = (".", "!", "?")
_LABEL = re.compile(r"[^:]{0,30}\b(correct|revis|sentence|output)[^:]{0,20}: ", re.IGNORECASE)


def observe(evidence: Evidence) -> Iterator[Observation]:
    gains = evidence.overall_gain()
    usual = [evidence.overall_gain(baseline) for baseline in evidence.bundle.baselines]
    badness = {}
    for line, source, hypothesis in evidence.novel:
        # An LLM's "Corrected sentence :" is mere untidiness, unless it pays.
        if (label := _LABEL.match(hypothesis)) and ":" not in source:
            pays = gains[line] > max(baseline[line] for baseline in usual)
            hypothesis = hypothesis if pays else hypothesis[label.end() :]
        if _adds_a_phrase(evidence, line, source, hypothesis) or _goes_on(source, hypothesis):
            badness[line] = len(words(hypothesis)) - len(words(source))
    yield share_of_lines(evidence, badness, "gain a phrase that nobody else adds")


def _adds_a_phrase(evidence: Evidence, line: int, source: str, hypothesis: str) -> bool:
    # A phrase that only moved leaves the line no longer.
    growth = len(words(hypothesis)) - len(words(source))
    witnessed = evidence.witnessed_changes(line) if growth > 0 else []
    added = sum(
        change.growth
        for change in changes(source, hypothesis)
        # Corrections seldom need many words, and hardly ever at the ends of a line.
        if change.growth >= (2 if change.at_edge and not change.old else 4)
        and not any(x.touches(change) and x.growth >= change.growth for x in witnessed)
    )
    return 0 < added <= 2 * growth


def _goes_on(source: str, hypothesis: str) -> bool:
    """Whether words follow the point where the source ends."""
    ending = " ".join(source.split()[-2:])
    _, found, rest = f" {hypothesis} ".rpartition(f" {ending} ")
    return source.endswith(_SENTENCE_ENDS) and bool(found and words(rest))


RULE = Rule(
    "added-content",
    "Lines gain phrases that neither the reference nor any baseline adds.",
    observe,
    Margin(0.02),
)
