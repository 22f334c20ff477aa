"""The public dataset's tables. Their columns follow from the metrics of the standings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any

import datasets
import numpy as np
import pandas as pd
import pyarrow as pa
from datasets import Dataset, DatasetInfo, Features, List, Value

from leaderboard.publishing.facts import Facts
from leaderboard.service import Row, Snapshot
from scoring.metrics.base import MetricInfo
from scoring.scorer import Scores

_TEXT, _FLAG, _COUNT, _NUMBER = Value("string"), Value("bool"), Value("int32"), Value("float64")
_TIME = Value("timestamp[us, tz=UTC]")

Redact = Callable[[str], str]


@dataclass(frozen=True)
class Table:
    features: Features
    frame: pd.DataFrame

    def write(self, path: Path) -> None:
        datasets.disable_progress_bars()
        path.parent.mkdir(parents=True, exist_ok=True)
        schema = self.features.arrow_schema
        table = pa.Table.from_pandas(self.frame, schema, preserve_index=False).cast(schema)
        # Left to work out a fingerprint, `datasets` reaches into transformers, which the scoring
        # thread may be halfway through importing.
        info = DatasetInfo(features=self.features)
        Dataset(table, info, fingerprint="unused").to_parquet(path)


@dataclass(frozen=True)
class _Column:
    type: Value | List
    read: Callable[[Any], object]


def column_name(metric: MetricInfo) -> str:
    """The label less its remarks, which change when a judge is admitted or another is added."""
    _, colon, judge = metric.id.partition(":")
    return metric.label.partition(" (")[0] + colon + judge


def small_tables(facts: Facts, redact: Redact) -> dict[str, Table]:
    """All but the per-line scores. `datasets` can't load an empty table, so those are left out."""
    tables = {
        "standings": _standings(facts.snapshot, redact),
        "findings": _findings(facts.snapshot, redact),
        "decisions": _log(facts.decisions, redact),
        "removals": _log(facts.removals, redact),
    }
    return {name: table for name, table in tables.items() if len(table.frame)}


def line_scores(name: str, row: Row, metrics: Sequence[MetricInfo], scores: Scores) -> Table:
    """One entry's lines. A metric that scores only the leading lines is null on the rest."""
    columns = {
        f"{column_name(metric)}_{field}": pd.Series(scores[metric.id].field(field))
        for metric in metrics
        for field in metric.fields
    }
    numbers = pd.DataFrame(columns)
    keys = pd.DataFrame({"id": row.id, "name": name, "line": np.arange(1, len(numbers) + 1)})
    features = {"id": _TEXT, "name": _TEXT, "line": _COUNT}
    features |= dict.fromkeys(columns, Value("float32"))
    return Table(Features(features), keys.join(numbers))


def _standings(snapshot: Snapshot, redact: Redact) -> Table:
    def typed(field: str) -> _Column:
        return _Column(_TEXT, lambda row: (text := getattr(row, field)) and redact(text))

    columns = {
        "rank": _at(_COUNT, "rank"),
        "name": typed("name"),
        "team": typed("team"),
        "kind": _at(_TEXT, "kind"),
        "status": _at(_TEXT, "status"),
        "would_rank": _at(_COUNT, "would_rank"),
        "absolute_rank": _at(_COUNT, "places.absolute"),
        "absolute_rank_low": _Column(_COUNT, lambda row: row.places.interval[0]),
        "absolute_rank_high": _Column(_COUNT, lambda row: row.places.interval[1]),
        "relative_rank": _at(_COUNT, "places.relative"),
        "absolute_ensemble": _at(_NUMBER, "ensemble.absolute"),
        "relative_ensemble": _at(_NUMBER, "ensemble.relative"),
    }
    for metric in snapshot.metrics:
        columns[column_name(metric)] = _by_metric(_NUMBER, "scores", metric)
        if metric.votes:
            columns[f"{column_name(metric)}_rank"] = _by_metric(_COUNT, "places.metrics", metric)
            columns[f"{column_name(metric)}_trueskill"] = _by_metric(_NUMBER, "relative", metric)
    columns |= {field: _at(_TEXT, field) for field in ("verdict", "decision")}
    columns |= {field: typed(field) for field in ("reason", "description", "paper_url", "code_url")}
    columns |= {field: _at(_FLAG, field) for field in ("used_benchmark", "tuned_on_metrics")}
    columns["submitted_at"] = _at(_TIME, "submitted_at")
    columns |= {field: _at(_TEXT, field) for field in ("id", "digest", "snapshot")}
    for metric in snapshot.metrics:
        columns[f"{column_name(metric)}_signature"] = _by_metric(_TEXT, "signatures", metric)
    return _tabulate(columns, snapshot.rows)


def _findings(snapshot: Snapshot, redact: Redact) -> Table:
    features = {
        **dict.fromkeys(("id", "name", "rule", "severity", "message"), _TEXT),
        **dict.fromkeys(("value", "threshold"), _NUMBER),
        "honest_range": List(_NUMBER),
        "nearest_attack": _TEXT,
        "lines": List(_COUNT),
    }
    records = [
        finding.model_dump(mode="json")
        | {"id": row.id, "name": redact(row.name), "message": redact(finding.message)}
        for row in snapshot.rows
        for finding in row.findings
    ]
    return Table(Features(features), pd.DataFrame(records, columns=list(features), dtype=object))


def _log(items: Sequence[object], redact: Redact) -> Table:
    columns = {
        "id": _at(_TEXT, "id"),
        "name": _Column(_TEXT, lambda item: redact(item.name)),
        "at": _at(_TIME, "at"),
        "actor": _Column(_TEXT, lambda item: redact(item.actor)),
        "action": _at(_TEXT, "action"),
        "status": _at(_TEXT, "status"),
        "reason": _Column(_TEXT, lambda item: redact(item.reason)),
    }
    return _tabulate(columns, items)


def _at(type_: Value, path: str) -> _Column:
    return _Column(type_, attrgetter(path))


def _by_metric(type_: Value, path: str, metric: MetricInfo) -> _Column:
    return _Column(type_, lambda row: (attrgetter(path)(row) or {}).get(metric.id))


def _tabulate(columns: Mapping[str, _Column], records: Sequence[object]) -> Table:
    # As objects, so that a column of whole numbers with a gap is not turned into floats.
    cells = {name: list(map(column.read, records)) for name, column in columns.items()}
    features = Features({name: column.type for name, column in columns.items()})
    return Table(features, pd.DataFrame(cells, dtype=object))
