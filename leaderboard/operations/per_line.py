"""A row for each line of each output, for error analysis."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from leaderboard.operations.offline import TestSet
from leaderboard.screening import Output
from scoring.atomic import write_atomically
from scoring.counts import OUTCOMES
from scoring.edits import Edit
from scoring.errors import InputError
from scoring.progress import Progress
from scoring.scorer import Scorer, Scores
from scoring.spreadsheet import csv_text

_Record = dict[str, Any]


def check_per_line_file(path: Path, inputs: Sequence[Path]) -> None:
    """Before the scoring, which may be long."""
    if path.suffix.lower() not in (".csv", ".jsonl"):
        raise InputError(f"--per-line writes a .csv or a .jsonl file, and {path} is neither.")
    if path.resolve() in [given.resolve() for given in inputs]:
        raise InputError(f"--per-line would overwrite {path}, which is an input.")


def write_per_line(
    path: Path, outputs: Sequence[Output], test_set: TestSet, scorer: Scorer, progress: Progress
) -> None:
    records: list[_Record] = []
    for done, output in enumerate(outputs):
        progress("Finding the edits", done, len(outputs))
        records += _records(output, test_set, scorer)
    if path.suffix.lower() == ".csv":
        rows = ([_cell(value) for value in record.values()] for record in records)
        content = csv_text(list(records[0]), rows).encode()
    else:
        content = b"".join(to_json(record) + b"\n" for record in records)
    write_atomically(path, content)


def _records(output: Output, test_set: TestSet, scorer: Scorer) -> Iterator[_Record]:
    edits = scorer.edits(test_set.source, output.lines, gold=test_set.gold)
    numbers = _numbers(output.scores)
    for i, (source, found) in enumerate(zip(test_set.source, edits, strict=True)):
        gold = {"gold_edits": _edits(source, found.gold), "annotator": found.annotator}
        yield {
            "name": output.name,
            "line": i + 1,
            "subset": " ".join(name for name, span in test_set.subsets.items() if i in span),
            "source": source,
            "hypothesis": output.lines[i],
            "edits": _edits(source, found.proposed),
            **(gold if test_set.gold else {}),
            **{name: _number(values, i) for name, values in numbers.items()},
        }


def _numbers(scores: Scores) -> dict[str, list[float]]:
    columns = {}
    for metric, lines in scores.items():
        columns[metric] = lines.per_line.tolist()
        for outcome in OUTCOMES:
            if outcome in lines.metric.fields:
                columns[f"{metric}_{outcome}"] = lines.field(outcome).tolist()
    return columns


def _number(values: Sequence[float], line: int) -> float | None:
    """None where a judge did not rate the line."""
    if line >= len(values) or math.isnan(value := values[line]):
        return None
    return int(value) if value.is_integer() else round(value, 6)


def _edits(source: str, edits: Sequence[Edit]) -> list[_Record]:
    return [
        {
            "start": edit.start,
            "end": edit.end,
            "original": " ".join(source.split()[edit.start : edit.end]),
            "correction": edit.correction,
            "type": edit.error_type,
        }
        for edit in edits
    ]


def _cell(value: object) -> object:
    if not isinstance(value, list):
        return value
    return " | ".join(
        "{start}:{end} [{original} -> {correction}] {type}".format(**x) for x in value
    )
