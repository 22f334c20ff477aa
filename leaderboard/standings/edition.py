"""An edition: a set of metrics with the screening's calibration for them."""

from pydantic import Field

from leaderboard.standings.records import Record
from scoring.metrics.base import MetricInfo


class Edition(Record):
    """Standings hold one edition, so that scores with different signatures never meet."""

    id: str
    metrics: list[MetricInfo]
    guarded: MetricInfo | None = None
    unavailable: dict[str, str] = Field(default_factory=dict)

    @property
    def scored_by_line(self) -> list[MetricInfo]:
        return [*self.metrics, self.guarded] if self.guarded else self.metrics


def comes_late(metric: MetricInfo) -> bool:
    """A judge is slow, so no entry waits for one that has no say in its rank."""
    return metric.is_judge and not metric.votes
