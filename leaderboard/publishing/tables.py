"""The public dataset's tables. Their columns follow from the standings' ensembles and metrics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

import datasets
import numpy as np
import pandas as pd
import pyarrow as pa
from datasets import Dataset, DatasetInfo, Features, List, Value
from sqlalchemy.orm import Session

from leaderboard.publishing.publication import EntryEvent, Publication
from leaderboard.service import Row, Snapshot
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


class _Column:
    """Reads a record along a path of attributes, keys and positions. Null where that ends early."""

    def __init__(self, type_: Value | List, *path: str | int) -> None:
        self.type, self._path = type_, path

    def read(self, record: object) -> object:
        return reduce(_step, self._path, record)


def _step(value: Any, key: str | int) -> object:
    if value is None or isinstance(value, dict):
        return (value or {}).get(key)
    return value[key] if isinstance(key, int) else getattr(value, key, None)


def column_name(metric: MetricInfo) -> str:
    """The label less its remarks, which change when a judge is admitted or another is added."""
    _, colon, judge = metric.id.partition(":")
    return GUARDED if metric.id == GUARDED else metric.label.partition(" (")[0] + colon + judge


def line_metrics(snapshot: Snapshot) -> list[MetricInfo]:
    return [*snapshot.metrics, *filter(None, [snapshot.guarded])]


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
            columns[f"{column_name(metric)}_{field}"] = pd.Series(values, dtype=np.float32)
    numbers = pd.DataFrame(columns)
    keys = pd.DataFrame({"id": row.id, "name": row.name, "line": np.arange(1, len(numbers) + 1)})
    features = {"id": _TEXT, "name": _TEXT, "line": _COUNT}
    features |= dict.fromkeys(columns, Value("float32"))
    return Table(Features(features), keys.join(numbers))


def _standings(snapshot: Snapshot) -> Table:
    columns = _fields(_COUNT, "rank") | _fields(_TEXT, "name", "team", "kind", "status", "lineage")
    columns |= _fields(_COUNT, "would_rank", "combination_rank")
    for ensemble in ENSEMBLES:
        columns[f"{ensemble}_ensemble"] = _Column(_NUMBER, "ensemble", ensemble)
        columns[f"{ensemble}_rank"] = _Column(_COUNT, "places", ensemble)
    columns |= {
        "guarded_ensemble_low": _Column(_NUMBER, "guarded", "interval", 0),
        "guarded_ensemble_high": _Column(_NUMBER, "guarded", "interval", 1),
        "uncredited_lines": _Column(_COUNT, "guarded", "uncredited_lines"),
        "absolute_rank_low": _Column(_COUNT, "places", "interval", 0),
        "absolute_rank_high": _Column(_COUNT, "places", "interval", 1),
    }
    for metric in snapshot.metrics:
        name = column_name(metric)
        columns[name] = _Column(_NUMBER, "scores", metric.id)
        if metric.votes:
            columns[f"{name}_rank"] = _Column(_COUNT, "places", "metrics", metric.id)
            columns[f"{name}_trueskill"] = _Column(_NUMBER, "relative", metric.id)
        for row in snapshot.rows:
            for part in (row.details or {}).get(metric.id, ()):
                columns[f"{name}_{part}"] = _Column(_NUMBER, "details", metric.id, part)
    columns |= _fields(
        _TEXT, "verdict", "decision", "reason", "description", "paper_url", "code_url"
    )
    columns |= _fields(_FLAG, "used_benchmark", "tuned_on_metrics", "is_combination")
    columns |= _fields(_TIME, "submitted_at") | _fields(_TEXT, "id", "digest", "snapshot")
    columns["guarded_signature"] = _Column(_TEXT, "guarded", "signature")
    for metric in snapshot.metrics:
        columns[f"{column_name(metric)}_signature"] = _Column(_TEXT, "signatures", metric.id)
    return _tabulate(columns, snapshot.rows)


def _subsets(snapshot: Snapshot) -> Table:
    records = [
        {"id": row.id, "name": row.name, "subset": subset, "scores": scores}
        for row in snapshot.rows
        for subset, scores in (row.subsets or {}).items()
    ]
    columns = _fields(_TEXT, "id", "name", "subset")
    columns["guarded_ensemble"] = _Column(_NUMBER, "scores", GUARDED)
    columns |= {column_name(x): _Column(_NUMBER, "scores", x.id) for x in snapshot.metrics}
    return _tabulate(columns, records)


def _findings(snapshot: Snapshot) -> Table:
    records = [
        finding.model_dump(mode="json") | {"id": row.id, "name": row.name}
        for row in snapshot.rows
        for finding in row.findings
    ]
    columns = _fields(_TEXT, "id", "name", "rule", "severity", "message")
    columns |= _fields(_NUMBER, "value", "threshold") | _fields(List(_NUMBER), "honest_range")
    columns |= _fields(_TEXT, "nearest_attack") | _fields(List(_COUNT), "lines")
    columns |= _fields(_COUNT, "line_count") | _fields(List(_TEXT), "draws_on")
    return _tabulate(columns, records)


def _log(events: Sequence[EntryEvent]) -> Table:
    columns = _fields(_TEXT, "id", "name") | _fields(_TIME, "at")
    return _tabulate(columns | _fields(_TEXT, "actor", "action", "status", "reason"), events)


def _fields(type_: Value | List, *names: str) -> dict[str, _Column]:
    return {name: _Column(type_, name) for name in names}


def _tabulate(columns: Mapping[str, _Column], records: Sequence[object]) -> Table:
    # As objects, so that a column of whole numbers with a gap is not turned into floats.
    cells = {name: list(map(column.read, records)) for name, column in columns.items()}
    features = Features({name: column.type for name, column in columns.items()})
    return Table(features, pd.DataFrame(cells, dtype=object))
