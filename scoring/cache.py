"""Per-line numbers that were computed before, by signature and content hash."""

import hashlib
import logging
import math
import sqlite3
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from json.encoder import encode_basestring_ascii
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from scoring.heap import release_freed_memory

log = logging.getLogger(__name__)

Numbers = NDArray[np.float32]
KEY_BYTES = 16
_CHUNK_ITEMS = 128
_KEYS_PER_QUERY = 500
_Item = TypeVar("_Item")
_Execute = Callable[[sqlite3.Connection], sqlite3.Cursor]


def content_key(*parts: str) -> bytes:
    # What json.dumps(parts) gives, in a third of the time. Stored keys depend on every byte of it.
    text = f"[{', '.join(map(encode_basestring_ascii, parts))}]"
    return hashlib.sha256(text.encode()).digest()[:KEY_BYTES]


class LineCache(Protocol):
    def get(self, signature: str, keys: Sequence[bytes]) -> dict[bytes, Numbers]:
        """The rows that are known; other keys are left out."""

    def put(self, signature: str, rows: Mapping[bytes, Numbers]) -> None:
        """Keep the rows, but for failures. Where a key is known already, the first row stands."""


def _is_failure(row: Numbers) -> bool:
    """A row with no score, which the next try may get."""
    return len(row) > 0 and math.isnan(row[0])


def through_cache(
    cache: LineCache,
    signature: str,
    keys: Mapping[_Item, bytes],
    compute: Callable[[list[_Item]], Numbers],
    report: Callable[[int, int], None] = lambda done, total: None,
) -> dict[_Item, Numbers]:
    """A row for each item. Missing ones are computed and kept in chunks, so a rerun resumes."""
    rows = cache.get(signature, list(keys.values()))
    missing = [item for item, key in keys.items() if key not in rows]
    for start in range(0, len(missing), _CHUNK_ITEMS):
        report(start, len(missing))
        chunk = missing[start : start + _CHUNK_ITEMS]
        new = {keys[item]: row for item, row in zip(chunk, compute(chunk), strict=True)}
        cache.put(signature, new)
        rows.update(new)
        release_freed_memory()
    report(len(missing), len(missing))
    return {item: rows[key] for item, key in keys.items()}


class MemoryCache:
    def __init__(self) -> None:
        self.rows: defaultdict[str, dict[bytes, Numbers]] = defaultdict(dict)

    def get(self, signature: str, keys: Sequence[bytes]) -> dict[bytes, Numbers]:
        known = self.rows[signature]
        return {key: known[key] for key in keys if key in known}

    def put(self, signature: str, rows: Mapping[bytes, Numbers]) -> None:
        for key, row in rows.items():
            if not _is_failure(row):
                self.rows[signature].setdefault(key, row)


class SqlCache(ABC):
    """A cache in a table of (signature, key, numbers), in SQL that SQLite and PostgreSQL share."""

    table: str
    signature_column: str
    placeholder = "?"

    @abstractmethod
    def select(self, query: str, values: tuple[bytes, ...]) -> Sequence[Any]: ...

    @abstractmethod
    def insert(self, statement: str, rows: list[tuple[bytes, ...]]) -> None: ...

    def get(self, signature: str, keys: Sequence[bytes]) -> dict[bytes, Numbers]:
        found, prefix = {}, content_key(signature)
        where = f"FROM {self.table} WHERE {self.signature_column} = {self.placeholder} AND key"
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            some = keys[start : start + _KEYS_PER_QUERY]
            query = f"SELECT key, numbers {where} IN ({self._placeholders(len(some))})"
            for key, packed in self.select(query, (prefix, *some)):
                found[key] = np.frombuffer(packed, "<f4")
        # Earlier releases stored failures, which would stand in the way of a score.
        if failed := {key for key, row in found.items() if _is_failure(row)}:
            self.insert(f"DELETE {where} = {self.placeholder}", [(prefix, key) for key in failed])
        return {key: row for key, row in found.items() if key not in failed}

    def put(self, signature: str, rows: Mapping[bytes, Numbers]) -> None:
        prefix = content_key(signature)
        if kept := {key: row for key, row in rows.items() if not _is_failure(row)}:
            self.insert(
                f"INSERT INTO {self.table} ({self.signature_column}, key, numbers) "
                f"VALUES ({self._placeholders(3)}) ON CONFLICT DO NOTHING",
                [(prefix, key, row.astype("<f4").tobytes()) for key, row in kept.items()],
            )

    def _placeholders(self, count: int) -> str:
        return ",".join([self.placeholder] * count)


class FileCache(SqlCache):
    """A cache that outlives the process, which makes any long run resumable."""

    table, signature_column = "lines", "signature"

    def __init__(self, path: Path) -> None:
        self._path = path
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)

    def select(self, query: str, values: tuple[bytes, ...]) -> Sequence[Any]:
        return self._run(lambda connection: connection.execute(query, values))

    def insert(self, statement: str, rows: list[tuple[bytes, ...]]) -> None:
        self._run(lambda connection: connection.executemany(statement, rows))

    def _run(self, execute: _Execute) -> list[Any]:
        try:
            return self._transaction(execute)
        except sqlite3.DatabaseError as error:
            if not error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise
        aside = self._path.with_name(f"{self._path.name}.damaged")
        with suppress(FileNotFoundError):  # Another process has seen to it.
            self._path.replace(aside)
        log.warning("A damaged cache was set aside as %s. Its lines will be scored again.", aside)
        return self._transaction(execute)

    def _transaction(self, execute: _Execute) -> list[Any]:
        with suppress(FileExistsError):
            self._path.touch(0o600, exist_ok=False)
        with closing(sqlite3.connect(self._path, timeout=60)) as connection, connection:
            connection.execute(
                "CREATE TABLE IF NOT EXISTS lines (signature BLOB, key BLOB, numbers BLOB,"
                " PRIMARY KEY (signature, key)) WITHOUT ROWID"
            )
            return execute(connection).fetchall()
