"""The row that an output would get on a new board, for commands that enter nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import mean
from typing import Any

from leaderboard.intake import digest
from leaderboard.screening.evidence import KnownOutputs, Output
from leaderboard.screening.findings import Screener, screen
from leaderboard.screening.rule import Finding, verdict
from leaderboard.standings.figures import figures_of, lineage_of
from leaderboard.standings.placings import PLACING_FIELDS, place
from leaderboard.standings.pool import measure
from leaderboard.standings.records import Ensembles, Figures, Row, Snapshot
from leaderboard.store.tables import now
from scoring.ranking.credit import CREDITS, GUARDED
from scoring.ranking.ensembles import ENSEMBLES
from scoring.report.report import Report
from scoring.report.results import Run

_ONLY_OF_ENTRIES = ("id", "status", "submitted_at", "status_since")
_AVERAGED = tuple(Figures.model_fields)


def screened_rows(report: Report, screener: Screener, headline: str) -> dict[str, list[Row]]:
    """By system, each run's verdict and the place that it would take on a board with no entries."""

    def screened(name: str, run: Run) -> Row:
        output = with_credit = Output(name, run.output.uniform, run.scores)
        if GUARDED not in run.scores:  # No metric votes, so no line has any credit.
            [credit] = screener.guard.score_many(report.test_set.source, [output.lines])
            with_credit = replace(output, scores=credit | output.scores)
        shown = replace(output, scores=run.marked)
        row = _row(shown, report.test_set.subsets, screen(with_credit, screener))
        return _among_baselines(row, output, screener.known, headline)

    return {name: [screened(name, run) for run in runs] for name, runs in report.runs.items()}


def as_json(report: Report, name: str, screened: Sequence[Row]) -> dict[str, Any]:
    """A system's row. Of several runs it has the means and the worst verdict, and no place."""
    subsets = report.test_set.subsets
    outputs = (Output(name, run.output.uniform, run.marked) for run in report.runs[name])
    rows = screened or [_row(output, subsets) for output in outputs]
    first, *others = (row.model_dump(mode="json") for row in rows)
    if others:
        worst = max([first, *others], key=lambda row: row["verdict"] == "flagged")
        figures = {key: _mean([row[key] for row in (first, *others)]) for key in _AVERAGED}
        first = worst | dict.fromkeys([*PLACING_FIELDS, "digest"]) | figures
        for id_ in rows[0].credits:
            [first[id_]["interval"]] = [x.interval for x in report.results[id_] if x.name == name]
        first["ensemble"] = {id_: first[id_]["score"] for id_ in rows[0].credits} or None
    return first | dict.fromkeys(_ONLY_OF_ENTRIES)


def _mean(values: Sequence[Any]) -> Any:
    """Key by key. Of signatures, the longest, which says that lines were re-tokenised."""
    if isinstance(values[0], dict):
        return {key: _mean([value[key] for value in values]) for key in values[0]}
    if all(isinstance(value, int | float) for value in values):
        return mean(values)
    return None if None in values else max(values, key=len)


def _row(
    output: Output, subsets: Mapping[str, range], findings: Sequence[Finding] | None = None
) -> Row:
    """With no place yet. `findings` is None for an output that was not screened."""
    figures, screened = figures_of(output.scores, subsets), findings is not None
    credits = {id_: credit.score for id_, credit in figures.credits.items()}
    return Row(
        **dict(figures),
        id="",
        name=output.name,
        kind="submission",
        status="listed",
        submitted_at=now(),
        status_since=now(),
        digest=digest(output.lines),
        ensemble=Ensembles(**credits) if credits else None,
        lineage=lineage_of(findings or (), output.is_combination) if screened else None,
        verdict=verdict(findings or ()) if screened else None,
        findings=[finding.brief() for finding in findings or ()],
    )


def _among_baselines(row: Row, output: Output, known: KnownOutputs, headline: str) -> Row:
    """The row with the places that it would take. Unchanged unless metrics that vote rank it."""
    shared = output.scores.keys() & known.unchanged.scores.keys() - {*CREDITS}
    metrics = [lines.metric for metric, lines in output.scores.items() if metric in shared]
    if headline not in ENSEMBLES or not any(metric.votes for metric in metrics):
        return row
    baselines = {str(i): x for i, x in enumerate([*known.baselines, known.unchanged])}
    rows = [row, *(_row(x, {}, ()).model_copy(update={"id": i}) for i, x in baselines.items())]
    scores = {row.id: output.scores} | {i: x.scores for i, x in baselines.items()}
    measures = measure(rows, scores.keys(), scores)
    draft = Snapshot(
        id="", created_at=now(), benchmark="", headline=headline, metrics=metrics, rows=rows
    )
    [placed] = [x for x in place(draft, measures).rows if x.id == row.id]
    return placed.model_copy(update={"rank": None, "would_rank": placed.rank or placed.would_rank})
