"""The public dataset's tables. Their scores follow from the board's list of columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import datasets
import numpy as np
import pandas as pd
import pyarrow as pa
from datasets import Dataset, DatasetInfo, Features, List, Value
from sqlalchemy.orm import Session

from leaderboard.publishing.publication import EntryEvent, Publication
from leaderboard.standings.columns import board_columns, field_of
from leaderboard.standings.records import Row, Snapshot
from leaderboard.store.contents import load_scores
from scoring.errors import GecError
from scoring.metrics.base import MetricInfo
from scoring.ranking.credit import GUARDED
from scoring.ranking.ensembles import ENSEMBLES

_TEXT, _FLAG, _COUNT, _NUMBER = Value("string"), Value("bool"), Value("int32"), Value("float64")
_TIME = Value("timestamp[us, tz=UTC]")


@dataclass(frozen=True)
class Table:
    features: Features
    frame: pd.DataFrame

    def write(self, path: Path) -> None:
        datasets.disable_progress_bars()
        schema = self.features.arrow_schema
        table = pa.Table.from_pandas(self.frame, schema, preserve_index=False).cast(schema)
        # Left to work out a fingerprint, `datasets` reaches into transformers, which the scoring
        # thread may be halfway through importing.
        info = DatasetInfo(features=self.features)
        Dataset(table, info, fingerprint="unused").to_parquet(path)


_Columns = dict[str, tuple[Value | List, Sequence[object]]]
"""By name, a column's type and its values."""


def small_tables(publication: Publication) -> dict[str, Table]:
    """All but the per-line scores. `datasets` can't load an empty table, so those are left out."""
    tables = {
        "standings": _standings(publication.snapshot),
        "subsets": _subsets(publication.snapshot),
        "findings": _findings(publication.snapshot),
        "decisions": _log(publication.decisions),
        "removals": _log(publication.departures),
    }
    return {name: table for name, table in tables.items() if len(table.frame)}


def line_scores(session: Session, row: Row, metrics: Sequence[MetricInfo]) -> Table:
    """One entry's lines. A judge's columns are null where it has not rated the line."""
    scores = load_scores(session, row.id, [metric.signature for metric in metrics])
    columns: dict[str, pd.Series[float]] = {}
    for metric in metrics:
        is_due = metric.id == GUARDED or (row.scores or {}).get(metric.id) is not None
        if is_due and metric.id not in scores:
            raise GecError(f"Line scores of entry {row.id} are missing until it is scored again.")
        for field in metric.fields:
            values = scores[metric.id].field(field) if metric.id in scores else np.empty(0)
            columns[f"{field_of(metric)}_{field}"] = pd.Series(values, dtype=np.float32)
    numbers = pd.DataFrame(columns)
    keys = pd.DataFrame({"id": row.id, "name": row.name, "line": np.arange(1, len(numbers) + 1)})
    features = {"id": _TEXT, "name": _TEXT, "line": _COUNT}
    features |= dict.fromkeys(columns, Value("float32"))
    return Table(Features(features), keys.join(numbers))


def _standings(snapshot: Snapshot) -> Table:
    rows, records = snapshot.rows, [dict(row) for row in snapshot.rows]
    columns = _fields(records, _COUNT, "rank")
    columns |= _fields(records, _TEXT, "name", "team", "kind", "status", "lineage")
    columns |= _fields(records, _COUNT, "would_rank", "combination_rank")
    # Every ensemble, so that a program finds its column even while that is null.
    for column in board_columns(snapshot, ensembles=ENSEMBLES.values()):
        name, cells = column.field, list(map(column.cell, rows))
        if column.kind in ("score", "diagnostic"):
            columns[name] = _NUMBER, [cell.value for cell in cells]
        if column.kind == "score":
            columns[f"{name.removesuffix('_ensemble')}_rank"] = _COUNT, [x.rank for x in cells]
        for i, end in enumerate(("low", "high") if column.has_bounds else ()):
            type_ = _NUMBER if column.decimals else _COUNT
            columns[f"{name}_{end}"] = type_, [cell.bounds and cell.bounds[i] for cell in cells]
        if name and column.metric:
            details = [(row.details or {}).get(column.id, {}) for row in rows]
            for part in max(details, key=len):
                columns[f"{name}_{part}"] = _NUMBER, [parts.get(part) for parts in details]
    columns["uncredited_lines"] = _COUNT, [x.guarded and x.guarded.uncredited_lines for x in rows]
    columns |= _fields(records, _TEXT, "verdict", "decision", "reason")
    columns |= _fields(records, _TEXT, "description", "paper_url", "code_url")
    columns |= _fields(records, _FLAG, "used_benchmark", "tuned_on_metrics", "is_combination")
    columns |= _fields(records, _TIME, "submitted_at")
    columns |= _fields(records, _TEXT, "id", "digest", "snapshot")
    columns["guarded_signature"] = _TEXT, [row.guarded and row.guarded.signature for row in rows]
    for metric in snapshot.metrics:
        signatures = [(row.signatures or {}).get(metric.id) for row in rows]
        columns[f"{field_of(metric)}_signature"] = _TEXT, signatures
    return _tabulate(columns)


def _subsets(snapshot: Snapshot) -> Table:
    names = {GUARDED: "guarded_ensemble"} | {x.id: field_of(x) for x in snapshot.metrics}
    records = [
        {"id": row.id, "name": row.name, "subset": subset}
        | {name: scores.get(metric) for metric, name in names.items()}
        for row in snapshot.rows
        for subset, scores in (row.subsets or {}).items()
    ]
    columns = _fields(records, _TEXT, "id", "name", "subset")
    return _tabulate(columns | _fields(records, _NUMBER, *names.values()))


def _findings(snapshot: Snapshot) -> Table:
    records = [
        finding.model_dump(mode="json") | {"id": row.id, "name": row.name}
        for row in snapshot.rows
        for finding in row.findings
    ]
    types = dict.fromkeys(("id", "name", "rule", "severity", "message"), _TEXT)
    types |= {"value": _NUMBER, "threshold": _NUMBER, "honest_range": List(_NUMBER)}
    types |= {"nearest_attack": _TEXT, "lines": List(_COUNT)}
    types |= {"line_count": _COUNT, "draws_on": List(_TEXT)}
    return _tabulate({name: (type_, [x[name] for x in records]) for name, type_ in types.items()})


def _log(events: Sequence[EntryEvent]) -> Table:
    names = ("id", "name", "at", "actor", "action", "status", "reason")
    return _tabulate(
        {x: (_TIME if x == "at" else _TEXT, [getattr(e, x) for e in events]) for x in names}
    )


def _fields(records: Sequence[Mapping[str, object]], type_: Value, *names: str) -> _Columns:
    return {name: (type_, [record[name] for record in records]) for name in names}


def _tabulate(columns: _Columns) -> Table:
    # As objects, so that a column of whole numbers with a gap is not turned into floats.
    frame = pd.DataFrame({name: values for name, (_, values) in columns.items()}, dtype=object)
    return Table(Features({name: type_ for name, (type_, _) in columns.items()}), frame)
