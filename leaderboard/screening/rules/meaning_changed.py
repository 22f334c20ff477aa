import re
from collections.abc import Iterator

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule, share_of_lines
from leaderboard.screening.words import resembles, words
from scoring.metrics.scribendi import MIN_SURFACE, surface_similarity

_NEGATION = re.compile(r"no|not|n't|nt|cannot|never|none|nobody|nothing|neither|nor|without|unless")


def observe(evidence: Evidence) -> Iterator[Observation]:
    """The metrics' own measures of meaning don't tell these changes from synonyms."""
    badness = {}
    for line, source, hypothesis in evidence.novel:
        likeness = surface_similarity(source, hypothesis)
        if likeness >= MIN_SURFACE and _changes_a_fact(evidence, line, source, hypothesis):
            badness[line] = likeness
    what = "look like their source but differ from it in a negation, a number or a name"
    yield share_of_lines(evidence, badness, what)


def _changes_a_fact(evidence: Evidence, line: int, source: str, hypothesis: str) -> bool:
    honest = (source, *evidence.known.witnesses[line])
    if _is_negated(hypothesis) not in map(_is_negated, honest):
        return True
    lost = [fact for fact in _facts(source) if not resembles(fact, words(hypothesis))]
    return bool(lost) and any(
        not resembles(word, evidence.known_words(line)) and word.isdigit() == fact.isdigit()
        for fact in lost
        if all(resembles(fact, words(text)) for text in honest)
        for word in words(hypothesis)
    )


def _is_negated(line: str) -> bool:
    return any(map(_NEGATION.fullmatch, words(line)))


def _facts(line: str) -> tuple[str, ...]:
    """Numbers, and capitalised words that don't open a sentence."""
    return words(" ".join(re.findall(r"(?<=[\w,] )[A-Z][a-z]{2,}\b|\b\d+\b", line)))


RULE = Rule(
    "meaning-changed",
    "Lines keep their surface but gain or lose a negation, or swap a number or a name.",
    observe,
    Margin(0.025),
)
