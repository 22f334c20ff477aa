"""Keeping snapshots, and reading them without assembling one for each reader."""

import hashlib
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.standings import parts
from leaderboard.standings.records import Snapshot
from leaderboard.store.database import StoreError
from leaderboard.store.tables import StoredSnapshot

_NEWEST_FIRST = select(StoredSnapshot).order_by(StoredSnapshot.number.desc())
_STAND_INS = 3
_KEPT = 8


class Kept(NamedTuple):
    snapshot: Snapshot
    edition: str
    pool_key: str


def newest_stored(session: Session) -> StoredSnapshot | None:
    return session.scalar(_NEWEST_FIRST.limit(1))


class Snapshots:
    def __init__(self) -> None:
        self._recent: dict[str, Snapshot] = {}

    def newest(self, session: Session) -> Snapshot | None:
        kept = self.newest_kept(session)
        return kept.snapshot if kept else None

    def newest_kept(self, session: Session) -> Kept | None:
        """Until a damaged snapshot is mended, one from just before it stands in."""
        for stored in session.scalars(_NEWEST_FIRST.limit(1 + _STAND_INS)).all():
            if snapshot := self._read(session, stored):
                return Kept(snapshot, stored.edition, stored.pool_key)
        return None

    def by_id(self, session: Session, snapshot_id: str) -> Snapshot | None:
        stored = session.scalar(select(StoredSnapshot).where(StoredSnapshot.id == snapshot_id))
        snapshot = self._read(session, stored) if stored else None
        if stored and not snapshot:
            raise StoreError(
                f"Snapshot {snapshot_id} is damaged. A maintainer can restore it from a backup."
            )
        return snapshot

    def newest_is_damaged(self, session: Session) -> bool:
        """By the store, and not by the copies in memory, which are then forgotten."""
        stored = newest_stored(session)
        if stored is None or parts.read(session, stored):
            return False
        self._recent = {}
        return True

    def add(self, session: Session, draft: Snapshot, edition: str, pool_key: str) -> None:
        """Give the draft an id and keep it, unless it says what the newest snapshot says."""
        index = parts.keep_parts(session, draft)  # First, since that mends any that are damaged.
        stored, text = newest_stored(session), _text_of(draft)
        if stored and (stored.edition, stored.pool_key) == (edition, pool_key):
            newest = self._read(session, stored)
            if newest and _text_of(newest) == text:
                return
        checksum = hashlib.sha256(f"{draft.created_at} {text}".encode()).hexdigest()
        snapshot_id = f"{draft.created_at:%Y%m%d}-{checksum[:10]}"
        parts.keep_spare_index(session, snapshot_id, index)
        session.add(
            StoredSnapshot(
                number=stored.number + 1 if stored else 1,
                id=snapshot_id,
                created_at=draft.created_at,
                edition=edition,
                pool_key=pool_key,
                body=index,
            )
        )

    def _read(self, session: Session, stored: StoredSnapshot) -> Snapshot | None:
        snapshot = self._recent.get(stored.id) or parts.read(session, stored)
        if snapshot:  # A new dict each time, since several threads read it.
            others = [x for x in self._recent.items() if x[0] != stored.id]
            self._recent = dict([*others[-_KEPT:], (stored.id, snapshot)])
        return snapshot


def _text_of(snapshot: Snapshot) -> str:
    """All that it says, apart from its id and its date."""
    return snapshot.model_dump_json(
        exclude={"id": True, "created_at": True, "rows": {"__all__": {"snapshot"}}}
    )
