"""True positives, false positives and false negatives, and the scores that follow from them."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.edits import Edit

Floats = NDArray[np.float64]
Outcome = Literal["tp", "fp", "fn"]
OUTCOMES: tuple[Outcome, ...] = ("tp", "fp", "fn")
OPERATIONS = ("Missing", "Replacement", "Unnecessary")
ERROR_TYPES = (
    *("ADJ", "ADJ:FORM", "ADV", "CONJ", "CONTR", "DET", "MORPH", "NOUN", "NOUN:INFL", "NOUN:NUM"),
    *("NOUN:POSS", "ORTH", "OTHER", "PART", "PREP", "PRON", "PUNCT", "SPELL", "VERB", "VERB:FORM"),
    *("VERB:INFL", "VERB:SVA", "VERB:TENSE", "WO"),
)


def hit_rate(hits: Floats | float, misses: Floats | float) -> Floats:
    """Precision from TP and FP, or recall from TP and FN. It is 1 where nothing was missed."""
    return np.asarray((hits + (misses == 0)) / (hits + misses + (misses == 0)))


def f_score(precision: Floats | float, recall: Floats | float, beta: float) -> Floats:
    whole = beta**2 * precision + recall
    return np.asarray((1 + beta**2) * precision * recall / (whole + (whole == 0)))


class Counts(NamedTuple):
    tp: int
    fp: int
    fn: int

    @property
    def precision(self) -> float:
        return float(hit_rate(self.tp, self.fp))

    @property
    def recall(self) -> float:
        return float(hit_rate(self.tp, self.fn))

    @property
    def f05(self) -> float:
        return self.f(0.5)

    @property
    def f1(self) -> float:
        return self.f(1)

    def f(self, beta: float) -> float:
        return float(f_score(self.precision, self.recall, beta))

    def plus(self, other: "Counts") -> "Counts":
        return Counts(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)


def match_counts(reported: int, expected: int) -> Counts:
    """What a number of errors earns when nobody asks where they are."""
    hits = min(reported, expected)
    return Counts(hits, reported - hits, expected - hits)


def match_edits(proposed: Sequence[Edit], gold: Sequence[Edit]) -> Iterator[tuple[Outcome, Edit]]:
    """Span-based correction as in `errant_compare`: a hit bears the gold edit's type."""
    proposed = [edit for edit in proposed if edit.error_type != "UNK"]
    gold = [edit for edit in gold if edit.error_type != "UNK"]
    for edit in gold:
        yield ("tp" if edit in proposed else "fn"), edit
    for edit in proposed:
        if edit not in gold:
            yield "fp", edit
