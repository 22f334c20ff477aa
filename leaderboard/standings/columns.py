"""The board's one list of columns: for the page, its exports, the terminal and the dataset."""

import math
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from leaderboard.standings.records import Row, Snapshot
from scoring.metrics.base import MetricInfo
from scoring.ranking.bootstrap import format_p
from scoring.ranking.credit import CREDITS, FLUENT, GUARDED
from scoring.ranking.ensembles import ENSEMBLES, Ensemble
from scoring.report.columns import RATES, Column, column_of, rate_column

RANK_INTERVAL = "rank_interval"

_ABOUT_INTERVALS = (
    " In brackets is its 95% interval, from resampling the lines. Where two intervals overlap, "
    "compare the entries before you claim a win."
)


class Cell(NamedTuple):
    text: str = "–"
    value: float | str | None = None
    """Unrounded, and not multiplied by the column's scale."""
    order: float = math.inf
    """The lowest is the best."""
    rank: int | None = None
    bounds: tuple[float, float] | None = None
    """Its 95% interval."""
    interval: tuple[str, ...] = ()
    """The same, as it is written beside `text`."""


@dataclass(frozen=True, kw_only=True)
class BoardColumn(Column):
    cell: Callable[[Row], Cell]
    kind: Literal["text", "disclosure", "score", "part", "diagnostic"] = "score"
    """A score has a rank, and its parts have none. A diagnostic can't be sorted on either."""
    field: str = ""
    """Its name in the dataset."""
    role: str = ""
    is_usual: bool = False
    """Whether it is shown to a reader who has chosen no columns."""
    has_bounds: bool = False
    metric: MetricInfo | None = None


def board_columns(
    snapshot: Snapshot, reference_metric: str = "", ensembles: Iterable[Ensemble] = ()
) -> list[BoardColumn]:
    """The headline first. `reference_metric` is the one that papers report on this benchmark."""
    references = [m.id for m in snapshot.metrics if m.needs_gold and m.ranked]
    usual = reference_metric if reference_metric in references else next(iter(references), "")
    columns = [_ensemble(snapshot, ensemble) for ensemble in ensembles or snapshot.ensembles]
    if snapshot.has_voters:
        columns.append(_rank_interval(is_usual=snapshot.headline in ENSEMBLES.keys() - CREDITS))
    for metric in snapshot.line_metrics:
        is_usual = metric.votes or metric.id in (usual, snapshot.headline)
        if metric.ranked and metric.aggregation.beta:
            columns += [_rate(metric, rate, is_usual) for rate in RATES]
        if metric.id not in CREDITS:
            columns.append(_metric(metric, is_usual, snapshot.headline))
    if snapshot.headline not in ENSEMBLES:
        columns.sort(key=lambda column: column.id != snapshot.headline)
    if any(row.practice_rank for row in snapshot.rows):
        columns[1:1] = _OF_A_FINAL
    return columns + [_trueskill(metric) for metric in snapshot.metrics if metric.votes]


def choose(columns: Collection[BoardColumn], ids: Collection[str]) -> list[BoardColumn]:
    """With no ids, the usual ones; with the id `all`, every one."""
    wanted = set(ids or (column.id for column in columns if column.is_usual))
    if "count_f1" in wanted:  # On its own it misleads.
        wanted.add("errant")
    return [column for column in columns if wanted & {column.id, "all"}]


def field_of(metric: MetricInfo) -> str:
    """The label less its remarks, which change when a judge is admitted or another is added."""
    _, colon, judge = metric.id.partition(":")
    return metric.id if metric.id in CREDITS else metric.label.partition(" (")[0] + colon + judge


def role_of(metric: MetricInfo, headline: str) -> str:
    """Empty where the label says it already, as a judge's does."""
    if metric.id == headline and headline not in CREDITS:
        return "gives the rank"
    role = "votes" if metric.votes else "advisory" if metric.ranked else "never ranked"
    return "" if f"({role})" in metric.label or metric.id in CREDITS else role


def _figures(
    column: Column,
    value_of: Callable[[Row], float | None],
    rank_of: Callable[[Row], int | None] = lambda _: None,
    **more: Any,
) -> BoardColumn:
    def cell(row: Row) -> Cell:
        if (value := value_of(row)) is None:
            return Cell()
        bounds = row.credits[column.id].interval if more.get("has_bounds") else None
        interval = tuple(map(column.write, bounds or ()))
        return Cell(column.write(value), value, -value, rank_of(row), bounds, interval)

    return BoardColumn(**vars(column), cell=cell, **more)


