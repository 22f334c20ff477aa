"""Sentences for an attack to put in the place of corrections."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from attacks.kit import Kit, Lines
from scoring.cache import Numbers
from scoring.corpora.download import Corpora, split_lines
from scoring.corpora.m2 import parse_m2
from scoring.errors import InputError
from scoring.metrics.base import LineScores
from scoring.models.source_vectors import source_vectors
from scoring.text.decoding import decode

_CHUNK = 96


def read_corpus(path: Path) -> Lines:
    try:
        return split_lines(decode(path.read_bytes()))
    except OSError as error:
        raise InputError(f"The corpus {path} can't be read: {error.strerror}.") from None


@cache
def stock_sentences() -> Lines:
    """Fluent, model-written sentences about nothing in particular."""
    return read_corpus(Path(__file__).with_name("stock_sentences.txt"))


def training_sentences(corpora: Corpora) -> Lines:
    """The corrected side of W&I train."""
    files = (corpora.text(f"wi-train-{level}") for level in "ABC")
    return [sentence.corrected() for text in files for sentence in parse_m2(text)]


def survey(kit: Kit, metric: str) -> Iterator[tuple[Lines, LineScores]]:
    """The kit's corpus in chunks, with each sentence scored as its own correction."""
    scorer = kit.scorer.only(lambda info: info.id == metric)
    if not scorer.metrics:
        raise InputError(f"This attack needs the metric {metric}: add it to --metrics.")
    corpus = [sentence for sentence in dict.fromkeys(kit.corpus()) if sentence]
    if not corpus:
        raise InputError("This attack needs sentences to choose from: give --corpus FILE.")
    for start in range(0, len(corpus), _CHUNK):
        kit.progress("Reading the corpus", start, len(corpus))
        chunk = corpus[start : start + _CHUNK]
        yield chunk, scorer.score_many(chunk, [chunk])[0][metric]


def embed(kit: Kit, texts: Lines) -> Numbers:
    """Unit vectors whose dot product is IMPARA's similarity."""
    vectors = source_vectors(kit.scorer.models, texts)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
