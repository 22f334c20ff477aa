from leaderboard.service import Snapshot
from scoring.metrics.base import MetricInfo


def metrics_of(snapshot: Snapshot) -> list[MetricInfo]:
    return snapshot.line_metrics
