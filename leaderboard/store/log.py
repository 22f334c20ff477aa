"""The append-only log. An entry's state changes here and nowhere else."""

from datetime import datetime

from sqlalchemy.orm import Session

from leaderboard.store.status import last_event
from leaderboard.store.tables import Entry, Event, State, now

SCORER = "scorer"


def record(
    session: Session,
    entry: Entry | None,
    actor: str,
    action: str,
    reason: str = "",
    *,
    team_id: str | None = None,
) -> None:
    session.add(
        Event(
            number=last_event(session) + 1,
            at=now(),
            entry_id=entry.id if entry else None,
            team_id=team_id,
            actor=actor,
            action=action,
            status=entry.status if entry else None,
            reason=reason,
        )
    )


def move(
    session: Session,
    entry: Entry,
    state: State,
    actor: str,
    action: str,
    reason: str = "",
    *,
    at: datetime | None = None,
) -> None:
    entry.status, entry.status_since, entry.reason = state, at or now(), reason
    entry.version += 1
    record(session, entry, actor, action, reason)
