"""The source lines' vectors in BERT's last layer, as they ship. Every entry needs them.

A sentence can be partly recovered from its vector, and the corpus may not be passed on. So each
vector is shuffled in an order that only its own line gives.
"""

import hashlib
from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from scoring.cache import LineCache, Numbers, content_key, through_cache
from scoring.models.heads import MAX_TOKENS
from scoring.models.pinned import BERT
from scoring.models.shelf import ModelShelf
from scoring.progress import Progress

SIGNATURE = f"source_vector|encoder:{BERT}|tokens:{MAX_TOKENS}"


def look_up(cache: LineCache, sources: Sequence[str]) -> dict[str, Numbers]:
    keys = {content_key(source): source for source in sources}
    rows = cache.get(SIGNATURE, list(keys)) if keys else {}
    return {keys[x]: row[_order(keys[x], len(row))].astype(np.float32) for x, row in rows.items()}


def for_shipping(
    sources: Sequence[str], models: ModelShelf, progress: Progress
) -> dict[bytes, Numbers]:
    """In float16, which halves the file and moves a similarity by less than 0.0001."""

    def shuffled(chunk: list[str]) -> Numbers:
        pairs = zip(chunk, models.encoder.pool(chunk)[:, -1], strict=True)
        return np.stack([row[_order(source, len(row)).argsort()] for source, row in pairs])

    keys = {source: content_key(source) for source in sources}
    rows = through_cache(models.cache, SIGNATURE, keys, shuffled, partial(progress, "Encoding"))
    return {keys[source]: row.astype(np.float16) for source, row in rows.items()}


def _order(source: str, size: int) -> NDArray[np.intp]:
    # Not numpy's generator, whose stream may change between versions.
    stream = hashlib.shake_256(source.encode(errors="surrogatepass")).digest(8 * size)
    return np.frombuffer(stream, "<u8").argsort()
