"""How a snapshot is stored, so that the store grows with the entries and not with their square.

A new entry moves most ranks, but no other row's own figures. So a snapshot is a short index of
parts, each kept once: a heading, the pool's measures, and the rows without their places. The
places are worked out from these when it is read.
"""

import hashlib
import json
import zlib
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, count, pairwise
from typing import NamedTuple

from pydantic_core import to_json
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from leaderboard.standings.placings import PLACING_FIELDS, place
from leaderboard.standings.pool import Measure, measures_in
from leaderboard.standings.records import Row, Snapshot
from leaderboard.store.database import StoreError
from leaderboard.store.tables import SnapshotPart, StoredSnapshot

_NEWEST_FIRST = select(StoredSnapshot).order_by(StoredSnapshot.number.desc())
_STAND_INS = 3
_KEPT = 8
_DAMAGE = (zlib.error, ValueError, LookupError, TypeError)
_NOT_IN_A_ROWS_PART = {*PLACING_FIELDS, "snapshot"}


class Kept(NamedTuple):
    snapshot: Snapshot
    edition: str
    pool_key: str


def newest_stored(session: Session) -> StoredSnapshot | None:
    return session.scalar(_NEWEST_FIRST.limit(1))


def damaged_snapshots(session: Session) -> list[str]:
    """Their ids. Reads each part once, and assembles only the snapshots that are in doubt."""
    parts = session.execute(select(SnapshotPart.number, SnapshotPart.body))
    sound = {number for number, body in parts if _unpacked(body)}

    def is_sound(stored: StoredSnapshot) -> bool:
        with suppress(*_DAMAGE):
            index = json.loads(zlib.decompress(stored.body))
            return sound >= {*index["shared"], *accumulate(index["row_gaps"])}
        return _load(session, stored) is not None

    snapshots = session.scalars(select(StoredSnapshot).order_by(StoredSnapshot.number))
    return [stored.id for stored in snapshots.all() if not is_sound(stored)]


class Snapshots:
    """Remembers the last few, so that none is assembled for each reader."""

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
        if stored is None or _load(session, stored):
            return False
        self._recent = {}
        return True

    def add(self, session: Session, draft: Snapshot, edition: str, pool_key: str) -> str:
        """Keep the draft, unless it says what the newest snapshot says. Returns its id."""
        index = _keep_parts(session, draft)  # First, since that mends any that are damaged.
        stored, text = newest_stored(session), _text_of(draft)
        if stored and (stored.edition, stored.pool_key) == (edition, pool_key):
            newest = self._read(session, stored)
            if newest and _text_of(newest) == text:
                return stored.id
        checksum = hashlib.sha256(f"{draft.created_at} {text}".encode()).hexdigest()
        snapshot_id = f"{draft.created_at:%Y%m%d}-{checksum[:10]}"
        # The table of snapshots is append-only, so an index that is damaged there needs a spare.
        spare = SnapshotPart(number=_next_part(session), checksum=snapshot_id.encode(), body=index)
        session.add(spare)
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
        return snapshot_id

    def _read(self, session: Session, stored: StoredSnapshot) -> Snapshot | None:
        snapshot = self._recent.get(stored.id) or _load(session, stored)
        if snapshot:  # A new dict each time, since several threads read it.
            others = [x for x in self._recent.items() if x[0] != stored.id]
            self._recent = dict([*others[-_KEPT:], (stored.id, snapshot)])
        return snapshot


def _text_of(snapshot: Snapshot) -> str:
    """All that it says, apart from its id and its date."""
    return snapshot.model_dump_json(
        exclude={"id": True, "created_at": True, "rows": {"__all__": {"snapshot"}}}
    )


def _keep_parts(session: Session, snapshot: Snapshot) -> bytes:
    """Store the parts that are new or damaged, and return the index."""
    rows = sorted(snapshot.rows, key=lambda row: row.id)
    measures = measures_in(rows).values()
    heading = snapshot.model_dump(exclude={"id", "created_at", "rows", "is_kept"})
    # Column by column, which compresses best.
    shared = [
        heading | {"ensembles": sorted(ensemble.id for ensemble in snapshot.ensembles)},
        list(zip(*((x.in_pool, *(x.spread or ())) for x in measures), strict=True)),
        {metric: [x.ratings[metric] for x in measures] for metric in rows[0].relative or ()},
    ]
    texts = [row.model_dump_json(exclude=_NOT_IN_A_ROWS_PART).encode() for row in rows]
    numbers = _keep(session, [*map(to_json, shared), *texts])
    gaps = [b - a for a, b in pairwise([0, *sorted(numbers[len(shared) :])])]
    return zlib.compress(to_json({"shared": numbers[: len(shared)], "row_gaps": gaps}))


def _load(session: Session, stored: StoredSnapshot) -> Snapshot | None:
    """None if it is damaged."""
    spare = select(SnapshotPart.body).where(SnapshotPart.checksum == stored.id.encode())
    for body in (stored.body, session.scalar(spare)):
        with suppress(*_DAMAGE):
            return _assemble(session, stored, body or b"")
    return None


def _assemble(session: Session, stored: StoredSnapshot, body: bytes) -> Snapshot:
    index = json.loads(zlib.decompress(body))
    row_numbers = list(accumulate(index["row_gaps"]))
    query = select(SnapshotPart.number, SnapshotPart.body)
    found = session.execute(query.where(SnapshotPart.number.in_(index["shared"] + row_numbers)))
    parts = {number: json.loads(zlib.decompress(packed)) for number, packed in found}
    heading, (in_pool, *ends), ratings = (parts[number] for number in index["shared"])
    rows = [Row(**parts[number], snapshot=stored.id) for number in row_numbers]
    spreads = dict(enumerate(zip(*ends, strict=True)))  # There are none where no metric votes.
    measures = {
        row_id: Measure(in_pool[i], spreads.get(i), {m: mu[i] for m, mu in ratings.items()})
        for i, row_id in enumerate(sorted(row.id for row in rows))
    }
    draft = Snapshot(**heading, id=stored.id, created_at=stored.created_at, rows=rows)
    return place(draft, measures, heading["ensembles"])


def _keep(session: Session, texts: Sequence[bytes]) -> list[int]:
    checksums = [hashlib.sha256(text).digest()[:16] for text in texts]
    query = select(SnapshotPart).where(SnapshotPart.checksum.in_(checksums))
    parts = {part.checksum: part for part in session.scalars(query)}
    numbers = count(_next_part(session))
    for checksum, text in zip(checksums, texts, strict=True):
        if checksum not in parts:
            parts[checksum] = SnapshotPart(number=next(numbers), checksum=checksum, body=b"")
            session.add(parts[checksum])
        if _unpacked(parts[checksum].body) != text:
            parts[checksum].body = zlib.compress(text)
    return [parts[checksum].number for checksum in checksums]


def _unpacked(body: bytes) -> bytes | None:
    with suppress(*_DAMAGE):
        return zlib.decompress(body)
    return None


def _next_part(session: Session) -> int:
    return (session.scalar(select(func.max(SnapshotPart.number))) or 0) + 1
