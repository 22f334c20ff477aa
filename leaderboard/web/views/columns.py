"""The columns of the standings. Those for metrics follow from the snapshot's `MetricInfo`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from leaderboard.service import Row, Snapshot
from leaderboard.web.views.scores import metrics_of, score_of
from leaderboard.web.views.wording import disclosure, number, score
from scoring.metrics.base import MetricInfo
from scoring.ranking.credit import GUARDED
from scoring.ranking.ensembles.base import Ensemble

RANK_INTERVAL = "rank_interval"

_INTERVAL_HELP = (
    " In brackets is its 95% interval, from resampling the lines. Where two intervals overlap, "
    "compare the entries before you claim a win."
)
_UNKNOWN = float("inf")


class Cell(NamedTuple):
    text: str
    value: float | str | None = None
    """Rounded as `text` is, so that exports equal what is shown."""
    order: float = _UNKNOWN
    """The lowest is the best."""
    rank: int | None = None
    interval: tuple[str, str] | None = None


@dataclass(frozen=True)
class Column:
    key: str
    label: str
    help: str
    cell: Callable[[Row], Cell]
    kind: Literal["text", "disclosure", "score", "part", "diagnostic"] = "score"
    """A score has a rank, and its parts have none. A diagnostic can't be sorted on either."""
    role: str = ""
    shown_by_default: bool = False
    metric: MetricInfo | None = None


def all_columns(snapshot: Snapshot, reference_metric: str, *, of_subset: bool) -> list[Column]:
    """`reference_metric` is the one that papers report on this benchmark."""
    references = [m.id for m in snapshot.metrics if m.needs_gold and m.ranked]
    shown = reference_metric if reference_metric in references else next(iter(references), "")
    columns = [
        _ensemble(snapshot, x) for x in snapshot.ensembles if x.id == GUARDED or not of_subset
    ]
    if not of_subset:
        columns.append(_rank_interval(snapshot))
    for metric in metrics_of(snapshot):
        is_shown = metric.votes or metric.id == shown
        if metric.ranked and any(metric.id in (row.details or ()) for row in snapshot.rows):
            columns += [_part(metric, name, is_shown) for name in ("precision", "recall")]
        if metric.id != GUARDED:
            columns.append(_metric(metric, is_shown))
    return [
        *columns,
        *(_trueskill(metric) for metric in snapshot.metrics if metric.votes and not of_subset),
        _disclosure(
            "used_benchmark",
            "Used the benchmark",
            "Whether the team used the benchmark in training or tuning, by its own account.",
        ),
        _disclosure(
            "tuned_on_metrics",
            "Tuned on metrics",
            "Whether outputs were chosen or tuned with any of the board's metrics, by the team's "
            "own account.",
        ),
        Column("submitted", "Submitted", "The day it was sent, in UTC.", _day_sent, "text"),
    ]


def role_of(metric: MetricInfo) -> str:
    """Empty where the label says it already, as a judge's does."""
    role = "votes" if metric.votes else "advisory" if metric.ranked else "never ranked"
    return "" if f"({role})" in metric.label or metric.id == GUARDED else role


def _ensemble(snapshot: Snapshot, ensemble: Ensemble) -> Column:
    def cell(row: Row) -> Cell:
        value = row.ensemble.of(ensemble.id) if row.ensemble else None
        rank = row.places.of(ensemble.id) if row.places else None
        shown = _score(value, number(value, ensemble.decimals), rank)
        if not (has_intervals and row.guarded):
            return shown
        low, high = (number(bound, ensemble.decimals) for bound in row.guarded.interval)
        return shown._replace(interval=(low, high))

    is_headline = ensemble.id == snapshot.headline
    has_intervals = ensemble.id == GUARDED and any(row.guarded for row in snapshot.rows)
    return Column(
        ensemble.id,
        ensemble.label,
        ensemble.description + (_INTERVAL_HELP if has_intervals else ""),
        cell,
        role="with its 95% interval" if has_intervals else "gives the rank" if is_headline else "",
        shown_by_default=is_headline,
    )


def _rank_interval(snapshot: Snapshot) -> Column:
    def cell(row: Row) -> Cell:
        if not row.places:
            return Cell("–")
        text = "{}–{}".format(*row.places.interval)
        return Cell(text, text, sum(row.places.interval))

    return Column(
        RANK_INTERVAL,
        "Absolute rank",
        "The entry's ranks in the absolute ensemble, in 95% of resamples of the lines.",
        cell,
        "text",
        role="95% interval",
        shown_by_default=snapshot.headline != GUARDED,
    )


def _metric(metric: MetricInfo, is_shown: bool) -> Column:
    def cell(row: Row) -> Cell:
        value = score_of(row, metric.id)
        rank = row.places.metrics.get(metric.id) if row.places else None
        return _score(value, score(value, metric), rank)

    return Column(
        metric.id,
        metric.label,
        metric.description + (" Shown times 100." if metric.scale == 100 else ""),
        cell,
        kind="score" if metric.ranked else "diagnostic",
        role=role_of(metric),
        shown_by_default=is_shown,
        metric=metric,
    )


def _part(metric: MetricInfo, name: str, is_shown: bool) -> Column:
    def cell(row: Row) -> Cell:
        parts = (row.details or {}).get(metric.id)
        # The scorers call 0 out of 0 perfect, which would put doing nothing at the top.
        is_defined = parts and parts["tp"] + parts["fp" if name == "precision" else "fn"]
        value = parts[name] if parts and is_defined else None
        return _score(value, score(value, metric), None)

    meaning = {
        "precision": "Precision: the percentage of the system's edits that match the reference's.",
        "recall": "Recall: the percentage of the reference's edits that the system makes.",
    }[name]
    label = f"{metric.label.split()[0]} {name[0].upper()}"
    return Column(f"{metric.id}_{name}", label, meaning, cell, "part", "", is_shown, metric)


def _trueskill(metric: MetricInfo) -> Column:
    def cell(row: Row) -> Cell:
        value = (row.relative or {}).get(metric.id)
        rank = row.places.relative_metrics.get(metric.id) if row.places else None
        return _score(value, number(value, 3), rank)

    return Column(
        f"{metric.id}_trueskill",
        f"{metric.label} TrueSkill",
        f"The rating that comes of comparing systems line by line on {metric.label}.",
        cell,
    )


def _disclosure(field: str, label: str, meaning: str) -> Column:
    def cell(row: Row) -> Cell:
        if row.kind != "submission":
            return Cell("")
        answer = getattr(row, field)
        # Silence sorts after either answer.
        return Cell(disclosure(answer), disclosure(answer), 2 if answer is None else answer)

    return Column(field, label, meaning, cell, "disclosure")


def _day_sent(row: Row) -> Cell:
    if row.kind != "submission":
        return Cell("")
    day = f"{row.submitted_at:%Y-%m-%d}"
    return Cell(day, day, -row.submitted_at.timestamp())


def _score(value: float | None, text: str, rank: int | None) -> Cell:
    if value is None:
        return Cell(text)
    return Cell(text, float(text) if "." in text else int(text), -value, rank)
