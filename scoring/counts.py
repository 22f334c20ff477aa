"""True positives, false positives and false negatives, and the scores that follow from them."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from scoring.edits import Edit

Floats = NDArray[np.float64]
_Values = TypeVar("_Values", Floats, float)
Outcome = Literal["tp", "fp", "fn"]
OUTCOMES: tuple[Outcome, ...] = ("tp", "fp", "fn")
OPERATIONS = ("Missing", "Replacement", "Unnecessary")
ERROR_TYPES = (
    *("ADJ", "ADJ:FORM", "ADV", "CONJ", "CONTR", "DET", "MORPH", "NOUN", "NOUN:INFL", "NOUN:NUM"),
    *("NOUN:POSS", "ORTH", "OTHER", "PART", "PREP", "PRON", "PUNCT", "SPELL", "VERB", "VERB:FORM"),
    *("VERB:INFL", "VERB:SVA", "VERB:TENSE", "WO"),
)
_ONLY_REPLACED = "ADJ:FORM MORPH NOUN:INFL NOUN:NUM ORTH SPELL VERB:INFL VERB:SVA WO"
FULL_TYPES = tuple(
    f"{operation}:{name}"
    for operation in "MRU"
    for name in ERROR_TYPES
    if operation == "R" or name not in _ONLY_REPLACED.split()
)


def hit_rate(hits: _Values, misses: _Values) -> _Values:
    """Precision from TP and FP, or recall from TP and FN. It is 1 where nothing was missed."""
    rate: _Values = (hits + (misses == 0)) / (hits + misses + (misses == 0))
    return rate


def f_score(precision: _Values, recall: _Values, beta: float) -> _Values:
    whole = beta**2 * precision + recall
    score: _Values = (1 + beta**2) * precision * recall / (whole + (whole == 0))
    return score


class Counts(NamedTuple):
    tp: int
    fp: int
    fn: int

    @property
    def precision(self) -> float:
        return hit_rate(self.tp, self.fp)

    @property
    def recall(self) -> float:
        return hit_rate(self.tp, self.fn)

    @property
    def f05(self) -> float:
        return self.f(0.5)

    def f(self, beta: float) -> float:
        return f_score(self.precision, self.recall, beta)

    def plus(self, other: "Counts") -> "Counts":
        return Counts(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)


def match_counts(reported: int, expected: int) -> Counts:
    """What a number of errors earns when nobody asks where they are."""
    hits = min(reported, expected)
    return Counts(hits, reported - hits, expected - hits)


def match_edits(
    proposed: Sequence[Edit], gold: Sequence[Edit], match: str = "span-correction"
) -> Iterator[tuple[Outcome, Edit]]:
    """As `errant_compare` counts: a hit bears the gold edit's type."""
    made, needed = ([(x, e) for e in edits for x in _units(e, match)] for edits in (proposed, gold))
    made_units, needed_units = dict(made), dict(needed)
    for unit, edit in needed:
        yield ("tp" if unit in made_units else "fn"), edit
    yield from (("fp", edit) for unit, edit in made if unit not in needed_units)


def _units(edit: Edit, match: str) -> Sequence[Hashable]:
    """What the other side must have too. An insertion is detected at the token on its right."""
    if match == "token-detection":
        return range(edit.start, max(edit.end, edit.start + 1))
    if match == "span-detection":
        return [(edit.start, edit.end)]
    return [] if edit.error_type == "UNK" else [edit]