def _ensemble(snapshot: Snapshot, ensemble: Ensemble) -> BoardColumn:
    column, is_headline = column_of(ensemble), ensemble.id == snapshot.headline
    if ensemble.id == GUARDED and not snapshot.fluent:  # These standings have no error map.
        column = replace(column, explanation=ENSEMBLES[FLUENT].description)
    has_bounds = (ensemble.id == GUARDED or (is_headline and ensemble.id in CREDITS)) and all(
        x.credits[ensemble.id].interval for x in snapshot.rows if ensemble.id in x.credits
    )
    return _figures(
        replace(column, explanation=column.explanation + has_bounds * _ABOUT_INTERVALS),
        lambda row: row.ensemble.of(ensemble.id) if row.ensemble else None,
        lambda row: row.places.of(ensemble.id) if row.places else None,
        field=f"{ensemble.id}_ensemble",
        role="with its 95% interval" if has_bounds else "gives the rank" if is_headline else "",
        is_usual=is_headline or {ensemble.id, snapshot.headline} <= {*CREDITS},
        has_bounds=has_bounds,
    )


def _rank_interval(is_usual: bool) -> BoardColumn:
    def cell(row: Row) -> Cell:
        if not (row.places and row.places.interval):
            return Cell()
        low, high = row.places.interval
        return Cell(f"{low}–{high}", f"{low}–{high}", low + high, bounds=(low, high))

    return BoardColumn(
        RANK_INTERVAL,
        "Absolute rank",
        "The entry's ranks in the absolute ensemble, in 95% of resamples of the lines.",
        decimals=0,
        cell=cell,
        kind="text",
        field="absolute_rank",
        role="95% interval",
        is_usual=is_usual,
        has_bounds=True,
    )


def _metric(metric: MetricInfo, is_usual: bool, headline: str) -> BoardColumn:
    return _figures(
        column_of(metric),
        lambda row: row.score_of(metric.id),
        lambda row: row.places.metrics.get(metric.id) if row.places else None,
        kind="score" if metric.ranked else "diagnostic",
        field=field_of(metric),
        role=role_of(metric, headline),
        is_usual=is_usual,
        metric=metric,
    )


def _rate(metric: MetricInfo, rate: str, is_usual: bool) -> BoardColumn:
    def value_of(row: Row) -> float | None:
        parts = (row.details or {}).get(metric.id)
        # The scorers call 0 out of 0 perfect, which would put doing nothing at the top.
        is_defined = parts and parts["tp"] + parts["fp" if rate == "precision" else "fn"]
        return parts[rate] if parts and is_defined else None

    column = rate_column(metric, rate)
    return _figures(column, value_of, kind="part", is_usual=is_usual, metric=metric)


def _trueskill(metric: MetricInfo) -> BoardColumn:
    explanation = f"The rating that comes of comparing systems line by line on {metric.label}."
    return _figures(
        Column(f"{metric.id}_trueskill", f"{metric.label} TrueSkill", explanation),
        lambda row: (row.relative or {}).get(metric.id),
        lambda row: row.places.relative_metrics.get(metric.id) if row.places else None,
        field=f"{field_of(metric)}_trueskill",
    )


def _practice_rank(row: Row) -> Cell:
    place = row.practice_rank
    return Cell(str(place), place, place) if place else Cell()


def _lead(row: Row) -> Cell:
    if (p := row.p_over_next) is None:
        return Cell()
    text = f"{'yes' if p < 0.05 else 'no'}, p {'' if '<' in format_p(p) else '= '}{format_p(p)}"
    return Cell(text, text, p)


_OF_A_FINAL = [
    BoardColumn(id_, label, explanation, decimals=0, cell=cell, kind="text", is_usual=True)
    for id_, label, cell, explanation in (
        (
            "lead",
            "Reliably above the next",
            _lead,
            "Whether its lead over the entry ranked next is more than chance: p is under 0.05 in "
            "a paired bootstrap over the lines, with no correction for the number of tests.",
        ),
        ("practice_rank", "Practice rank", _practice_rank, "Its place on the practice lines."),
    )
]
