"""The append-only log, and the record of what maintainers have removed."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from leaderboard.store.status import last_event
from leaderboard.store.tables import Entry, Event, Removal, Team, now

SCORER = "scorer"
FORMER_NAME = "former name"
"""Recorded when a team renames its entry. It is hidden only once a maintainer removes the name."""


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


def last_logged(session: Session, entry: Entry, *actions: str) -> Event | None:
    events = select(Event).where(Event.entry_id == entry.id, Event.action.in_(actions))
    return session.scalar(events.order_by(Event.number.desc()).limit(1))


def record_removal(session: Session, owner: Entry | Team, field: str, new: str) -> None:
    """Call it before the field is overwritten."""
    session.add(
        Removal(
            number=(session.scalar(select(func.max(Removal.number))) or 0) + 1,
            entry_id=owner.id if isinstance(owner, Entry) else None,
            team_id=owner.id if isinstance(owner, Team) else None,
            field=field,
            old=owner.name if field in ("name", FORMER_NAME) else "",
            new=new,
        )
    )
