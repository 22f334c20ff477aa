"""The geometry of the plots. The templates draw them as SVG, in the page's own colours."""

from dataclasses import dataclass
from itertools import cycle
from typing import NamedTuple

from leaderboard.service import Row, Snapshot
from leaderboard.web.views.columns import shown_metrics
from leaderboard.web.views.table import Table, section_of
from scoring.metrics.base import MetricInfo

_LEFT, _RIGHT, _TOP, _BOTTOM = 80, 700, 56, 400
_LABEL_HEIGHT = 15
_MAX_LABELS = (_BOTTOM - _TOP) // _LABEL_HEIGHT
_MAX_TICKS = 16
_NUDGES = (-3, 3, -6, 6)


class Trace(NamedTuple):
    row: Row
    section: str
    points: list[tuple[float, float]]
    label_y: float | None


class RankPlot(NamedTuple):
    axes: list[tuple[float, MetricInfo]]
    ticks: list[tuple[float, int]]
    traces: list[Trace]
    """The pool first, so that the unranked are drawn over it."""


def rank_plot(table: Table) -> RankPlot | None:
    """A line for each row through its rank under each shown metric, if there are two."""
    snapshot, rows = table.snapshot, [line.row for line in table.lines]
    shown = {column.key for column in table.columns}
    metrics = [metric for metric in snapshot.metrics if metric.ranked and metric.id in shown]
    ranks = {row.id: row.places.metrics for row in rows if row.places}
    if len(metrics) < 2 or not ranks:
        return None
    worst = sum(row.rank is not None for row in snapshot.rows) + 1

    def y_of(rank: int) -> float:
        return round(_TOP + (_BOTTOM - _TOP) * (rank - 1) / max(worst - 1, 1), 1)

    step = (_RIGHT - _LEFT) / (len(metrics) - 1)
    axes = [(round(_LEFT + step * index, 1), metric) for index, metric in enumerate(metrics)]
    drawn = [row for row in rows if row.id in ranks]
    # Unranked rows share their ranks with others, and would hide them.
    nudges = dict(zip((row.id for row in drawn if not row.rank), cycle(_NUDGES)))
    points = {
        id_: [(x, y_of(by[metric.id]) + nudges.get(id_, 0)) for x, metric in axes]
        for id_, by in ranks.items()
    }
    labelled = sorted(drawn, key=lambda row: (row.kind != "attack", row.status != "flagged"))
    labels = _spread({row.id: points[row.id][-1][1] for row in labelled[:_MAX_LABELS]})
    return RankPlot(
        axes,
        [(y_of(rank), rank) for rank in range(1, worst + 1, 1 + worst // _MAX_TICKS)],
        [Trace(row, section_of(row), points[row.id], labels.get(row.id)) for row in drawn],
    )


def _spread(wanted: dict[str, float]) -> dict[str, float]:
    """Heights for labels, near those wanted, with no two overlapping."""
    placed = {}
    floor = float(_TOP)
    for index, (key, y) in enumerate(sorted(wanted.items(), key=lambda item: item[1])):
        ceiling = _BOTTOM - _LABEL_HEIGHT * (len(wanted) - 1 - index)
        placed[key] = min(max(y, floor), ceiling)
        floor = placed[key] + _LABEL_HEIGHT
    return placed


@dataclass(frozen=True)
class Profile:
    """An entry's score on one metric, beside the honest baselines' range and the attacks."""

    metric: MetricInfo
    score: float
    honest: tuple[float, float]
    attacks: dict[str, float]

    def percent(self, score: float) -> float:
        """Where a score lies on the strip."""
        scores = [self.score, *self.honest, *self.attacks.values()]
        low, high = min(scores), max(scores)
        return round(100 * (score - low) / (high - low), 2) if high > low else 50


def score_profiles(snapshot: Snapshot, row: Row) -> list[Profile]:
    """Only scores with the snapshot's signatures can be set beside its rows."""
    profiles = []
    for metric in shown_metrics(snapshot):
        score, honest = (row.scores or {}).get(metric.id), snapshot.honest_range(metric.id)
        if score is None or not honest or (row.signatures or {}).get(metric.id) != metric.signature:
            continue
        attacks = {
            attack.name: value
            for attack in snapshot.rows
            if attack.kind == "attack"
            and (value := (attack.scores or {}).get(metric.id)) is not None
        }
        profiles.append(Profile(metric, score, honest, attacks))
    return profiles
