"""Printing the library's reports in each of the formats of `score` and `compare`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer
from pydantic_core import to_json

from leaderboard.cli.output import print_json, print_tables, remark
from leaderboard.operations.offline import Files
from scoring.atomic import write_atomically
from scoring.corpora.benchmark import System
from scoring.errors import InputError
from scoring.ranking.credit import FLUENT, GUARDED
from scoring.report import layouts
from scoring.report.lines import line_records, over_correction
from scoring.report.paper import PaperTable
from scoring.report.report import Report
from scoring.spreadsheet import records_as_csv

if TYPE_CHECKING:
    from leaderboard.standings.records import Row


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    LATEX = "latex"
    CSV = "csv"
    M2 = "m2"


def print_reports(
    reports: Sequence[Report],
    form: Format,
    type_level: str | None,
    named: Sequence[str],
    files: Files,
    screened: Mapping[str, Sequence["Row"]],
    *,
    is_wide: bool = False,
) -> None:
    """`screened` has the runs' verdicts, if any. `is_wide` puts test sets side by side."""
    for report in reports:
        where = f" on {report.test_set.title}" * is_wide
        notes = [f"{name}{where}: {x}" for name in report.runs for x in report.notes_on(name)]
        for note in [*report.test_set.notes, *notes]:
            remark(note)
    report = reports[0]
    if form is Format.JSON:
        print_json([row for x in reports for row in _json_rows(x, type_level, files, screened)])
    elif form is Format.CSV:
        typer.echo(records_as_csv(y for x in reports for y in layouts.csv_records(x)), nl=False)
    elif form is Format.M2:
        if sum(len(runs) for x in reports for runs in x.runs.values()) > 1:
            raise InputError("--format m2 writes one output. Give it to `score` alone.")
        typer.echo(report.to_m2(), nl=False)
    elif is_wide:
        table = PaperTable(reports)
        typer.echo(table.to_latex() if form is Format.LATEX else table)
    elif form is Format.LATEX:
        typer.echo(report.to_latex(_for_a_column(report, named)), nl=False)
    else:
        notes = [layouts.method(report), *report.caveats, *report.signatures.values()]
        print_tables(layouts.all_tables(report, type_level), notes)


def check_per_line_file(
    path: Path | None, outputs: Iterable[Files], others: Iterable[Path | None]
) -> None:
    """Before the scoring, which may be long."""
    inputs = [*(x for files in outputs for runs in files.values() for x in runs), *others]
    if path and path.suffix.lower() not in (".csv", ".jsonl"):
        raise InputError(f"--per-line writes a .csv or a .jsonl file, and {path} is neither.")
    if path and path.resolve() in [given.resolve() for given in inputs if isinstance(given, Path)]:
        raise InputError(f"--per-line would overwrite {path}, which is an input.")


def write_per_line(path: Path | None, reports: Sequence[Report]) -> None:
    records = (
        record | {"test_set": report.test_set.name}
        for report in reports
        for record in line_records(report, with_edits=True)
    )
    if path and path.suffix.lower() == ".csv":
        rows = ({key: _cell(value) for key, value in record.items()} for record in records)
        write_atomically(path, records_as_csv(rows).encode())
    elif path:
        write_atomically(path, b"".join(to_json(record) + b"\n" for record in records))


def _cell(value: object) -> object:
    if not isinstance(value, list):
        return value
    edit = "{start}:{end} [{original} -> {correction}] {type}"
    return " | ".join(edit.format(**x) if isinstance(x, dict) else x for x in value)


def _for_a_column(report: Report, named: Sequence[str]) -> list[str]:
    """It has room for few metrics: those named, or the board's two and that of papers."""
    benchmark = report.test_set.benchmark
    wanted = named or ([GUARDED, FLUENT, benchmark.shown_metric] if benchmark else [])
    return [id_ for name in wanted for id_ in report.results if id_.partition(":")[0] == name]


def _json_rows(
    report: Report, type_level: str | None, files: Files, screened: Mapping[str, Sequence["Row"]]
) -> Iterator[dict[str, Any]]:
    from leaderboard.standings.trial import as_json

    changes = list(over_correction(report))
    for at, name in enumerate(report.runs):
        results = {metric: of_systems[at] for metric, of_systems in report.results.items()}
        types = layouts.differing_types(report, name)
        if type_level:
            types = [(type_, x) for type_, x in report.type_results(type_level) if x.name == name]
        [given, *_] = files.get(name, [None])
        kind = given.kind.replace("honest", "baseline") if isinstance(given, System) else None
        yield as_json(report, name, screened.get(name, ())) | {
            "kind": kind or "submission",
            "test_set": report.test_set.name,
            "notes": report.notes[name],
            "runs": len(report.runs[name]),
            "spread": {metric: x.spread for metric, x in results.items()},
            "intervals": {metric: x.interval for metric, x in results.items()},
            "differences": {metric: x.difference for metric, x in results.items() if x.first},
            "p_holm": {metric: report.holm(metric)[at] for metric in results if at},
            "error_types": [{"error_type": type_} | x.type_record() for type_, x in types],
            "over_correction": [record for record in changes if record["name"] == name],
        }
