from leaderboard.standings.records import Snapshot
from scoring.metrics.base import MetricInfo


def metrics_of(snapshot: Snapshot) -> list[MetricInfo]:
    return snapshot.line_metrics
