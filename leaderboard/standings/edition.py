"""An edition: a set of metrics with the screening's calibration for them."""

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.standings.records import Record
from leaderboard.store import contents
from leaderboard.store.tables import LIVE, Entry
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


def missing_line_scores(session: Session, edition: Edition) -> list[tuple[str, MetricInfo]]:
    """The edition's live entries, newest first, with each metric that is lost or still to come."""
    metrics = edition.scored_by_line
    stored = {m.id: contents.entries_with_scores(session, m.signature) for m in metrics}
    entries = select(Entry.id, Entry.signatures).where(
        Entry.status.in_(LIVE), Entry.edition == edition.id
    )
    return [
        (entry_id, metric)
        for entry_id, signatures in session.execute(entries.order_by(Entry.submitted_at.desc()))
        for metric in metrics
        if entry_id not in stored[metric.id] or (comes_late(metric) and metric.id not in signatures)
    ]
