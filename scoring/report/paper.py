"""A paper's main table: a row for each system, and columns for each test set."""

from collections.abc import Iterable
from typing import NamedTuple

from scoring.errors import InputError
from scoring.latex import booktabs, latex_figure, latex_text
from scoring.report import layouts
from scoring.report.report import Report
from scoring.report.tables import Table, as_html, as_text

_LEVEL = 0.05
_MOST_COLUMNS_IN_HALF_A_PAGE = 4


class _Cell(NamedTuple):
    text: str = "–"
    is_best: bool = False
    differs: bool = False


class _Column(NamedTuple):
    test_set: str
    heading: str
    cells: dict[str, _Cell]
    """By system."""
    is_rate: bool = False


class PaperTable:
    """Reports side by side. It shows in a terminal and in a notebook, and writes LaTeX."""

    def __init__(self, reports: Iterable[Report]) -> None:
        self.reports = list(reports) if isinstance(reports, Iterable) else [reports]
        if not (self.reports and all(isinstance(x, Report) for x in self.reports)):
            raise InputError("A paper's table takes a list of what `evaluate` returns.")
        self._names = list(dict.fromkeys(name for x in self.reports for name in x.runs))
        self._columns = [
            column for x in self.reports for id_ in x.results for column in _columns(x, id_)
        ]

    def to_latex(self) -> str:
        def cell(found: _Cell) -> str:
            text = latex_figure(found.text)
            text = rf"\textbf{{{text}}}" if found.is_best else text
            return text + r"\rlap{$^\dagger$}" * found.differs

        columns, titles = self._columns, [x.test_set.title for x in self.reports]
        caption = [f"Results on {'; '.join(titles)}. The best score is in bold."]
        caption += [*self._remarks(), "Signatures:"]
        return booktabs(
            "l" + "r" * len(columns),
            ["System", *(latex_text(column.heading) for column in columns)],
            [("", [[latex_text(x), *map(cell, self._row(x))] for x in self._names])],
            latex_text(" ".join(caption)),
            self._signatures(),
            above=["", *(latex_text(column.test_set) for column in columns)],
            wide=len(columns) > _MOST_COLUMNS_IN_HALF_A_PAGE,
        )

    def __repr__(self) -> str:
        return as_text(*self._for_a_screen())

    def _repr_html_(self) -> str:
        return as_html(*self._for_a_screen())

    def _for_a_screen(self) -> tuple[list[Table], list[str]]:
        rows = [
            [name, *(x.text + "*" * x.is_best + "†" * x.differs for x in self._row(name))]
            for name in self._names
        ]
        # The test set's name stands over the score alone, as it is wider than P and R.
        headings = ["System"]
        headings += [
            x.heading if x.is_rate else f"{x.test_set}\n{x.heading}" for x in self._columns
        ]
        remarks = ["* The best score.", *self._remarks(), *self._signatures()]
        return [Table("", headings, rows, 1)], remarks

    def _row(self, name: str) -> list[_Cell]:
        return [column.cells.get(name, _Cell()) for column in self._columns]

    def _remarks(self) -> list[str]:
        firsts = {x.test_set.title: next(iter(x.runs)) for x in self.reports}
        against = self._names[0] + "".join(
            f" (on {title}, from {x})" for title, x in firsts.items() if x != self._names[0]
        )
        return [
            f"† Differs from {against} at p < {_LEVEL}, after Holm's correction for the "
            "number of systems in the column.",
            layouts.method(*self.reports),
            layouts.tokenising(*self.reports),
            *dict.fromkeys(caveat for report in self.reports for caveat in report.caveats),
        ]

    def _signatures(self) -> list[str]:
        return list(dict.fromkeys(x for report in self.reports for x in report.signatures.values()))


def _columns(report: Report, metric: str) -> list[_Column]:
    results, title = report.results[metric], report.test_set.title
    written = {result.name: layouts.figures(result) for result in results}
    best = max(result.score for result in results)
    scores = {
        x.name: _Cell(written[x.name]["Score"], x.score == best and len(results) > 1, p < _LEVEL)
        for x, p in zip(results, report.holm(metric), strict=True)
    }
    # Papers give precision and recall beside an F0.5 of edits, and not beside GREEN.
    rates = "PR" if results[0].metric.aggregation.beta and metric != "green" else ""
    columns = [
        _Column(title, rate, {name: _Cell(row[rate]) for name, row in written.items()}, True)
        for rate in rates
    ]
    return [*columns, _Column(title, results[0].metric.label, scores)]
