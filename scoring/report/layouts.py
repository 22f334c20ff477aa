"""One test set's report as tables: for a screen, for a spreadsheet and for a paper."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from scoring.counts import OUTCOMES
from scoring.latex import booktabs, latex_figure, latex_text
from scoring.ranking.bootstrap import DRAWS, format_p
from scoring.ranking.explanation import SPLIT
from scoring.report.columns import RATES, column_of
from scoring.report.lines import over_correction
from scoring.report.results import Result
from scoring.report.tables import Table

if TYPE_CHECKING:
    from scoring.report.report import Report

DETAILS = (*RATES, *OUTCOMES)
_TYPES_SHOWN = 5

Cells = dict[str, str]
"""By heading."""


def figures(result: Result) -> Cells:
    """Precision and recall where the metric has them, and the score with its spread."""
    rates = {rate[0].upper(): _write(result, result.details.get(rate)) for rate in RATES}
    spread = _write(result, result.spread)
    return rates | {"Score": _write(result, result.score) + (spread and f" ± {spread}")}


def scores_table(report: "Report") -> Table:
    """With the counts of one system, or the tests of several, so that it fits a terminal."""
    is_alone = sum(map(len, report.runs.values())) == 1

    def cells(result: Result) -> Cells:
        more = _counts(result) if is_alone else {"p": format_p(result.p_value)}
        return _with_interval(result) | more

    return _by_metric(report, f"Scores on {report.test_set.title}", cells)


def all_tables(report: "Report", type_level: str | None) -> list[Table]:
    """With no `type_level`, only the error types on which the systems differ most."""
    return [
        scores_table(report),
        _by_metric(report, f"Differences from {next(iter(report.runs))}", _difference),
        _by_metric(report, "Where the guarded score comes from", _split),
        _by_metric(report, "Subsets", lambda result: _subsets(report, result)),
        Table.of("Over-correction", 2, map(_over_correction, over_correction(report))),
        _all_types(report, type_level) if type_level else _differing_types(report),
    ]


def footnotes(report: "Report") -> list[str]:
    notes = [f"{name}: {note}" for name in report.runs for note in report.notes_on(name)]
    return [
        method(report),
        *notes,
        *report.test_set.notes,
        *report.caveats,
        *report.signatures.values(),
    ]


def method(*reports: "Report") -> str:
    """How the intervals and tests were made, for the foot of a table."""
    counts = sorted({len(runs) for report in reports for runs in report.runs.values()} - {1})
    how_many = " or ".join(map(str, counts))
    means = f"A figure with ± is the mean and standard deviation of {how_many} runs. "
    is_tested = any(len(report.runs) > 1 for report in reports)
    return (
        means * bool(counts)
        + f"The lines{' and the runs' * bool(counts)} are resampled {DRAWS:,} times (a bootstrap)."
        + " Tests are paired and two-sided, against the first system." * is_tested
    )


def tokenising(*reports: "Report") -> str:
    """Names the systems whose figures bear the mark in their signature."""
    changed = dict.fromkeys(
        result.name
        for report in reports
        for metric, results in report.results.items()
        for result in results
        if result.signature != report.runs[result.name][0].scores[metric].metric.signature
    )
    return f"Outputs with lines re-tokenised to match the source: {', '.join(changed) or 'none'}."


def differing_types(report: "Report", name: str) -> list[tuple[str, Result]]:
    """Those with the most hits and false alarms gained or lost come first."""
    gaps = [
        (abs(result.change_in("tp")) + abs(result.change_in("fp")), error_type, result)
        for error_type, result in report.type_results()
        if result.name == name
    ]
    return [(type_, result) for gap, type_, result in sorted(gaps, key=lambda x: -x[0]) if gap]


def csv_records(report: "Report") -> Iterator[dict[str, Any]]:
    """One for each system under each metric, unrounded and on JSON's scale."""
    subsets = report.test_set.subsets.items()
    for metric, results in report.results.items():
        for x, p_holm in zip(results, report.holm(metric), strict=True):
            test = asdict(x.difference) if x.difference else {}
            yield (
                {"name": x.name, "metric": metric, "score": x.score}
                | dict(zip(("low", "high"), x.interval, strict=True))
                | {part: x.details.get(part) for part in DETAILS}
                | {"delta": test.get("delta")}
                | {f"delta_{end}": test.get(end) for end in ("low", "high")}
                | {"p_value": x.p_value}
                | {f"subset_{name}": x.on_subset(span) for name, span in subsets}
                | {"signature": x.signature, "test_set": report.test_set.name}
                | {"runs": len(x.runs), "spread": x.spread, "p_holm": p_holm}
            )


