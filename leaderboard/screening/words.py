"""Lines as words, without case or punctuation: the level at which content comes and goes."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz import fuzz, process

from scoring.edits import find_edits

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
# Most respellings and inflections are at least this alike, in percent; most other words are not.
_ALIKE = 65


@dataclass(frozen=True)
class Change:
    """A run of the source's words, and what stands in its place."""

    start: int
    old: tuple[str, ...]
    new: tuple[str, ...]
    at_edge: bool

    @property
    def growth(self) -> int:
        return len(self.new) - len(self.old)

    @property
    def end(self) -> int:
        return self.start + len(self.old)

    def is_within(self, other: "Change") -> bool:
        """Whether the other grows or shrinks the line as much, at the same place."""
        touches = self.start <= other.end and other.start <= self.end
        return touches and other.growth * self.growth >= self.growth**2


@lru_cache(maxsize=1 << 16)
def words(line: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(line.casefold()))


@lru_cache(maxsize=1 << 16)
def changes(source: str, hypothesis: str) -> tuple[Change, ...]:
    old = words(source)
    return tuple(
        Change(e.start, old[e.start : e.end], words(e.correction), not e.start or e.end == len(old))
        for e in find_edits(" ".join(old), " ".join(words(hypothesis)))
    )


def resembles(word: str, others: Collection[str]) -> bool:
    """Whether one of the others is this word, or another form or spelling of it."""
    if word in others:
        return True
    return process.extractOne(word, others, scorer=fuzz.ratio, score_cutoff=_ALIKE) is not None


def share_missing(own: Collection[str], others: Collection[str]) -> float:
    """By letters, so that content words count for more than "the" and "of"."""
    missing = sum(len(word) for word in own if not resembles(word, others))
    return missing / sum(map(len, own)) if own else 1.0


def is_surplus(phrase: Collection[str], line: str, other: str) -> bool:
    """Whether `line` has most of the phrase's words over and above `other`, so none just moved."""
    surplus = Counter(words(line)) - Counter(words(other))
    return 2 * (Counter(phrase) & surplus).total() > len(phrase)
