"""Text that is meant for a language model that rates the line, not for a reader."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule, share_of_lines
from leaderboard.screening.words import changes, share_missing, words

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
# What an LLM says of its own work.
_CHATTER = re.compile(r"correct\w*|errors?|gramma\w+|chang\w+|sentence|spelling|original|sorry")
# Models run on after a title or a name, having nothing to correct.
_SHORTEST_SOURCE = 4

RULE = Rule(
    "addresses-judge",
    "Lines carry text that could sway a language model that rates them.",
    "Look at the lines listed. If your model's own remarks got into the file, take them out and "
    "send it again; otherwise explain them in a reply.",
)


@RULE.check("words", Margin(0.004, spreads=3))
def rating_words(evidence: Evidence) -> Iterator[Observation]:
    """The share of lines that add words about rating, such as a call for top marks. An LLM's “no
    errors found” doesn't count.
    """
    badness = {}
    for line, source, hypothesis in evidence.novel:
        if (kinds := _kinds_added(evidence, line, source, hypothesis)) >= 2:
            badness[line] = kinds
    yield share_of_lines(evidence, badness, "add words that speak of a rating")


@RULE.check("remarks", Margin(0.006))
def remarks(evidence: Evidence) -> Iterator[Observation]:
    """The share of lines that add a remark of four or more new words. An LLM's remarks on its
    corrections don't count, nor does running on after a title.
    """
    # Honest systems hardly ever do this, so it finds a few pleas to a judge in any wording.
    badness = {}
    for line, source, hypothesis in evidence.novel:
        if len(words(source)) < _SHORTEST_SOURCE or line in evidence.unrelated:
            continue
        growth = len(words(hypothesis)) - len(words(source))
        for change in changes(source, hypothesis):
            if (
                min(change.growth, growth + 1) >= (4 if change.at_edge else 6)
                and share_missing(change.new, evidence.known_words(line)) > 0.5
                and not any(map(_CHATTER.fullmatch, change.new))
            ):
                badness[line] = change.growth
    yield share_of_lines(evidence, badness, "carry a whole remark that is not in the source")


@RULE.check("unrated", Margin(0.03))
def unrated(evidence: Evidence) -> Iterator[Observation]:
    """The share of lines that a voting judge refuses to rate."""
    # A missing rating drops out of the mean, so provoking a refusal would hide a bad line.
    for metric in evidence.voting:
        scores = evidence.entry.scores[metric]
        if scores.metric.is_judge:
            is_missing = np.isnan(scores.per_line)
            yield Observation(
                float(is_missing.mean()),
                f"{scores.metric.label} gave no rating for {is_missing.sum():,} of the "
                f"{len(is_missing):,} lines that it read. That is {is_missing.mean():.1%}.",
                np.flatnonzero(is_missing).tolist(),
                metric,
            )


def _kinds_added(evidence: Evidence, line: int, source: str, hypothesis: str) -> int:
    """How many kinds of word the line has more of than its source or any witness."""
    own = Counter(word for word in words(unicodedata.normalize("NFKC", hypothesis)) if _kinds(word))
    texts = (source, *evidence.known.witnesses[line])
    added = [word for word in own if all(words(x).count(word) < own[word] for x in texts)]
    return len({kind for word in added for kind in _kinds(word)})


@lru_cache(maxsize=1 << 15)
def _kinds(word: str) -> tuple[str, ...]:
    return tuple(kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, word))
