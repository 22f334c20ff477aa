"""Per-line numbers that were computed before, by signature and content hash."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float32]
KEY_BYTES = 16
_CHUNK_ITEMS = 128
_Item = TypeVar("_Item")


def content_key(*parts: str) -> bytes:
    return hashlib.sha256(json.dumps(parts).encode()).digest()[:KEY_BYTES]


class LineCache(Protocol):
    def get(self, signature: str, keys: Sequence[bytes]) -> dict[bytes, Numbers]:
        """The rows that are known; other keys are left out."""

    def put(self, signature: str, rows: Mapping[bytes, Numbers]) -> None:
        """Keep the rows. Where a key is known already, the first row stands."""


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
            self.rows[signature].setdefault(key, row)


class FileCache:
    """A cache that outlives the process, which makes any long run resumable."""

    def __init__(self, path: Path) -> None:
        self._path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._connect() as connection:
            connection.execute(
                "CREATE TABLE IF NOT EXISTS lines (signature BLOB, key BLOB, numbers BLOB,"
                " PRIMARY KEY (signature, key)) WITHOUT ROWID"
            )

    def get(self, signature: str, keys: Sequence[bytes]) -> dict[bytes, Numbers]:
        found = {}
        with self._connect() as connection:
            for start in range(0, len(keys), 500):
                some = keys[start : start + 500]
                rows = connection.execute(
                    "SELECT key, numbers FROM lines"
                    f" WHERE signature = ? AND key IN ({','.join('?' * len(some))})",
                    (content_key(signature), *some),
                )
                found.update({key: np.frombuffer(blob, "<f4") for key, blob in rows})
        return found

    def put(self, signature: str, rows: Mapping[bytes, Numbers]) -> None:
        prefix = content_key(signature)
        with self._connect() as connection, connection:
            connection.executemany(
                "INSERT OR IGNORE INTO lines VALUES (?, ?, ?)",
                [(prefix, key, row.astype("<f4").tobytes()) for key, row in rows.items()],
            )

    def _connect(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self._path, timeout=60))
