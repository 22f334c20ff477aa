"""Scored outputs, with all that a paper says of them. Each part is worked out when it is read."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from scoring.corpora.m2 import format_m2
from scoring.counts import ERROR_TYPES, FULL_TYPES, OPERATIONS
from scoring.errors import InputError
from scoring.metrics.errant import LineEdits
from scoring.ranking.bootstrap import holm
from scoring.ranking.explanation import SPLIT
from scoring.report import layouts, lines
from scoring.report.results import Result, Run
from scoring.report.tables import as_html, as_text
from scoring.test_sets import TestSet

if TYPE_CHECKING:
    from pandas import DataFrame

Record = dict[str, Any]
TYPE_LEVELS = {"operation": OPERATIONS, "type": ERROR_TYPES, "both": FULL_TYPES}
"""`errant_compare`'s -cat 1, 2 and 3."""


@dataclass(frozen=True, repr=False)
class Report:
    """Frames hold F scores from 0 to 1, and a system's figures are means over its runs."""

    test_set: TestSet
    runs: Mapping[str, Sequence[Run]]
    """By system. Each is tested against the first."""
    find_edits: Callable[[Sequence[str]], list[LineEdits]]

    @cached_property
    def results(self) -> dict[str, list[Result]]:
        """By metric id, a result for each system."""
        names, by_metric = list(self.runs), {}
        for metric in self.runs[names[0]][0].scores:
            first, *others = ([run.marked[metric] for run in self.runs[name]] for name in names)
            base = Result(names[0], first)
            by_metric[metric] = [base, *map(Result, names[1:], others, [base] * len(others))]
        return by_metric

    def holm(self, metric: str) -> list[float]:
        """Each system's p-value, corrected for the number of systems that were tested."""
        return holm([result.p_value for result in self.results[metric]])

    def type_results(self, level: str = "type") -> list[tuple[str, Result]]:
        """Each system's results on each error type that occurs, by the first ERRANT metric."""
        if level not in TYPE_LEVELS:
            raise InputError(f"The levels of error types are {', '.join(TYPE_LEVELS)}.")
        typed = next((x for x in self.results.values() if x[0].metric.has_error_types), [])
        found = {name for x in typed for run in x.runs for name in run.by_type(TYPE_LEVELS[level])}
        return [(name, result.of_type(name)) for result in typed for name in sorted(found)]

    @cached_property
    def signatures(self) -> dict[str, str]:
        """By metric id. One says that lines were re-tokenised if any run's were."""
        return {id_: max((x.signature for x in of), key=len) for id_, of in self.results.items()}

    @cached_property
    def notes(self) -> dict[str, list[str]]:
        """By system, what was changed in its lines, and any caveat about the test set."""
        return {x: [*self.notes_on(x), *self.test_set.notes, *self.caveats] for x in self.runs}

    def notes_on(self, name: str) -> list[str]:
        runs = self.runs[name]
        return [
            f"Run {number}: {note}" if len(runs) > 1 else note
            for number, run in enumerate(runs, start=1)
            for note in run.output.notes
        ]

    @property
    def caveats(self) -> list[str]:
        """Where a metric has seen this test set."""
        known = self.test_set.benchmark.caveats if self.test_set.benchmark else {}
        labels = [results[0].metric.label for results in self.results.values()]
        return [known[label] for label in labels if label in known]

    @property
    def scores(self) -> "DataFrame":
        """A row for each system, and a column for each metric id."""
        return self._wide(lambda result: result.score)

    @property
    def spread(self) -> "DataFrame":
        """The sample standard deviation over the runs. NaN for one run."""
        return self._wide(lambda result: result.spread)

    @property
    def details(self) -> "DataFrame":
        return self._long(lambda x: [x.details] if x.details else [], *layouts.DETAILS)

    @property
    def split(self) -> "DataFrame":
        """What corrections earned and harmful edits lost, and what rewording would have added."""
        return self._long(lambda x: [x.split] if x.split else [], *SPLIT)

    @property
    def intervals(self) -> "DataFrame":
        return self._long(lambda x: [{"low": x.interval[0], "high": x.interval[1]}], "low", "high")

    @property
    def differences(self) -> "DataFrame":
        """Each system minus the first."""
        records = (
            {"name": result.name, "metric": metric, **asdict(result.difference), "p_holm": p}
            for metric, results in self.results.items()
            for result, p in zip(results, self.holm(metric), strict=True)
            if result.difference
        )
        return _frame(records, "name", "metric", "delta", "low", "high", "p_value", "p_holm")

    @property
    def subsets(self) -> "DataFrame":
        spans = self.test_set.subsets.items()
        return self._long(
            lambda x: [{"subset": name, "score": x.on_subset(span)} for name, span in spans],
            "subset",
            "score",
        )

    @property
    def error_types(self) -> "DataFrame":
        return self.by_type()

    def by_type(self, level: str = "type") -> "DataFrame":
        """ERRANT's table by `operation`, by `type` or by `both`."""
        records = [
            {"name": result.name, "error_type": name} | result.type_record()
            for name, result in self.type_results(level)
        ]
        return _frame(records) if records else _frame([], "name", "error_type", *layouts.DETAILS)

    @property
    def over_correction(self) -> "DataFrame":
        """A row for each system on `all` the lines, and on each subset."""
        return _frame(lines.over_correction(self))

    @property
    def lines(self) -> "DataFrame":
        return _frame(lines.line_records(self))

    @property
    def edits(self) -> "DataFrame":
        return _frame(lines.edit_records(self), *lines.EDIT_KEYS)

    def to_m2(self, name: str | None = None, run: int = 1) -> str:
        """A system's edits as `errant_parallel` writes them. By default the first system's."""
        name = name or next(iter(self.runs))
        if name not in self.runs:
            raise InputError(f"There is no system {name!r}. There are: {', '.join(self.runs)}.")
        if not 1 <= run <= len(runs := self.runs[name]):
            raise InputError(f"There is no run {run}: {name} has {len(runs)}, counted from 1.")
        edits = self.find_edits(runs[run - 1].output.lines)
        return format_m2(self.test_set.source, [x.proposed for x in edits])

    def to_latex(self, metrics: Sequence[str] | None = None) -> str:
        """A table for one column of a paper, and a second for the subsets if there are any."""
        if not set(metrics or ()) <= self.results.keys():
            raise InputError(f"Name the metrics in a list, from: {', '.join(self.results)}.")
        return layouts.as_latex(self, metrics or list(self.results))

    def __repr__(self) -> str:
        return as_text([layouts.scores_table(self)], layouts.footnotes(self))

    def _repr_html_(self) -> str:
        return as_html([layouts.scores_table(self)], layouts.footnotes(self))

    def _wide(self, figure: Callable[[Result], float]) -> "DataFrame":
        from pandas import DataFrame, Index

        columns = {metric: list(map(figure, results)) for metric, results in self.results.items()}
        return DataFrame(columns, Index(self.runs, name="name"))

    def _long(self, rows_of: Callable[[Result], Sequence[Record]], *keys: str) -> "DataFrame":
        records = (
            {"name": result.name, "metric": metric, **row}
            for metric, results in self.results.items()
            for result in results
            for row in rows_of(result)
        )
        return _frame(records, "name", "metric", *keys)


def _frame(records: Iterable[Record], *keys: str) -> "DataFrame":
    """`keys` gives the columns even where there are no records."""
    from pandas import DataFrame  # Late, as the commands never need it.

    return DataFrame(list(records), columns=keys or None)
