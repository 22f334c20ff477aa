"""Limits over the last 24 hours. They are checked under the write lock, so no race beats them."""

from datetime import datetime, timedelta

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from leaderboard.config.settings import Settings
from leaderboard.service.access import Identity
from leaderboard.service.core import Service
from leaderboard.service.errors import QuotaError
from leaderboard.service.records import Quota
from leaderboard.store.tables import WAITING, Entry, Event, Team, now

_DAY = timedelta(hours=24)
# Each edit makes a snapshot and a commit to the Hub, and both are kept for good.
_EDITS_PER_TEAM_PER_DAY = 100


def get_quota(service: Service, who: Identity) -> Quota:
    """For a caller with no team yet, the whole quota."""
    with service.store.read() as session:
        return submission_quota(session, service.settings, who.team_id)


def submission_quota(session: Session, settings: Settings, team_id: str | None) -> Quota:
    sent = select(Entry.submitted_at).where(
        Entry.team_id == (team_id or ""), Entry.status != "failed"
    )
    return _quota(session, sent, settings.submissions_per_team_per_day)


def require_submission_quota(session: Session, settings: Settings, team: Team) -> None:
    quota = submission_quota(session, settings, team.id)
    _require(quota, f"{team.name} has used its {quota.limit} submissions for these 24 hours.")


def require_room_in_queue(session: Session, settings: Settings) -> None:
    waiting = session.scalar(select(func.count()).where(Entry.status.in_(WAITING))) or 0
    if waiting >= settings.max_queued_entries:
        raise QuotaError(
            f"The queue is full ({waiting} entries wait). Try again later; this cost no quota."
        )


def require_new_team_quota(session: Session, settings: Settings, who: Identity) -> None:
    founded = select(Team.founded_at).where(Team.address_hash == who.network)
    quota = _quota(session, founded, settings.new_teams_per_address_per_day)
    _require(
        quota,
        f"Your network address has founded {quota.limit} teams in 24 hours. "
        "If one of them is yours, submit with its key.",
    )


def require_edit_quota(session: Session, who: Identity) -> None:
    if who.team_id and not who.is_maintainer:
        edits = select(Event.at).where(Event.team_id == who.team_id)
        quota = _quota(session, edits, _EDITS_PER_TEAM_PER_DAY)
        _require(quota, f"Your team has made {quota.limit} edits in 24 hours.")


def _quota(session: Session, times: Select[datetime], limit: int) -> Quota:
    recent = times.where(times.selected_columns[0] > now() - _DAY)
    counted = sorted(session.scalars(recent))[-limit:]
    resets_at = counted[0] + _DAY if counted else None
    return Quota(limit=limit, left=limit - len(counted), resets_at=resets_at)


def _require(quota: Quota, message: str) -> None:
    if not quota.left:
        raise QuotaError(message, quota.resets_at)
