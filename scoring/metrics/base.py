"""What every metric is: per-line numbers, and a way to add them up."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.cache import Numbers, content_key
from scoring.edits import Edit

Floats = NDArray[np.float64]


class Line(NamedTuple):
    source: str
    hypothesis: str
    gold: tuple[Edit, ...] = ()


class Aggregation(StrEnum):
    """How per-line numbers add up. The F scores read three fields: TP, FP and FN."""

    MEAN = "mean"
    SUM = "sum"
    F05 = "f0.5"
    F1 = "f1"

    @property
    def width(self) -> int:
        """How many leading fields it reads."""
        return 3 if self in (Aggregation.F05, Aggregation.F1) else 1

    def add_up(self, numbers: Numbers, weights: Floats | None = None) -> Floats:
        """The score of `numbers` (lines, ..., fields); with `weights` (draws, lines), one a draw.

        NaN marks a missing value, which counts for nothing.
        """
        read = numbers[..., : self.width].astype(np.float64)
        weights = np.ones(len(read)) if weights is None else weights
        totals = np.tensordot(weights, np.nan_to_num(read), axes=1)
        with np.errstate(invalid="ignore", divide="ignore"):
            if self is Aggregation.SUM:
                return np.asarray(totals[..., 0])
            if self is Aggregation.MEAN:
                present = np.tensordot(weights, 1.0 - np.isnan(read[..., 0]), axes=1)
                return np.asarray(totals[..., 0] / present)
            beta2 = 0.25 if self is Aggregation.F05 else 1.0
            hits = (1 + beta2) * totals[..., 0]
            whole = hits + totals[..., 1] + beta2 * totals[..., 2]
            return np.where(whole > 0, hits / whole, 1.0)


@dataclass(frozen=True)
class MetricInfo:
    """All that ranking, screening and display need to know of a metric. Plain data."""

    id: str
    label: str
    description: str
    signature: str
    """Names all that can move a score. Scores with different signatures are not comparable."""
    fields: tuple[str, ...]
    """The per-line numbers. For a mean or a sum, the first is the line's score."""
    aggregation: Aggregation = Aggregation.MEAN
    votes: bool = False
    ranked: bool = True
    """False for a diagnostic, on which a higher score is no merit."""
    decimals: int = 3
    needs_gold: bool = False
    first_lines: int | None = None
    """Only so many leading lines are scored."""
    is_judge: bool = False
    """A language model gives the score, and could be talked into it."""
    margin_field: str | None = None
    """The field that tells a narrow win over the source from a clear one, if the score doesn't."""


@dataclass(frozen=True)
class LineScores:
    """One output under one metric: a row of `metric.fields` for each scored line."""

    metric: MetricInfo
    numbers: Numbers

    @property
    def score(self) -> float:
        return float(self.metric.aggregation.add_up(self.numbers))

    @property
    def per_line(self) -> Numbers:
        return self.numbers[:, 0]

    def field(self, name: str) -> Numbers:
        return self.numbers[:, self.metric.fields.index(name)]


class Metric(ABC):
    """Making one is cheap: its models load when the first uncached line is scored."""

    info: MetricInfo

    @abstractmethod
    def score_lines(self, lines: Sequence[Line]) -> Numbers:
        """A row of `info.fields` for each line. A row never depends on the other lines."""

    def begin(self, new_lines: int, outputs: int) -> None:  # noqa: B027 (optional by design)
        """Hear, before any is scored, how many uncached lines these outputs bring. May refuse."""

    def warm(self, sources: Sequence[str]) -> None:  # noqa: B027 (optional by design)
        """Do now whatever work on these sources any hypothesis would need."""

    def cache_key(self, line: Line) -> bytes:
        gold = line.gold if self.info.needs_gold else ()
        edits = (f"{e.start} {e.end} {e.error_type} {e.correction}" for e in gold)
        return content_key(line.source, line.hypothesis, *edits)


def signature(name: str, **parts: object) -> str:
    return "|".join([name, *(f"{key}:{value}" for key, value in parts.items())])
