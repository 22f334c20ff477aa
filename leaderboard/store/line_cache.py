"""The per-line cache in the store, so that scorers need share nothing else."""

from collections.abc import Mapping, Sequence

import numpy as np
from sqlalchemy import select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from leaderboard.store.database import Store
from leaderboard.store.tables import CachedLine
from scoring.cache import LineCache, Numbers, content_key

_KEYS_PER_QUERY = 500


class StoreCache:
    """Rows that only the `local` cache has are copied in, so what `score` did is not done again."""

    def __init__(self, store: Store, local: LineCache | None = None) -> None:
        self._store = store
        self._local = local

    def get(self, signature: str, keys: Sequence[bytes]) -> dict[bytes, Numbers]:
        found = self._get_stored(signature, keys)
        if self._local:
            copied = self._local.get(signature, [key for key in keys if key not in found])
            self.put(signature, copied)
            found |= copied
        return found

    def _get_stored(self, signature: str, keys: Sequence[bytes]) -> dict[bytes, Numbers]:
        query = select(CachedLine.key, CachedLine.numbers).where(
            CachedLine.signature_key == content_key(signature)
        )
        found: dict[bytes, Numbers] = {}
        with self._store.read() as session:
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                some = keys[start : start + _KEYS_PER_QUERY]
                for key, packed in session.execute(query.where(CachedLine.key.in_(some))):
                    found[key] = np.frombuffer(packed, "<f4")
        return found

    def put(self, signature: str, rows: Mapping[bytes, Numbers]) -> None:
        if not rows:
            return
        prefix = content_key(signature)
        values = [
            {"signature_key": prefix, "key": key, "numbers": row.astype("<f4").tobytes()}
            for key, row in rows.items()
        ]
        with self._store.write() as session:
            session.connection().execute(_insert(session).on_conflict_do_nothing(), values)


def merge_cache(source: Session, target: Session) -> None:
    """Where both have a row the source's wins, since it goes with the source's scores."""
    insert = _insert(target)
    upsert = insert.on_conflict_do_update(
        index_elements=["signature_key", "key"], set_={"numbers": insert.excluded.numbers}
    )
    query = select(CachedLine.__table__).execution_options(yield_per=_KEYS_PER_QUERY)
    for rows in source.execute(query).mappings().partitions():
        target.connection().execute(upsert, [dict(row) for row in rows])


def _insert(session: Session) -> sqlite.Insert | postgresql.Insert:
    is_sqlite = session.connection().dialect.name == "sqlite"
    return sqlite.insert(CachedLine) if is_sqlite else postgresql.insert(CachedLine)
