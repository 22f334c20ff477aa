"""BERTScore (Zhang et al. 2020): how close each token's vector is to one in the reference."""

from collections.abc import Sequence

import numpy as np

from scoring.cache import Numbers
from scoring.metrics.base import Line, Metric, MetricInfo, signature
from scoring.models.pinned import PinnedModel
from scoring.models.shelf import ModelShelf, shared

_MODEL = PinnedModel("google-bert/bert-base-uncased", "86b5e0934494bd15c9632b12f734a8a67f723594")
# The bert-score package's layer for this model, and its mean F1 of unrelated sentences there.
_LAYER, _BASELINE = 9, 0.35219112
_PAIRS_AT_ONCE = 256
SETTINGS = {"model": _MODEL, "layer": _LAYER, "idf": "no", "rescaled": "yes"}


class BertScore(Metric):
    info = MetricInfo(
        id="bertscore",
        label="BERTScore",
        description="How alike the line and its closest reference are to BERT, token by token, "
        "averaged over lines. Unrelated sentences get about 0 and the reference 1.",
        signature=signature("bertscore", **SETTINGS),
        decimals=4,
        needs_gold=True,
    )

    def __init__(self, models: ModelShelf) -> None:
        self._models = models

    def score_lines(self, lines: Sequence[Line]) -> Numbers:
        return bertscores(self._models, [(x.hypothesis, x.reference or "") for x in lines])


def bertscores(models: ModelShelf, pairs: Sequence[tuple[str, str]]) -> Numbers:
    """The rescaled F1 of each (text, reference)."""
    from scoring.models.token_vectors import TokenVectors

    scores = []
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        some = pairs[start : start + _PAIRS_AT_ONCE]
        texts = list(dict.fromkeys(x for pair in some for x in pair))
        vectors = shared(TokenVectors, _MODEL, _LAYER, models.device).read(texts)
        scores += [_f1(vectors[text] @ vectors[reference].T) for text, reference in some]
    return (np.array(scores, np.float32) - _BASELINE) / (1 - _BASELINE)


def _f1(cosines: Numbers) -> float:
    """[CLS] and [SEP] can be another token's best match, but don't count themselves."""
    if min(cosines.shape) == 2:
        return 0
    precision, recall = (float(cosines.max(axis)[1:-1].mean()) for axis in (1, 0))
    return 2 * precision * recall / (precision + recall)
