"""The baselines' per-line numbers that come with the package: hashes and numbers, no text."""

import io
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from scoring.atomic import write_atomically
from scoring.cache import KEY_BYTES, LineCache, MemoryCache, Numbers, content_key

# A folder for each benchmark, and in it a file for each signature.
FOLDER = Path(__file__).parent / "line_scores"


class WithShippedScores:
    """Looks in the shipped files first, then in `fallback`, which also takes all new rows."""

    def __init__(self, fallback: LineCache) -> None:
        self._fallback = fallback

    def get(self, signature: str, keys: Sequence[bytes]) -> dict[bytes, Numbers]:
        shipped = _load(signature)
        found = {key: shipped[key] for key in keys if key in shipped}
        rest = [key for key in keys if key not in found]
        return found | self._fallback.get(signature, rest) if rest else found

    def put(self, signature: str, rows: Mapping[bytes, Numbers]) -> None:
        self._fallback.put(signature, rows)


class Recording:
    """Passes through to a cache and keeps every row that goes by, ready for `write_shipped`."""

    def __init__(self, inner: LineCache) -> None:
        self._inner = inner
        self.seen = MemoryCache()

    def get(self, signature: str, keys: Sequence[bytes]) -> dict[bytes, Numbers]:
        rows = self._inner.get(signature, keys)
        self.seen.put(signature, rows)
        return rows

    def put(self, signature: str, rows: Mapping[bytes, Numbers]) -> None:
        self._inner.put(signature, rows)
        self.seen.put(signature, rows)


def write_shipped(rows_by_signature: Mapping[str, Mapping[bytes, Numbers]], folder: Path) -> None:
    """Replace what `folder` holds for these metrics. Other metrics' files stay."""
    for metric in map(_metric_name, rows_by_signature):
        for path in folder.glob(f"{metric}-*.npz"):
            path.unlink()
    for signature, rows in rows_by_signature.items():
        keys = sorted(rows)
        content = io.BytesIO()
        np.savez_compressed(
            content,
            signature=signature,
            keys=np.frombuffer(b"".join(keys), np.uint8),
            numbers=np.stack([rows[key] for key in keys]),
        )
        write_atomically(folder / _file_name(signature), content.getvalue())


def _metric_name(signature: str) -> str:
    return "".join(c for c in signature.partition("|")[0] if c.isalnum() or c == "_")


def _file_name(signature: str) -> str:
    return f"{_metric_name(signature)}-{content_key(signature).hex()[:12]}.npz"


@cache
def _load(signature: str) -> dict[bytes, Numbers]:
    rows: dict[bytes, Numbers] = {}
    for path in FOLDER.glob(f"*/{_file_name(signature)}"):
        with np.load(path) as arrays:
            keys, numbers = arrays["keys"].tobytes(), arrays["numbers"]
        rows.update({keys[i * KEY_BYTES : (i + 1) * KEY_BYTES]: x for i, x in enumerate(numbers)})
    return rows
