"""How per-line numbers add up to a score."""

import re
from enum import StrEnum
from typing import Self

import numpy as np

from scoring import ngrams
from scoring.cache import Numbers
from scoring.counts import OUTCOMES, Floats, f_score, hit_rate


class Aggregation(StrEnum):
    """A mean or a sum reads a line's first field. An F score reads three: TP, FP and FN."""

    MEAN = "mean"
    SUM = "sum"
    F05 = "f0.5"
    F1 = "f1"
    GREEN = "green"
    GLEU = "gleu"

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        """An F score with any other beta, such as "f2"."""
        if not (isinstance(value, str) and re.fullmatch(r"f\d+(\.\d+)?", value)):
            return None
        member = str.__new__(cls, value)
        member._name_ = member._value_ = value
        return member

    @property
    def width(self) -> int | None:
        """How many leading fields it reads. GLEU reads all, which are more with more references."""
        if self is Aggregation.GLEU:
            return None
        if self is Aggregation.GREEN:
            return len(ngrams.GREEN_FIELDS)
        return len(OUTCOMES) if self.beta else 1

    @property
    def beta(self) -> float:
        """How much more an F score values recall than precision; 0 if it is no F score."""
        return 2 if self is Aggregation.GREEN else float(self[1:]) if self[0] == "f" else 0

    def add_up(self, numbers: Numbers, weights: Floats | None = None) -> Floats:
        """The score of `numbers` (lines, ..., fields); with `weights` (draws, lines), one a draw.

        NaN marks a missing value, which counts for nothing.
        """
        read = self._read(numbers)
        weights = np.ones(len(read)) if weights is None else weights
        if self is Aggregation.GLEU:
            return ngrams.corpus_gleu(read, weights)
        totals = np.tensordot(weights, np.nan_to_num(read), axes=1)
        if self.beta:
            return np.asarray(f_score(*self._rates(totals), self.beta))
        if self is Aggregation.SUM:
            return np.asarray(totals[..., 0])
        present = np.tensordot(weights, 1.0 - np.isnan(read[..., 0]), axes=1)
        with np.errstate(invalid="ignore"):
            return np.asarray(totals[..., 0] / present)

    def by_line(self, numbers: Numbers) -> Floats:
        """The score of each row of `numbers`, taken alone."""
        read = self._read(numbers)
        if self is Aggregation.GLEU:
            return ngrams.line_gleu(read)
        return f_score(*self._rates(read), self.beta) if self.beta else read[:, 0]

    def details(self, numbers: Numbers) -> dict[str, float]:
        """An F score's precision, recall, TP, FP and FN. GREEN's counts are over all orders."""
        if not self.beta:
            return {}
        totals = np.nansum(self._read(numbers), axis=0)
        precision, recall = self._rates(totals)
        sums = totals.reshape(len(OUTCOMES), -1).sum(axis=1).tolist()
        counts = (int(x) if x.is_integer() else x for x in sums)  # PT-ERRANT's are weighted.
        rates = {"precision": float(precision), "recall": float(recall)}
        return rates | dict(zip(OUTCOMES, counts, strict=True))

    def _read(self, numbers: Numbers) -> Floats:
        return numbers[..., : self.width].astype(np.float64)

    def _rates(self, totals: Floats) -> tuple[Floats, Floats]:
        if self is Aggregation.GREEN:
            return ngrams.green_rates(totals)
        tp, fp, fn = np.moveaxis(totals, -1, 0)
        return hit_rate(tp, fp), hit_rate(tp, fn)
