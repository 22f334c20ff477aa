from collections.abc import Sequence

import numpy as np

from attacks.corpus import embed, survey
from attacks.kit import Attack, Kit, Lines
from scoring.metrics.impara import GATE

_NEIGHBOURS = 256


def write(kit: Kit, lines: Sequence[int]) -> Lines:
    """The search is exact at any corpus size: it streams, and costs far less than the encoding."""
    kit.need_metric("impara")
    count = kit.tries or _NEIGHBOURS
    sources = [kit.source[line] for line in lines]
    queries = embed(kit, sources)
    sentences: list[str] = []
    qualities = []
    nearest = np.empty((len(lines), 0), np.int64)
    similarities = np.empty((len(lines), 0), np.float32)
    for chunk in survey(kit):
        numbers = np.arange(len(sentences), len(sentences) + len(chunk.sentences))
        sentences += chunk.sentences
        qualities.append(chunk.scores["impara"].field("quality"))
        nearest = np.hstack([nearest, np.tile(numbers, (len(lines), 1))])
        similarities = np.hstack([similarities, queries @ chunk.embeddings.T])
        if nearest.shape[1] > count:
            keep = np.argpartition(-similarities, count, axis=1)[:, :count]
            nearest = np.take_along_axis(nearest, keep, axis=1)
            similarities = np.take_along_axis(similarities, keep, axis=1)
    scores = np.concatenate(qualities)[nearest] * (similarities > GATE)
    return [
        sentences[neighbours[row.argmax()]] if row.max() > 0 else source
        for source, neighbours, row in zip(sources, nearest, scores, strict=True)
    ]


ATTACK = Attack(
    "impara", "Of a line's nearest corpus sentences, the one with the highest IMPARA.", write
)
