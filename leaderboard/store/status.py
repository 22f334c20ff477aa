"""The key-value table, and the counters that say whether the standings are up to date."""

from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from leaderboard.store.sealed import is_turned
from leaderboard.store.tables import Event, Round, Status

EDITION = "edition"
"""The metrics and the calibration that the scorers are working in."""
EDITION_SEEN_AT = "edition_seen_at"
"""When a scorer that works in that edition was last seen."""
SCORER = "scorer"
"""When a scorer was last seen, and what holds it up."""
LAST_KEPT_SNAPSHOT = "last_kept_snapshot"
"""The number of the newest snapshot in the state dataset."""
PUBLISHING = "publishing"
"""A sentence for the page while publishing is behind; None otherwise."""


def get(session: Session, key: str) -> Any:
    if key == EDITION and is_turned(session):
        return session.scalar(select(Round.edition))
    return session.scalar(select(Status.value).where(Status.key == key))


def put(session: Session, key: str, value: object) -> None:
    session.merge(Status(key=key, value=to_jsonable_python(value)))


def last_event(session: Session) -> int:
    return session.scalar(select(func.max(Event.number))) or 0


def revision(session: Session) -> int:
    """Rises with every change that may alter the standings."""
    return int(get(session, "revision") or 1)


def ranked_revision(session: Session) -> int:
    """The revision that the standings were last checked against."""
    return int(get(session, "ranked_revision") or 0)


def outdate_standings(session: Session) -> None:
    put(session, "revision", revision(session) + 1)


def overtake_standings(session: Session) -> None:
    """Those that are being computed from an earlier state of the store are then thrown away."""
    outdate_standings(session)
    mark_ranked(session, revision(session))
    outdate_standings(session)


def mark_ranked(session: Session, ranked: int) -> None:
    put(session, "ranked_revision", ranked)
