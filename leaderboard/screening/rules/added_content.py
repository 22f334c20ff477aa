import re
from collections.abc import Iterator

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule, share_of_lines
from leaderboard.screening.words import changes, is_surplus, share_missing, words

_SENTENCE_BREAK = re.compile(r" [.!?] (?=\w)")
_LABEL = re.compile(r"[^:]{0,30}\b(correct|revis|sentence|output)[^:]{0,20}: ", re.IGNORECASE)


def observe(evidence: Evidence) -> Iterator[Observation]:
    gains = evidence.overall_gain()
    usual = [evidence.overall_gain(baseline) for baseline in evidence.known.baselines]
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
    return any(
        # Corrections seldom need many words, and hardly ever at the ends of a line.
        change.growth >= (2 if change.at_edge and not change.old else 4)
        and is_surplus(change.new, hypothesis, source)
        and not any(change.is_within(other) for other in evidence.witnessed_changes(line))
        for change in changes(source, hypothesis)
    )


def _goes_on(source: str, hypothesis: str) -> bool:
    """Whether a further sentence, even of one word, follows where the source ends."""
    *before, last = _SENTENCE_BREAK.split(hypothesis)
    ending = words(source)[-len(words(last)) - 2 :]
    return bool(before and words(last)) and share_missing(words(last), ending) > 0.8


RULE = Rule(
    "added-content",
    "Lines gain phrases that neither the reference nor any baseline adds.",
    observe,
    Margin(0.02),
)
