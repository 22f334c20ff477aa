"""Keeping snapshots, and reading them without parsing one for each reader."""

import hashlib
import zlib

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.standings.records import Snapshot
from leaderboard.store.tables import StoredSnapshot


def newest_stored(session: Session) -> StoredSnapshot | None:
    return session.scalar(select(StoredSnapshot).order_by(StoredSnapshot.number.desc()).limit(1))


class Snapshots:
    def __init__(self) -> None:
        self._newest: Snapshot | None = None

    def newest(self, session: Session) -> Snapshot | None:
        stored = newest_stored(session)
        snapshot = self._newest = self._parse(stored) if stored else None
        return snapshot

    def by_id(self, session: Session, snapshot_id: str) -> Snapshot | None:
        stored = session.scalar(select(StoredSnapshot).where(StoredSnapshot.id == snapshot_id))
        return self._parse(stored) if stored else None

    def add(self, session: Session, draft: Snapshot, edition: str, pool_key: str) -> None:
        """Give the draft an id and keep it, unless it says what the newest snapshot says."""
        stored, newest = newest_stored(session), self.newest(session)
        if stored and newest and (stored.edition, stored.pool_key) == (edition, pool_key):
            redated = draft.model_copy(update={"created_at": newest.created_at})
            if _named(redated, "").model_dump_json() == _named(newest, "").model_dump_json():
                return
        checksum = hashlib.sha256(draft.model_dump_json().encode()).hexdigest()
        snapshot = _named(draft, f"{draft.created_at:%Y%m%d}-{checksum[:10]}")
        session.add(
            StoredSnapshot(
                number=stored.number + 1 if stored else 1,
                id=snapshot.id,
                created_at=snapshot.created_at,
                edition=edition,
                pool_key=pool_key,
                body=zlib.compress(snapshot.model_dump_json().encode()),
            )
        )

    def _parse(self, stored: StoredSnapshot) -> Snapshot:
        if (known := self._newest) and known.id == stored.id:
            return known
        return Snapshot.model_validate_json(zlib.decompress(stored.body))


def _named(snapshot: Snapshot, snapshot_id: str) -> Snapshot:
    rows = [row.model_copy(update={"snapshot": snapshot_id}) for row in snapshot.rows]
    return snapshot.model_copy(update={"id": snapshot_id, "rows": rows})
