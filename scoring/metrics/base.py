"""What every metric is: per-line numbers, and a way to add them up."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from scoring.cache import Numbers, content_key
from scoring.corpora.m2 import M2Sentence
from scoring.counts import ERROR_TYPES, OUTCOMES, Counts
from scoring.counts import Floats as Floats
from scoring.edits import Edit
from scoring.metrics.aggregation import Aggregation as Aggregation

# Each metric asks for the keys of the same lines, and the baselines have 40,000.
_line_key = lru_cache(maxsize=1 << 16)(content_key)


class Line(NamedTuple):
    """A metric that needs gold gets a line once for each annotator, as edits or as text."""

    source: str
    hypothesis: str
    gold: tuple[Edit, ...] = ()
    reference: str | None = None


@dataclass(frozen=True)
class MetricInfo:
    """All that ranking, screening and display need to know of a metric. Plain data."""

    id: str
    label: str
    description: str
    signature: str
    """Names all that can move a score. Scores with different signatures are not comparable."""
    fields: tuple[str, ...] = ("score",)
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

    @property
    def scale(self) -> int:
        """What a score is multiplied by for people: papers give F scores and GLEU times 100."""
        return 1 if self.aggregation in (Aggregation.MEAN, Aggregation.SUM) else 100

    def format(self, value: float, *, signed: bool = False) -> str:
        """A score or a part of one, as people read it. A `signed` difference keeps its sign."""
        decimals = self.decimals if self.scale == 1 else max(self.decimals - 2, 0)
        while signed and abs(value) > 1e-7 and round(value * self.scale, decimals) == 0:
            decimals += 1
        return f"{value * self.scale:{'+' if signed else ''}z.{decimals}f}"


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
        """Each line's own score."""
        return self.metric.aggregation.by_line(self.numbers).astype(np.float32)

    @property
    def details(self) -> dict[str, float]:
        """An F score's `precision`, `recall`, `tp`, `fp` and `fn`. Empty for any other metric."""
        return self.metric.aggregation.details(self.numbers)

    def field(self, name: str) -> Numbers:
        return self.numbers[:, self.metric.fields.index(name)]

    def by_type(self, groups: Sequence[str] = ERROR_TYPES) -> dict[str, Counts]:
        """ERRANT's counts for each error type that occurs, or for each of the `OPERATIONS`."""
        counts = {
            group: Counts(*(int(self.field(f"{group} {outcome}").sum()) for outcome in OUTCOMES))
            for group in groups
            if f"{group} tp" in self.metric.fields
        }
        return {group: found for group, found in counts.items() if any(found)}

    def score_on(self, span: range) -> float:
        """NaN unless all of these lines were scored, as a judge rates only the first ones."""
        return self.subset(span).score if span.stop <= len(self.numbers) else np.nan

    def subset(self, lines: Sequence[int]) -> "LineScores":
        """These lines, counted from 0, but for those past the last that was scored."""
        wanted = np.asarray(lines, int)
        return replace(self, numbers=self.numbers[wanted[wanted < len(self.numbers)]])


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
        reference = () if line.reference is None else (line.reference,)
        return _line_key(line.source, line.hypothesis, *reference)

    def read_gold(self, gold: Sequence[M2Sentence]) -> list[list[Line]]:
        """For each sentence, a `Line` for each annotator, with the hypothesis yet to be put in."""
        annotators = sorted({id for sentence in gold for id in sentence.annotators})
        return [[Line(x.source, "", reference=x.corrected(id)) for id in annotators] for x in gold]

    def combine(self, rows: Sequence[Sequence[Numbers]]) -> LineScores:
        """From each line's rows, one for each annotator, keep the best."""
        best = [x[self.info.aggregation.by_line(x).argmax()] for x in map(np.array, rows)]
        return LineScores(self.info, np.array(best, np.float32))


def signature(name: str, **parts: object) -> str:
    return "|".join([name, *(f"{key}:{value}" for key, value in parts.items())])
