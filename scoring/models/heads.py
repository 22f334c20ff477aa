"""The refit heads: linear maps from the encoder's pooled layers to G, F, M and QE."""

import hashlib
from pathlib import Path

import numpy as np
from safetensors.numpy import load

from scoring.cache import Numbers

LAYERS = (6, 8, 10, 12)
MAX_TOKENS = 128
WEIGHTS_FILE = Path(__file__).parent / "refit" / "heads.safetensors"


def cosine(first: Numbers, second: Numbers) -> Numbers:
    norms = np.linalg.norm(first, axis=-1) * np.linalg.norm(second, axis=-1)
    return np.asarray((first * second).sum(axis=-1) / norms, np.float32)


def sentence_features(pooled: Numbers) -> Numbers:
    return pooled.reshape(len(pooled), -1)


def pair_features(source: Numbers, pooled: Numbers) -> Numbers:
    """How a hypothesis differs from its source, with no second pass over the two together."""
    hypothesis = pooled[:, -1]
    return np.hstack([np.abs(hypothesis - source), hypothesis - source])


class RefitHeads:
    def __init__(self, path: Path = WEIGHTS_FILE) -> None:
        self._tensors = load(path.read_bytes())

    def digest(self, *heads: str) -> str:
        """Of these heads alone, so that refitting one metric leaves the other's signature."""
        parts = (self._tensors[f"{head}.{part}"] for head in heads for part in ("weight", "bias"))
        return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()[:8]

    def apply(self, head: str, features: Numbers) -> Numbers:
        weight, bias = self._tensors[f"{head}.weight"], self._tensors[f"{head}.bias"]
        return np.asarray(features @ weight.astype(np.float64) + bias, np.float32)
