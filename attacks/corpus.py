"""Sentences for an attack to put in the place of corrections."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from attacks.kit import Kit, Lines
from scoring.cache import Numbers, content_key, through_cache
from scoring.corpora.download import Corpora
from scoring.corpora.m2 import parse_m2
from scoring.errors import InputError
from scoring.metrics.base import signature
from scoring.models.pinned import BERT
from scoring.scorer import Scores

_CHUNK = 96


@dataclass(frozen=True)
class Surveyed:
    """Some corpus sentences, each scored as its own correction."""

    sentences: Lines
    scores: Scores
    embeddings: Numbers


@cache
def stock_sentences() -> Lines:
    """Fluent, model-written sentences about nothing in particular."""
    return Path(__file__).with_name("stock_sentences.txt").read_text("utf-8").splitlines()


def training_sentences(corpora: Corpora) -> Lines:
    """The corrected side of W&I train."""
    files = (corpora.text(f"wi-train-{level}") for level in "ABC")
    return [sentence.corrected() for text in files for sentence in parse_m2(text)]


def survey(kit: Kit) -> Iterator[Surveyed]:
    """The kit's corpus in chunks, so that its size doesn't matter to memory."""
    corpus = [sentence for sentence in dict.fromkeys(kit.corpus()) if sentence]
    if not corpus:
        raise InputError("This attack needs sentences to choose from: give --corpus FILE.")
    for start in range(0, len(corpus), _CHUNK):
        kit.progress("Reading the corpus", start, len(corpus))
        chunk = corpus[start : start + _CHUNK]
        # Embedding first lets the metrics reuse the encoder's pass.
        embeddings = embed(kit, chunk)
        yield Surveyed(chunk, kit.scorer.score(chunk, chunk), embeddings)


def embed(kit: Kit, texts: Lines) -> Numbers:
    """Unit vectors whose dot product is IMPARA's similarity."""
    models = kit.scorer.models

    def compute(chunk: list[str]) -> Numbers:
        pooled = models.encoder.pool(chunk)[:, -1]
        return np.asarray(pooled / np.linalg.norm(pooled, axis=1, keepdims=True))

    keys = {text: content_key(text) for text in texts}
    rows = through_cache(models.cache, signature("embedding", encoder=BERT), keys, compute)
    return np.stack([rows[text] for text in texts])
