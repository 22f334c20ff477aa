"""The per-line cache in the store, so that scorers need share nothing else."""

from collections.abc import Sequence
from typing import Any

from leaderboard.store.database import Store
from leaderboard.store.tables import CachedLine
from scoring.cache import LineCache, Numbers, SqlCache


class StoreCache(SqlCache):
    """Rows that only the `local` cache has are copied in, so what `score` did is not done again."""

    table, signature_column = CachedLine.__tablename__, "signature_key"

    def __init__(self, store: Store, local: LineCache | None = None) -> None:
        self._store = store
        self._local = local
        self.placeholder = "?" if store.engine.dialect.name == "sqlite" else "%s"

    def get(self, signature: str, keys: Sequence[bytes]) -> dict[bytes, Numbers]:
        found = super().get(signature, keys)
        if self._local:
            copied = self._local.get(signature, [key for key in keys if key not in found])
            self.put(signature, copied)
            found |= copied
        return found

    def select(self, query: str, values: tuple[bytes, ...]) -> Sequence[Any]:
        with self._store.read() as session:
            return session.connection().exec_driver_sql(query, values).all()

    def insert(self, statement: str, rows: list[tuple[bytes, ...]]) -> None:
        with self._store.write() as session:
            session.connection().exec_driver_sql(statement, rows)
