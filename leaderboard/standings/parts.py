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
from itertools import accumulate, pairwise

from pydantic_core import to_json
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from leaderboard.standings.placings import PLACING_FIELDS, place
from leaderboard.standings.pool import Measure, measures_in
from leaderboard.standings.records import Row, Snapshot
from leaderboard.store.tables import SnapshotPart, StoredSnapshot

_DAMAGE = (zlib.error, ValueError, LookupError, TypeError)
_NOT_IN_A_ROWS_PART = {*PLACING_FIELDS, "snapshot"}


def keep_parts(session: Session, snapshot: Snapshot) -> bytes:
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


def keep_spare_index(session: Session, snapshot_id: str, index: bytes) -> None:
    """The table of snapshots is append-only, so an index that is damaged there stays so."""
    number = _last_number(session) + 1
    session.add(SnapshotPart(number=number, checksum=snapshot_id.encode(), body=index))


def read(session: Session, stored: StoredSnapshot) -> Snapshot | None:
    """None if it is damaged."""
    spare = select(SnapshotPart.body).where(SnapshotPart.checksum == stored.id.encode())
    for body in (stored.body, session.scalar(spare)):
        with suppress(*_DAMAGE):
            return _assemble(session, stored, body or b"")
    return None


def damaged_snapshots(session: Session) -> list[str]:
    """Their ids. Reads each part once, and assembles only the snapshots that are in doubt."""
    parts = session.execute(select(SnapshotPart.number, SnapshotPart.body))
    sound = {number for number, body in parts if _unpacked(body)}

    def is_sound(stored: StoredSnapshot) -> bool:
        with suppress(*_DAMAGE):
            index = json.loads(zlib.decompress(stored.body))
            return sound >= {*index["shared"], *accumulate(index["row_gaps"])}
        return read(session, stored) is not None

    snapshots = session.scalars(select(StoredSnapshot).order_by(StoredSnapshot.number))
    return [stored.id for stored in snapshots.all() if not is_sound(stored)]


def _assemble(session: Session, stored: StoredSnapshot, body: bytes) -> Snapshot:
    index = json.loads(zlib.decompress(body))
    row_numbers = list(accumulate(index["row_gaps"]))
    query = select(SnapshotPart.number, SnapshotPart.body)
    found = session.execute(query.where(SnapshotPart.number.in_(index["shared"] + row_numbers)))
    parts = {number: json.loads(zlib.decompress(packed)) for number, packed in found}
    heading, (in_pool, up, down), ratings = (parts[number] for number in index["shared"])
    rows = [Row(**parts[number], snapshot=stored.id) for number in row_numbers]
    measures = {
        row_id: Measure(in_pool[i], (up[i], down[i]), {m: mu[i] for m, mu in ratings.items()})
        for i, row_id in enumerate(sorted(row.id for row in rows))
    }
    draft = Snapshot(**heading, id=stored.id, created_at=stored.created_at, rows=rows)
    return place(draft, measures, heading["ensembles"])


def _keep(session: Session, texts: Sequence[bytes]) -> list[int]:
    checksums = [hashlib.sha256(text).digest()[:16] for text in texts]
    query = select(SnapshotPart).where(SnapshotPart.checksum.in_(checksums))
    parts, last = {part.checksum: part for part in session.scalars(query)}, _last_number(session)
    for checksum, text in zip(checksums, texts, strict=True):
        if checksum not in parts:
            last += 1
            parts[checksum] = SnapshotPart(number=last, checksum=checksum, body=zlib.compress(text))
            session.add(parts[checksum])
        elif _unpacked(parts[checksum].body) != text:
            parts[checksum].body = zlib.compress(text)
    return [parts[checksum].number for checksum in checksums]


def _unpacked(body: bytes) -> bytes | None:
    with suppress(*_DAMAGE):
        return zlib.decompress(body)
    return None


def _last_number(session: Session) -> int:
    return session.scalar(select(func.max(SnapshotPart.number))) or 0
