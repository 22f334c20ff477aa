"""What is known of one system under one metric. All of it follows from the per-line numbers."""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import mean

import numpy as np

from scoring.metrics.base import MetricInfo
from scoring.ranking.bootstrap import Difference, Runs, interval, mean_score, paired_test
from scoring.ranking.explanation import split_of
from scoring.scorer import Scores, with_marked_signatures
from scoring.text.retokenising import Tokenised


@dataclass(frozen=True)
class Run:
    """One output, and its per-line numbers by metric id."""

    output: Tokenised
    scores: Scores

    @cached_property
    def marked(self) -> Scores:
        return with_marked_signatures(self.scores, self.output.notes)


@dataclass(frozen=True)
class Result:
    name: str
    runs: Runs
    first: "Result | None" = None
    """The system that it is tested against. None for that system itself."""

    @property
    def metric(self) -> MetricInfo:
        return self.runs[0].metric

    @property
    def signature(self) -> str:
        """It says that lines were re-tokenised if any run's were."""
        return max((run.metric.signature for run in self.runs), key=len)

    @cached_property
    def score(self) -> float:
        return mean_score(self.runs)

    @property
    def spread(self) -> float:
        """The sample standard deviation over the runs."""
        scores = [run.score for run in self.runs]
        return float(np.std(scores, ddof=1)) if len(scores) > 1 else math.nan

    @cached_property
    def details(self) -> dict[str, float]:
        """Precision, recall and counts, each the mean over the runs."""
        return _means([run.details for run in self.runs])

    @property
    def split(self) -> dict[str, float]:
        """Where a guarded score comes from. Empty for any other."""
        return _means([split_of(run) for run in self.runs])

    @cached_property
    def interval(self) -> tuple[float, float]:
        return interval(*self.runs)

    @cached_property
    def difference(self) -> Difference | None:
        return paired_test(self.runs, self.first.runs) if self.first else None

    @property
    def p_value(self) -> float:
        return self.difference.p_value if self.difference else math.nan

    def on_subset(self, span: range) -> float:
        return float(np.mean([run.score_on(span) for run in self.runs]))

    def of_type(self, error_type: str) -> "Result":
        runs = [run.of_type(error_type) for run in self.runs]
        return Result(self.name, runs, self.first.of_type(error_type) if self.first else None)

    def change_in(self, count: str) -> float:
        """How many more of `tp`, `fp` or `fn` it has than the first system."""
        return self.details[count] - self.first.details[count] if self.first else 0

    def type_record(self) -> dict[str, float]:
        """The figures of one error type. `f05` is the F score, even under another beta."""
        record = self.details | {"f05": self.score}
        if self.first:
            record["first_f05"] = self.first.score
            record |= {f"{count}_delta": self.change_in(count) for count in ("tp", "fp")}
            record["p_value"] = self.p_value
        return record


def _means(parts: list[dict[str, float]]) -> dict[str, float]:
    return {key: mean(x[key] for x in parts) for key in parts[0]}
