"""True positives, false positives and false negatives, and the scores that follow from them."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from scoring.edits import Edit

Outcome = Literal["tp", "fp", "fn"]
OUTCOMES: tuple[Outcome, ...] = ("tp", "fp", "fn")


class Counts(NamedTuple):
    """As in `errant_compare`, precision is 1 with no false positive, and recall with no miss."""

    tp: int
    fp: int
    fn: int

    @property
    def precision(self) -> float:
        return self.tp / (self.tp + self.fp) if self.fp else 1.0

    @property
    def recall(self) -> float:
        return self.tp / (self.tp + self.fn) if self.fn else 1.0

    @property
    def f05(self) -> float:
        return self._f_score(0.5)

    @property
    def f1(self) -> float:
        return self._f_score(1)

    def _f_score(self, beta: float) -> float:
        hits = (1 + beta**2) * self.tp
        return hits / (hits + self.fp + beta**2 * self.fn) if any(self) else 1.0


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
