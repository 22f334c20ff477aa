"""Scored outputs as tables: for the terminal, for a spreadsheet and for a paper."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import typer

from leaderboard.cli.output import print_table
from leaderboard.operations.comparison import Tested
from leaderboard.operations.offline import TestSet
from leaderboard.screening import Output
from scoring.counts import OUTCOMES
from scoring.latex import booktabs, latex_text
from scoring.metrics.base import LineScores
from scoring.ranking.bootstrap import DRAWS, Difference
from scoring.spreadsheet import csv_text

_TYPES_SHOWN = 5
_TEST_COLUMNS = {"delta": "delta", "delta_low": "low", "delta_high": "high", "p_value": "p_value"}

_Cells = dict[str, str]


@dataclass(frozen=True)
class _Result:
    """One output under one metric. Its methods give cells by heading, as people read them."""

    name: str
    lines: LineScores
    interval: tuple[float, float]
    difference: Difference | None
    subsets: Mapping[str, float]

    def labels(self) -> _Cells:
        return {"Metric": self.lines.metric.label, "Name": self.name}

    def score(self) -> _Cells:
        parts = self.lines.details
        return {
            "P": self._show(parts.get("precision", math.nan)),
            "R": self._show(parts.get("recall", math.nan)),
            "Score": self._show(self.lines.score),
            "95% interval": self._range(*self.interval),
        }

    def counts(self) -> _Cells:
        parts = self.lines.details
        return {x.upper(): str(parts.get(x, "")) for x in OUTCOMES}

    def test(self) -> _Cells:
        found = self.difference or Difference(math.nan, math.nan, math.nan, math.nan)
        return {
            "Difference": self._show(found.delta, signed=True),
            "95% interval": self._range(found.low, found.high, signed=True),
            "p": _p_value(found.p_value),
        }

    def by_subset(self) -> _Cells:
        return {name: self._show(score) for name, score in self.subsets.items()}

    def _show(self, value: float, *, signed: bool = False) -> str:
        return "" if math.isnan(value) else self.lines.metric.format(value, signed=signed)

    def _range(self, *ends: float, signed: bool = False) -> str:
        low, high = (self._show(end, signed=signed) for end in ends)
        return low and f"[{low}, {high}]"


def print_scores(outputs: Sequence[Output], tested: Sequence[Tested], test_set: TestSet) -> None:
    results = _results(outputs, tested, test_set)
    _print(f"Scores on {test_set.title}", [(x.labels(), x.score() | x.counts()) for x in results])
    _print(
        f"Differences from {outputs[0].name}",
        [(x.labels(), x.test()) for x in results if x.difference],
    )
    _print("Subsets", [(x.labels(), x.by_subset()) for x in results if x.subsets])
    _print(
        f"The error types on which ERRANT's counts differ most from {outputs[0].name}",
        [
            (
                {"Name": output.name, "Type": found.error_type},
                {
                    "TP change": f"{found.tp_delta:+}",
                    "FP change": f"{found.fp_delta:+}",
                    "F0.5": output.scores["errant"].metric.format(found.f05),
                    "First's F0.5": output.scores["errant"].metric.format(found.first_f05),
                    "p": _p_value(found.p_value),
                },
            )
            for output, tests in zip(outputs, tested, strict=True)
            for found in tests.error_types[:_TYPES_SHOWN]
        ],
    )
    for lines in outputs[0].scores.values():
        typer.echo(lines.metric.signature)


def as_csv(outputs: Sequence[Output], tested: Sequence[Tested], test_set: TestSet) -> str:
    """A row for each output under each metric, unrounded and on JSON's scale."""
    records = [
        {"name": x.name, "metric": x.lines.metric.id, "score": x.lines.score}
        | dict(zip(("low", "high"), x.interval, strict=True))
        | {part: x.lines.details.get(part) for part in ("precision", "recall", *OUTCOMES)}
        | {column: getattr(x.difference, name, None) for column, name in _TEST_COLUMNS.items()}
        | {f"subset_{name}": score for name, score in x.subsets.items()}
        | {"signature": x.lines.metric.signature}
        for x in _results(outputs, tested, test_set)
    ]
    return csv_text(list(records[0]), ([_unless_nan(x) for x in r.values()] for r in records))


def as_latex(
    outputs: Sequence[Output],
    tested: Sequence[Tested],
    test_set: TestSet,
    metrics: Sequence[str],
    retokenised: Sequence[str],
) -> str:
    """One table of scores and tests, and one of the subsets if there are any."""
    results = _results(outputs, tested, test_set)
    groups = [[x for x in results if x.lines.metric.id == metric] for metric in metrics]
    signatures = [group[0].lines.metric.signature for group in groups]
    title, first = latex_text(test_set.title), latex_text(outputs[0].name)
    which = "all" if len(retokenised) == len(outputs) else latex_text(", ".join(retokenised))
    caption = (
        rf"Results on {title}. Intervals, and two-sided $p$-values against {first}, are from a "
        rf"paired bootstrap over its {len(test_set.source):,} lines with {DRAWS:,} draws. "
        f"Outputs re-tokenised to match the source: {which or 'none'}. Signatures:"
    )
    tables = [_booktabs(groups, lambda x: x.score() | {"p": x.test()["p"]}, caption, signatures)]
    if test_set.subsets:
        caption = f"Results on the subsets of {title}. Signatures:"
        tables.append(_booktabs(groups, _Result.by_subset, caption, signatures))
    return "\n".join(tables)


def _results(
    outputs: Sequence[Output], tested: Sequence[Tested], test_set: TestSet
) -> list[_Result]:
    """Metric by metric, so that the figures to compare stand together."""
    return [
        _Result(
            output.name,
            lines := output.scores[metric],
            tests.intervals[metric],
            tests.differences.get(metric),
            {name: lines.score_on(span) for name, span in test_set.subsets.items()},
        )
        for metric in outputs[0].scores
        for output, tests in zip(outputs, tested, strict=True)
    ]


def _print(title: str, rows: Sequence[tuple[_Cells, _Cells]]) -> None:
    """A row is its labels and its figures."""
    if rows:
        headings = _filled([figures for _, figures in rows])
        cells = ([*labels.values(), *(figures[x] for x in headings)] for labels, figures in rows)
        print_table([*rows[0][0], *headings], cells, title=title, numbers_from=len(rows[0][0]))


def _booktabs(
    groups: Sequence[Sequence[_Result]],
    cells_of: Callable[[_Result], _Cells],
    caption: str,
    signatures: Sequence[str],
) -> str:
    headings = _filled([cells_of(result) for group in groups for result in group])
    return booktabs(
        # Narrow gaps, so that the table need hardly shrink to fit a column.
        "l" + r"@{\enspace}r" * len(headings) + "@{}",
        ["System", *("$p$" if x == "p" else latex_text(x) for x in headings)],
        [
            (
                latex_text(group[0].lines.metric.label),
                [[latex_text(x.name), *(_signs(cells_of(x)[h]) for h in headings)] for x in group],
            )
            for group in groups
        ],
        caption,
        signatures,
    )


def _filled(rows: Sequence[_Cells]) -> list[str]:
    """The headings under which any row has something."""
    return [heading for heading in rows[0] if any(row[heading] for row in rows)]


def _signs(cell: str) -> str:
    return cell.replace("-", "$-$")


def _p_value(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.3f}"


def _unless_nan(value: object) -> object:
    return None if isinstance(value, float) and math.isnan(value) else value
