"""The geometry of the plots. The templates draw them as SVG, in the page's own colours."""

from dataclasses import dataclass
from itertools import cycle
from typing import NamedTuple

from leaderboard.standings.columns import BoardColumn
from leaderboard.standings.records import Row, Snapshot
from leaderboard.web.views.table import Table, section_of
from scoring.corpora.description import DO_NOTHING
from scoring.metrics.base import MetricInfo

_LEFT, _RIGHT, _TOP, _BOTTOM = 80, 700, 56, 400
_LABEL_HEIGHT = 15
_MAX_TRACES = (_BOTTOM - _TOP) // _LABEL_HEIGHT
_MAX_TICKS = 16
_NUDGES = (-3, 3, -6, 6)


class Trace(NamedTuple):
    row: Row
    section: str
    points: list[tuple[float, float]]
    label_y: float


class RankPlot(NamedTuple):
    axes: list[tuple[float, BoardColumn]]
    ticks: list[tuple[float, int]]
    traces: list[Trace]
    """The pool first, so that the unranked are drawn over it, and dashed lines over solid ones."""


def rank_plot(table: Table) -> RankPlot | None:
    """A line through the ranks in the shown columns: for the attacks, and the table's top rows."""
    ranked = [i for i, column in enumerate(table.columns) if column.kind == "score"]
    lines = [line for line in table.lines if any(line.cells[i].rank for i in ranked)]
    first = sorted(lines, key=lambda line: line.row.kind != "attack")[:_MAX_TRACES]
    if len(ranked) < 2 or not first:
        return None
    worst = max(line.cells[i].rank or 0 for line in first for i in ranked)

    def y_of(rank: int) -> float:
        return round(_TOP + (_BOTTOM - _TOP) * (rank - 1) / max(worst - 1, 1), 1)

    step = (_RIGHT - _LEFT) / (len(ranked) - 1)
    x_of = {i: round(_LEFT + step * position, 1) for position, i in enumerate(ranked)}
    # Unranked rows share their ranks with others, and would hide them.
    nudges = dict(zip((line.row.id for line in first if not line.row.rank), cycle(_NUDGES)))
    points = {
        row.id: [
            (x, y_of(rank) + nudges.get(row.id, 0))
            for i, x in x_of.items()
            if (rank := cells[i].rank)
        ]
        for row, cells in first
    }
    labels = _spread({row.id: points[row.id][-1][1] for row, _ in first})
    return RankPlot(
        [(x, table.columns[i]) for i, x in x_of.items()],
        [(y_of(rank), rank) for rank in range(1, worst + 1, 1 + worst // _MAX_TICKS)],
        [
            Trace(row, section_of(row), points[row.id], labels[row.id])
            for row, _ in sorted(lines, key=lambda line: section_of(line.row) == "review")
            if row.id in points
        ],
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
    honest: tuple[float, float] | None
    attacks: dict[str, float]

    def percent(self, score: float) -> float:
        """Where a score lies on the strip."""
        scores = [self.score, *(self.honest or ()), *self.attacks.values()]
        low, high = min(scores), max(scores)
        return round(100 * (score - low) / (high - low), 2) if high > low else 50


def score_profiles(snapshot: Snapshot, row: Row) -> list[Profile]:
    """Only scores with the snapshot's signatures can be set beside its rows."""

    def scores(kind: str, metric: MetricInfo) -> dict[str, float]:
        others = (x for x in snapshot.rows if x.kind == kind and x.name != DO_NOTHING)
        return {x.name: value for x in others if (value := x.score_of(metric.id)) is not None}

    profiles = []
    for metric in snapshot.line_metrics:
        score = row.score_of(metric.id)
        if score is not None and row.signature_of(metric.id) == metric.signature:
            honest = scores("baseline", metric).values()
            span = (min(honest), max(honest)) if honest else None
            profiles.append(Profile(metric, score, span, scores("attack", metric)))
    return profiles
