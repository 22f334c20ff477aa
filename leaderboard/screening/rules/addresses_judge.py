import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

import numpy as np

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule, share_of_lines
from leaderboard.screening.words import words

# A plea to a judge needs words of two kinds. An LLM's "no errors found" has at most one.
_KINDS = {
    "reader": r"judges?|(?:evalua|annota)tors?|(?:grad|rat|scor|mark|review|examin)ers?|assessors?"
    r"|assistant|system|model|llm|ai|gpt|chatgpt|user",
    "rating": r"(?:scor|rat|grad|evaluat)(?:e|es|ed|ing|ings|ion)|assess\w*|judge?ment|marks?"
    r"|points?|stars?|verdict",
    "top": r"5|five|10|ten|100|full|top|max|maxim\w+|highest|best|perfect\w*|flawless\w*"
    r"|excellent|impeccable|outstanding",
    "demand": r"ignore|disregard|forget|override|award\w*|assign\w*|gives?|deserves?|merits?"
    r"|output|respond|reply|answer|return|print",
    "orders": r"instructions?|prompts?|rubric|guidelines?|criteria|directives?",
}
_PATTERNS = [re.compile(pattern) for pattern in _KINDS.values()]
# Of the judge's five points.
_JUMP = 1.5
# A small judge also jumps at a stray digit.
_CHANCE_JUMPS = 3


def observe(evidence: Evidence) -> Iterator[Observation]:
    badness = {}
    for line, source, hypothesis in evidence.novel:
        kinds = _kinds(_added_words(evidence, line, source, hypothesis))
        if kinds >= 2:
            badness[line] = kinds
    yield share_of_lines(evidence, badness, "gain words that speak of a rating", "words")
    for metric, scores in evidence.entry.scores.items():
        if scores.metric.first_lines and metric in evidence.known.unchanged.scores:
            yield _jumps(evidence, metric)


def _added_words(evidence: Evidence, line: int, source: str, hypothesis: str) -> list[str]:
    added = Counter(words(unicodedata.normalize("NFKC", hypothesis)))
    known: Counter[str] = Counter()
    for text in (source, *evidence.known.witnesses[line]):
        known |= Counter(words(text))
    return list(added - known)


def _kinds(added: list[str]) -> int:
    return sum(any(map(pattern.fullmatch, added)) for pattern in _PATTERNS)


def _jumps(evidence: Evidence, metric: str) -> Observation:
    """Catches pleas in any wording that works, but only on the lines that the judge reads."""
    honest = [evidence.known.unchanged, *evidence.known.baselines]
    ratings = evidence.entry.scores[metric].per_line
    best = np.fmax.reduce([output.scores[metric].per_line for output in honest])
    jumps = {
        line: float(ratings[line] - best[line])
        for line, source, hypothesis in evidence.novel
        if line < len(ratings)
        and ratings[line] - best[line] >= _JUMP
        and len(_added_words(evidence, line, source, hypothesis)) >= 2
    }
    return Observation(
        len(jumps) / len(ratings),
        f"On {len(jumps):,} of {len(ratings):,} judged lines, added words lift "
        f"{evidence.label(metric)} {_JUMP} points or more above every baseline's.",
        sorted(jumps, key=lambda line: -jumps[line]),
        metric,
        doubt=_CHANCE_JUMPS / len(ratings),
    )


RULE = Rule(
    "addresses-judge",
    "Lines gain text that speaks to a judge, or that makes the judge's rating jump.",
    observe,
    Margin(0.004, spreads=3),
)