def as_latex(report: "Report", metrics: Sequence[str]) -> str:
    def table(caption: str, cells_of: Callable[[Result], Cells]) -> str:
        results = [result for metric in metrics for result in report.results[metric]]
        cells = Table.of("", 0, map(cells_of, results))
        groups: dict[str, list[list[str]]] = {}
        for result, row in zip(results, cells.rows, strict=True):
            group = groups.setdefault(latex_text(result.metric.label), [])
            group.append([latex_text(result.name), *map(latex_figure, row)])
        return booktabs(
            # Narrow gaps, so that the table need hardly shrink to fit a column.
            "l" + r"@{\enspace}r" * len(cells.headings) + "@{}",
            ["System", *("$p$" if x == "p" else latex_text(x) for x in cells.headings)],
            list(groups.items()),
            latex_text(" ".join([caption, *report.caveats, "Signatures:"])),
            [report.signatures[metric] for metric in metrics],
        )

    title, size = report.test_set.title, len(report.test_set.source)
    caption = f"Results on {title} ({size:,} lines). {method(report)} {tokenising(report)}"
    tables = [table(caption, lambda x: _with_interval(x) | {"p": format_p(x.p_value)})]
    if report.test_set.subsets:
        tables.append(table(f"Results on the subsets of {title}.", lambda x: _subsets(report, x)))
    return "\n".join(tables)


def _by_metric(report: "Report", title: str, cells_of: Callable[[Result], Cells]) -> Table:
    """Metric by metric, so that the figures to compare stand together."""
    rows = [(x, cells_of(x)) for results in report.results.values() for x in results]
    return Table.of(
        title, 2, ({"Metric": x.metric.label, "Name": x.name} | row for x, row in rows if row)
    )


def _all_types(report: "Report", level: str) -> Table:
    rows = (
        {"Name": x.name, "Type": error_type} | _counts(x) | figures(x)
        for error_type, x in report.type_results(level)
    )
    return Table.of("ERRANT by error type", 2, rows)


def _differing_types(report: "Report") -> Table:
    rows = (
        {"Name": name, "Type": error_type}
        | {f"{count.upper()} change": f"{x.change_in(count):+.4g}" for count in ("tp", "fp")}
        | {"Score": _write(x, x.score), "First's": _write(x, x.first.score if x.first else None)}
        | {"p": format_p(x.p_value)}
        for name in report.runs
        for error_type, x in differing_types(report, name)[:_TYPES_SHOWN]
    )
    first = next(iter(report.runs))
    return Table.of(f"The error types on which ERRANT's counts differ most from {first}", 2, rows)


def _with_interval(result: Result) -> Cells:
    return figures(result) | {"95% interval": _range(result, *result.interval)}


def _counts(result: Result) -> Cells:
    parts = result.details
    return {x.upper(): f"{parts[x]:.0f}" if x in parts else "" for x in OUTCOMES}


def _difference(result: Result) -> Cells:
    if not (found := result.difference):
        return {}
    return {
        "Difference": _write(result, found.delta, signed=True),
        "95% interval": _range(result, found.low, found.high, signed=True),
        "p": format_p(found.p_value),
    }


def _split(result: Result) -> Cells:
    return {SPLIT[part]: _write(result, value) for part, value in result.split.items()}


def _subsets(report: "Report", result: Result) -> Cells:
    spans = report.test_set.subsets.items()
    # The space keeps a subset called "Name" apart from that column.
    return {f"{name} ": _write(result, result.on_subset(span)) for name, span in spans}


def _over_correction(record: dict[str, Any]) -> Cells:
    cells = {"Name": record["name"], "Lines": record["subset"]}
    cells["Edits a line"] = f"{record['edits_per_line']:.2f}"
    if not math.isnan(share := record["changed_share"]):
        changed = f"{round(record['changed'], 1):,g} of {record['error_free']:,} ({share:.1%})"
        cells["Error-free lines changed"] = changed
    return cells


def _write(result: Result, value: float | None, *, signed: bool = False) -> str:
    return column_of(result.metric).write(value, signed=signed, missing="")


def _range(result: Result, *ends: float, signed: bool = False) -> str:
    low, high = (_write(result, end, signed=signed) for end in ends)
    return low and f"[{low}, {high}]"
