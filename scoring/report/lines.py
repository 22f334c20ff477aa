"""A report line by line and edit by edit, for error analysis."""

import math
from collections.abc import Iterator, Mapping
from statistics import mean
from typing import TYPE_CHECKING, Any

from scoring.counts import OUTCOMES
from scoring.edits import Edit, find_edits
from scoring.metrics.base import LineScores
from scoring.ranking.credit import GUARDED
from scoring.ranking.explanation import EditKinds
from scoring.report.results import Run

if TYPE_CHECKING:
    from scoring.report.report import Report

_PLACE = ("name", "run", "line")
EDIT_KEYS = (*_PLACE, "start", "end", "original", "correction", "type", "outcome", "kind")

Record = dict[str, Any]


def line_records(report: "Report", *, with_edits: bool = False) -> Iterator[Record]:
    """Lines and runs are counted from 1. Finding the edits takes ERRANT's time."""
    test_set = report.test_set
    for name, number, run in _each_run(report):
        numbers = _numbers(run.scores)
        edits = report.find_edits(run.output.lines) if with_edits else []
        kinds = _kinds(report, run) if with_edits else None
        for i, source in enumerate(test_set.source):
            record: Record = {"name": name, "run": number, "line": i + 1}
            record["subset"] = " ".join(x for x, span in test_set.subsets.items() if i in span)
            record |= {"source": source, "hypothesis": run.output.lines[i]}
            if edits:
                record["edits"] = [_edit(source, edit) for edit in edits[i].proposed]
            if kinds:
                record["edit_kinds"] = [kinds.of(i, edit) for edit in edits[i].proposed]
            if edits and test_set.gold:
                record["gold_edits"] = [_edit(source, edit) for edit in edits[i].gold]
                record["annotator"] = edits[i].annotator
            yield record | {column: values.get(i) for column, values in numbers.items()}


def edit_records(report: "Report") -> Iterator[Record]:
    """The systems' own edits. `outcome` needs a reference, and `kind` the guarded score."""
    for name, number, run in _each_run(report):
        kinds = _kinds(report, run)
        for i, found in enumerate(report.find_edits(run.output.lines)):
            source = report.test_set.source[i]
            outcomes = {edit: outcome for outcome, edit in found.outcomes if report.test_set.gold}
            for edit in found.proposed:
                fate = {"outcome": outcomes.get(edit), "kind": kinds and kinds.of(i, edit)}
                yield {"name": name, "run": number, "line": i + 1} | _edit(source, edit) | fate


def over_correction(report: "Report") -> Iterator[Record]:
    """An edit is here a run of changed tokens, so that no parser is needed."""
    source, gold = report.test_set.source, report.test_set.gold
    for name, runs in report.runs.items():
        counts = [list(map(len, map(find_edits, source, run.output.lines))) for run in runs]
        for subset, span in [("all", range(len(source))), *report.test_set.subsets.items()]:
            error_free = [i for i in span if gold and gold[i].is_error_free]
            changed = mean(sum(edits[i] > 0 for i in error_free) for edits in counts)
            yield {
                "name": name,
                "subset": subset,
                "edits_per_line": mean(sum(x[i] for i in span) for x in counts) / len(span),
                "error_free": len(error_free),
                "changed": changed,
                "changed_share": changed / len(error_free) if error_free else math.nan,
            }


def _each_run(report: "Report") -> Iterator[tuple[str, int, Run]]:
    for name, runs in report.runs.items():
        for number, run in enumerate(runs, start=1):
            yield name, number, run


def _kinds(report: "Report", run: Run) -> EditKinds | None:
    benchmark, credit = report.test_set.benchmark, run.scores.get(GUARDED)
    return EditKinds(benchmark, run.output.uniform, credit) if benchmark and credit else None


def _numbers(scores: Mapping[str, LineScores]) -> dict[str, dict[int, float | None]]:
    """By column, then by line. A judge rates only the first lines."""
    columns = {}
    for metric, lines in scores.items():
        columns[metric] = lines.per_line
        columns |= {f"{metric}_{x}": lines.field(x) for x in OUTCOMES if x in lines.metric.fields}
    return {name: dict(enumerate(map(plain_number, x.tolist()))) for name, x in columns.items()}


def plain_number(value: float) -> float | None:
    """For a file of lines: a count stays whole, and a missing figure is None."""
    return None if math.isnan(value) else int(value) if value.is_integer() else round(value, 6)


def _edit(source: str, edit: Edit) -> Record:
    return {
        "start": edit.start,
        "end": edit.end,
        "original": " ".join(source.split()[edit.start : edit.end]),
        "correction": edit.correction,
        "type": edit.error_type,
    }
