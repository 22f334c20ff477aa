"""The public dataset's tables. Their scores follow from the board's list of columns."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import datasets
import numpy as np
import pyarrow as pa
from sqlalchemy.orm import Session

from leaderboard.publishing.publication import EntryEvent, Publication
from leaderboard.standings.columns import board_columns, field_of
from leaderboard.standings.records import Row, Snapshot
from leaderboard.store.contents import load_scores
from scoring.errors import GecError
from scoring.metrics.base import MetricInfo
from scoring.ranking.credit import CREDITS
from scoring.ranking.ensembles import ENSEMBLES
from scoring.ranking.explanation import SPLIT

_TEXT, _FLAG, _COUNT, _NUMBER = pa.string(), pa.bool_(), pa.int32(), pa.float64()
_TIME = pa.timestamp("us", tz="UTC")


class Table(dict[str, pa.Array]):
    """Its columns, by name."""

    def add(self, name: str, type_: pa.DataType, values: Iterable[object]) -> None:
        self[name] = pa.array(values, type_, from_pandas=True)  # Which makes NaN null.

    def add_fields(
        self, records: Sequence[Mapping[str, object]], type_: pa.DataType, names: str
    ) -> None:
        for name in names.split():
            self.add(name, type_, [record[name] for record in records])

    def write(self, path: Path) -> None:
        datasets.disable_progress_bars()
        # Left to work out a fingerprint, `datasets` reaches into transformers, which the scoring
        # thread may be halfway through importing.
        with path.open("wb") as file:  # It would read a path as a URL, and cut it at `::`.
            datasets.Dataset(pa.table(self), fingerprint="unused").to_parquet(file)


def small_tables(publication: Publication) -> dict[str, Table]:
    """All but the per-line scores. `datasets` can't load an empty table, so those are left out."""
    tables = {
        "standings": _standings(publication.snapshot),
        "subsets": _subsets(publication.snapshot),
        "findings": _findings(publication.snapshot),
        "decisions": _log(publication.decisions),
        "removals": _log(publication.departures),
    }
    return {name: table for name, table in tables.items() if len(table["id"])}


def line_scores(session: Session, row: Row, metrics: Sequence[MetricInfo]) -> Table:
    """One entry's lines. A judge's columns are null where it has not rated the line."""
    scores = load_scores(session, row.id, [metric.signature for metric in metrics])
    table, count = Table(), max((len(lines.numbers) for lines in scores.values()), default=0)
    table.add("id", _TEXT, [row.id] * count)
    table.add("name", _TEXT, [row.name] * count)
    table.add("line", _COUNT, range(1, count + 1))
    for metric in metrics:
        if row.score_of(metric.id) is not None and metric.id not in scores:
            raise GecError(f"Line scores of entry {row.id} are missing until it is scored again.")
        numbers = np.full((count, len(metric.fields)), np.nan, np.float32)
        if lines := scores.get(metric.id):
            numbers[: len(lines.numbers)] = lines.numbers[:, : len(metric.fields)]
        for field, values in zip(metric.fields, numbers.T, strict=True):
            table.add(f"{field_of(metric)}_{field}", pa.float32(), values)
    return table


def _standings(snapshot: Snapshot) -> Table:
    table, rows, records = Table(), snapshot.rows, [dict(row) for row in snapshot.rows]
    table.add_fields(records, _COUNT, "rank")
    table.add_fields(records, _TEXT, "name team kind status lineage")
    table.add_fields(records, _COUNT, "would_rank combination_rank")
    if snapshot.phase:
        table.add("phase", _TEXT, [snapshot.phase] * len(rows))
        table.add_fields(records, _COUNT, "practice_rank")
        table.add_fields(records, _NUMBER, "p_over_next")
        table.add_fields(records, _FLAG, "is_late")
    # Every ensemble, so that a program finds its column even while that is null.
    for column in board_columns(snapshot, ensembles=ENSEMBLES.values()):
        name, cells = column.field, list(map(column.cell, rows))
        if column.kind in ("score", "diagnostic"):
            table.add(name, _NUMBER, [cell.value for cell in cells])
        if column.kind == "score":
            table.add(f"{name.removesuffix('_ensemble')}_rank", _COUNT, [x.rank for x in cells])
        for i, end in enumerate(("low", "high") if column.has_bounds else ()):
            type_ = _NUMBER if column.decimals else _COUNT
            table.add(f"{name}_{end}", type_, [cell.bounds and cell.bounds[i] for cell in cells])
        details = [(row.details or {}).get(column.id, {}) for row in rows]
        for part in max(details, key=len):
            table.add(f"{name}_{part}", _NUMBER, [parts.get(part) for parts in details])
    table.add("uncredited_lines", _COUNT, [x.guarded and x.guarded.uncredited_lines for x in rows])
    splits = [(row.guarded and row.guarded.split) or {} for row in rows]
    for part in SPLIT:
        table.add(f"guarded_{part}", _NUMBER, [split.get(part) for split in splits])
    table.add_fields(records, _TEXT, "verdict decision reason description paper_url code_url")
    table.add_fields(records, _FLAG, "used_benchmark tuned_on_metrics is_combination")
    table.add_fields(records, _TIME, "submitted_at")
    table.add_fields(records, _TEXT, "id digest snapshot")
    for id_, name in (
        {x: x for x in CREDITS} | {x.id: field_of(x) for x in snapshot.metrics}
    ).items():
        table.add(f"{name}_signature", _TEXT, [row.all_signatures.get(id_) for row in rows])
    return table


def _subsets(snapshot: Snapshot) -> Table:
    table, names = Table(), {x.id: field_of(x) for x in snapshot.metrics}
    pairs = [(row, *subset) for row in snapshot.rows for subset in (row.subsets or {}).items()]
    table.add_fields([dict(row, subset=name) for row, name, _ in pairs], _TEXT, "id name subset")
    for id_, name in ({x: f"{x}_ensemble" for x in CREDITS} | names).items():
        table.add(name, _NUMBER, [scores.get(id_) for _, _, scores in pairs])
    return table


def _findings(snapshot: Snapshot) -> Table:
    table = Table()
    records = [dict(x, id=row.id, name=row.name) for row in snapshot.rows for x in row.findings]
    table.add_fields(records, _TEXT, "id name rule severity message")
    table.add_fields(records, _NUMBER, "value threshold")
    table.add_fields(records, pa.list_(_NUMBER), "honest_range")
    table.add_fields(records, _TEXT, "nearest_attack")
    table.add_fields(records, pa.list_(_COUNT), "lines")
    table.add_fields(records, _COUNT, "line_count")
    table.add_fields(records, pa.list_(_TEXT), "draws_on")
    return table


def _log(events: Sequence[EntryEvent]) -> Table:
    table = Table()
    for name in ("id", "name", "at", "actor", "action", "status", "reason"):
        table.add(name, _TIME if name == "at" else _TEXT, [getattr(x, name) for x in events])
    return table
