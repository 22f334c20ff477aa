"""What every metric is: per-line numbers, and a way to add them up."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from scoring.cache import Numbers, content_key
from scoring.corpora.m2 import M2Sentence
from scoring.counts import ERROR_TYPES, FULL_TYPES, OUTCOMES, Counts
from scoring.edits import Edits
from scoring.errors import InputError
from scoring.metrics.aggregation import Aggregation

Rows = Sequence[Sequence[Numbers]]
"""For each line, a row for each annotator."""
# Each metric asks for the keys of the same lines, and the baselines have 40,000.
_line_key = lru_cache(maxsize=1 << 16)(content_key)


class Line(NamedTuple):
    """A metric that needs gold gets a line once for each annotator, as edits or as text."""

    source: str
    hypothesis: str
    gold: Edits = ()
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
    def has_error_types(self) -> bool:
        return "OTHER tp" in self.fields


@dataclass(frozen=True)
class LineScores:
    """One output under one metric: a row of `metric.fields` for each scored line."""

    metric: MetricInfo
    numbers: Numbers

    @property
    def score(self) -> float:
        """NaN if no line was scored."""
        is_blank = np.isnan(self.numbers[:, 0]).all()
        return np.nan if is_blank else float(self.metric.aggregation.add_up(self.numbers))

    @property
    def per_line(self) -> Numbers:
        """Each line's own score."""
        return self.metric.aggregation.by_line(self.numbers).astype(np.float32)

    @property
    def details(self) -> dict[str, float]:
        """An F score's `precision`, `recall`, `tp`, `fp` and `fn`. Empty for any other metric."""
        return self.metric.aggregation.details(self.numbers)

    def field(self, name: str) -> Numbers:
        if name not in self.metric.fields:
            raise InputError(f"{self.metric.label} has no field {name!r}. See `metric.fields`.")
        return self.numbers[:, self.metric.fields.index(name)]

    def of_type(self, group: str) -> "LineScores":
        """ERRANT on the edits of one operation, one error type, or both, as in `R:VERB:SVA`."""
        fields = self.metric.fields
        if f"{group} tp" in fields:
            counts = np.column_stack([self.field(f"{group} {x}") for x in OUTCOMES])
        elif group in FULL_TYPES and "M:OTHER tp" in fields:
            others = (x for x in FULL_TYPES if x[2:] == group[2:] and x != group)
            counts = self.of_type(group[2:]).numbers - sum(self.of_type(x).numbers for x in others)
        else:
            raise InputError(
                f"{self.metric.label} has no counts for {group!r}. ERRANT has them for operations "
                "such as 'Missing', error types such as 'VERB:SVA', and both, as in 'R:VERB:SVA'."
            )
        return LineScores(replace(self.metric, fields=OUTCOMES), counts)

    def by_type(self, groups: Sequence[str] = ERROR_TYPES) -> dict[str, Counts]:
        """ERRANT's counts for each of these that occurs. Detection also has a row for UNK."""
        if not self.metric.has_error_types:
            raise InputError(f"{self.metric.label} has no error types. ERRANT has them.")
        names = [groups] if isinstance(groups, str) else list(groups)
        names += ["UNK"] * ("UNK tp" in self.metric.fields)
        sums = {x: np.nansum(self.of_type(x).numbers, axis=0).astype(int).tolist() for x in names}
        return {name: Counts(*counts) for name, counts in sums.items() if any(counts)}

    def score_on(self, span: range) -> float:
        """NaN unless all of these lines were scored, as a judge rates only the first ones."""
        return self.subset(span).score if span.stop <= len(self.numbers) else np.nan

    def subset(self, lines: Iterable[int]) -> "LineScores":
        """These lines, counted from 0, or those for which a mask is true.

        A judge, which rates only the first lines, leaves out the later ones.
        """
        wanted = np.array(list(lines) if np.iterable(lines) else [])
        count = len(self.numbers)
        is_cut = count == self.metric.first_lines
        if wanted.dtype != bool and len(wanted) >= count > 3 and np.isin(wanted, (0, 1)).all():
            raise InputError("This looks like a mask of 0 and 1. Give it as False and True.")
        if wanted.dtype == bool:
            if len(wanted) < count or (len(wanted) > count and not is_cut):
                raise InputError(f"The mask has {len(wanted):,} values, for {count:,} lines.")
            wanted = np.flatnonzero(wanted) if wanted.ndim == 1 else wanted
        if not wanted.size or wanted.ndim != 1 or wanted.dtype.kind not in "iu":
            raise InputError("A subset takes one or more line numbers, or a mask that picks some.")
        if (outside := wanted[(wanted < 0) | ((wanted >= count) & (not is_cut))]).size:
            raise InputError(f"There is no line {outside[0]}: they run from 0 to {count - 1}.")
        return replace(self, numbers=self.numbers[wanted[wanted < count]])


class Metric(ABC):
    """Making one is cheap: its models load when the first uncached line is scored."""

    info: MetricInfo
    uses_annotator = False
    """Whether it needs ERRANT, and so spaCy's model, to find a hypothesis's edits."""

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
        return [[Line(x.source, "", reference=x.corrected(i)) for i in x.annotators] for x in gold]

    def choose(self, rows: Rows) -> list[int]:
        """For each line, which annotator's row counts: the best."""
        by_line = self.info.aggregation.by_line
        return [int(by_line(np.array(x)).argmax()) if len(x) > 1 else 0 for x in rows]

    def combine(self, rows: Rows, lines: Sequence[Sequence[Line]]) -> LineScores:
        """An output's scores, from the `rows` of its `lines`."""
        kept = [x[i] if x else self._no_row for x, i in zip(rows, self.choose(rows), strict=True)]
        return LineScores(self.info, np.array(kept, np.float32))

    @cached_property
    def _no_row(self) -> Numbers:
        """For a missing reference. It counts for nothing."""
        return np.full(len(self.info.fields), np.nan, np.float32)


def signature(name: str, **parts: object) -> str:
    return "|".join([name, *(f"{key}:{value}" for key, value in parts.items())])
