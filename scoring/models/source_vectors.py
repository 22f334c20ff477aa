"""The source lines' vectors in BERT's last layer. Every entry needs them, so they are kept.

A sentence can be partly recovered from its vector, and the corpus may not be passed on. So each
vector is kept shuffled, in an order that only its own line gives.
"""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scoring.cache import Numbers, content_key, through_cache
from scoring.models.heads import MAX_TOKENS
from scoring.models.pinned import BERT
from scoring.models.shelf import ModelShelf

VECTOR_SIGNATURE = f"source_vector|encoder:{BERT}|tokens:{MAX_TOKENS}"


def source_vectors(models: ModelShelf, sources: Sequence[str]) -> Numbers:
    """Those that ship are in float16, which moves a similarity by less than 0.0001."""

    def shuffled(chunk: list[str]) -> Numbers:
        pairs = zip(chunk, models.encoder.pool(chunk)[:, -1], strict=True)
        return np.stack([row[_order(source, len(row)).argsort()] for source, row in pairs])

    keys = {source: content_key(source) for source in sources}
    rows = through_cache(models.cache, VECTOR_SIGNATURE, keys, shuffled)
    return np.array([rows[x][_order(x, len(rows[x]))] for x in sources], np.float32)


def _order(source: str, size: int) -> NDArray[np.intp]:
    # Not numpy's generator, whose stream may change between versions.
    stream = hashlib.shake_256(source.encode(errors="surrogatepass")).digest(8 * size)
    return np.frombuffer(stream, "<u8").argsort()
