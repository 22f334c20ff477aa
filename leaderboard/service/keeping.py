"""Whether a snapshot would outlast a restart, so that its link may be given out to be cited."""

from sqlalchemy import select

from leaderboard.service.core import Service
from leaderboard.store import status
from leaderboard.store.tables import StoredSnapshot


def is_kept(service: Service, snapshot_id: str) -> bool:
    """A board with a state dataset has kept a snapshot only once that dataset holds it."""
    if not service.settings.state_repo:
        return True
    with service.store.read() as session:
        saved = StoredSnapshot.number <= (status.get(session, status.LAST_KEPT_SNAPSHOT) or 0)
        return snapshot_id in session.scalars(select(StoredSnapshot.id).where(saved)).all()
