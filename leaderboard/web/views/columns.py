"""The columns of the standings. Those for metrics follow from the snapshot's `MetricInfo`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from leaderboard.service import Row, Snapshot
from leaderboard.standings.records import Headline
from leaderboard.web.views.wording import disclosure, number
from scoring.metrics.base import MetricInfo

# Count-F1 misleads on its own, so it is shown and hidden with ERRANT.
_COMPANIONS = {"count_f1": "errant"}
_UNKNOWN = (float("inf"),)


class Cell(NamedTuple):
    text: str
    value: float | str | None
    """Rounded as `text` is, so that exports equal what is shown."""
    order: tuple[float]
    """The lowest is the best."""
    rank: int | None = None


@dataclass(frozen=True)
class Column:
    key: str
    label: str
    help: str
    cell: Callable[[Row], Cell]
    kind: Literal["text", "disclosure", "score", "diagnostic"] = "score"
    """A score has a rank. A diagnostic has none, and can't be sorted on."""
    role: str = ""
    is_advisory: bool = False
    shown_by_default: bool = True
    shown_with: str | None = None


def all_columns(snapshot: Snapshot) -> list[Column]:
    has_submissions = any(row.kind == "submission" for row in snapshot.rows)
    ensembles = [_ensemble(snapshot, "absolute"), _ensemble(snapshot, "relative")]
    return [
        *sorted(ensembles, key=lambda column: column.key != snapshot.headline),
        *map(_metric, shown_metrics(snapshot)),
        *(_trueskill(metric) for metric in snapshot.metrics if metric.votes),
        _disclosure(
            "used_benchmark",
            "Used the benchmark",
            "Whether the team used the benchmark in training or tuning, by its own account.",
            has_submissions,
        ),
        _disclosure(
            "tuned_on_metrics",
            "Tuned on metrics",
            "Whether outputs were chosen or tuned with any of the board's metrics, by the team's "
            "own account.",
            has_submissions,
        ),
        Column(
            "submitted",
            "Submitted",
            "The day it was sent, in UTC.",
            _day_sent,
            "text",
            shown_by_default=False,
        ),
    ]


def shown_metrics(snapshot: Snapshot) -> list[MetricInfo]:
    """In the snapshot's order, except that a companion stands beside its metric or not at all."""
    return [
        metric
        for leader in snapshot.metrics
        if leader.id not in _COMPANIONS
        for metric in (leader, *(m for m in snapshot.metrics if _COMPANIONS.get(m.id) == leader.id))
    ]


def role_of(metric: MetricInfo) -> str:
    """Empty where the label says it already, as a judge's does."""
    role = "votes" if metric.votes else "advisory" if metric.ranked else "never ranked"
    return "" if f"({role})" in metric.label else role


def _ensemble(snapshot: Snapshot, kind: Headline) -> Column:
    def cell(row: Row) -> Cell:
        return _score(getattr(row.ensemble, kind, None), 2, getattr(row.places, kind, None))

    voters = ", ".join(metric.label for metric in snapshot.metrics if metric.votes)
    basis = {
        "absolute": "their scores",
        "relative": "their TrueSkill ratings, which compare systems line by line",
    }[kind]
    return Column(
        kind,
        f"{kind.capitalize()} ensemble",
        f"Minus the mean rank over the metrics that vote ({voters}), ranked by {basis}.",
        cell,
        role="gives the rank" if kind == snapshot.headline else "",
    )


def _metric(metric: MetricInfo) -> Column:
    def cell(row: Row) -> Cell:
        rank = row.places.metrics.get(metric.id) if row.places else None
        return _score((row.scores or {}).get(metric.id), metric.decimals, rank)

    return Column(
        metric.id,
        metric.label,
        metric.description,
        cell,
        kind="score" if metric.ranked else "diagnostic",
        role=role_of(metric),
        is_advisory=not metric.votes,
        shown_with=_COMPANIONS.get(metric.id),
    )


def _trueskill(metric: MetricInfo) -> Column:
    def cell(row: Row) -> Cell:
        rank = row.places.relative_metrics.get(metric.id) if row.places else None
        return _score((row.relative or {}).get(metric.id), 3, rank)

    return Column(
        f"{metric.id}_trueskill",
        f"{metric.label} TrueSkill",
        f"The rating that comes of comparing systems line by line on {metric.label}.",
        cell,
        shown_by_default=False,
    )


def _disclosure(field: str, label: str, meaning: str, shown: bool) -> Column:
    def cell(row: Row) -> Cell:
        if row.kind != "submission":
            return Cell("", None, _UNKNOWN)
        answer = getattr(row, field)
        # Silence sorts after either answer.
        return Cell(disclosure(answer), disclosure(answer), (2 if answer is None else answer,))

    return Column(field, label, meaning, cell, "disclosure", shown_by_default=shown)


def _day_sent(row: Row) -> Cell:
    if row.kind != "submission":
        return Cell("", None, _UNKNOWN)
    day = f"{row.submitted_at:%Y-%m-%d}"
    return Cell(day, day, (-row.submitted_at.timestamp(),))


def _score(value: float | None, decimals: int, rank: int | None) -> Cell:
    text = number(value, decimals)
    if value is None:
        return Cell(text, None, _UNKNOWN)
    return Cell(text, float(text) if decimals else int(text), (-value,), rank)
