"""Finding the line scores and the snapshots that are gone or can't be read."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.standings.records import Edition, comes_late
from leaderboard.standings.snapshots import damaged_snapshots, newest_stored
from leaderboard.store import contents, status
from leaderboard.store.tables import LIVE, Entry
from scoring.metrics.base import MetricInfo


def missing_line_scores(session: Session, edition: Edition) -> list[tuple[str, MetricInfo]]:
    """The edition's live entries, newest first, with each metric that is lost or still to come."""
    metrics = edition.line_metrics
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


def find_damage(session: Session) -> list[str]:
    """A sentence for each kind of damage, which says how it is mended. Reads the whole store."""
    problems = []
    if entry_ids := _entries_with_lost_scores(session):
        problems.append(
            f"Line scores are gone or unreadable, of the entries {_some(entry_ids)}. "
            "The scorer computes them again: gec-leaderboard work --once"
        )
    damaged, newest = damaged_snapshots(session), newest_stored(session)
    if newest and newest.id in damaged:
        damaged.remove(newest.id)
        problems.append(
            f"The newest snapshot, {newest.id}, is damaged. "
            "The scorer makes the standings again: gec-leaderboard work --once"
        )
    if damaged:
        problems.append(
            f"Earlier snapshots are damaged, so their links fail: {_some(damaged)}. "
            "Those that the scorer's next run does not mend can only come back from a backup."
        )
    return problems


def _entries_with_lost_scores(session: Session) -> list[str]:
    lost = {entry_id for entry_id, _ in contents.unreadable_scores(session)}
    edition = status.get(session, status.EDITION)
    missing = missing_line_scores(session, Edition.model_validate(edition)) if edition else []
    for entry_id, metric in missing:
        if not comes_late(metric) or metric.id in session.get_one(Entry, entry_id).signatures:
            lost.add(entry_id)
    return sorted(lost)


def _some(ids: list[str]) -> str:
    return ", ".join(ids[:5]) + (f" and {len(ids) - 5:,} more" if len(ids) > 5 else "")
