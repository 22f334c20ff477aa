"""IMPARA (Maeda et al. 2022): estimated quality, if the hypothesis stays close to the source."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from scoring.cache import Numbers
from scoring.metrics.base import Line, Metric, MetricInfo, signature
from scoring.metrics.close_calls import near_their_source
from scoring.models.heads import MAX_TOKENS, cosine, sentence_features
from scoring.models.pinned import BERT, as_it_stood, files_digest, find_checkpoints
from scoring.models.shelf import ModelShelf
from scoring.models.source_vectors import source_vectors

GATE = 0.9
# A similarity this near the gate, or a quality this near its source's, is redone in float32.
_UNSURE = 0.004
# The weights as they stood when Goto et al. (2025) published their figures.
_OFFICIAL = "gotutiyan/IMPARA-QE", date(2025, 9, 30)


def sigmoid(logits: Numbers) -> Numbers:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2), np.float32)


class Impara(Metric):
    """Refit scores order systems much as the published weights do, but on another scale."""

    def __init__(self, models: ModelShelf) -> None:
        self._models = models
        location = models.config.impara_weights
        self._refit = location == "refit"
        if self._refit:
            weights = {"weights": "refit", "heads": models.heads.digest("quality")}
        else:
            location = as_it_stood(*_OFFICIAL) if location == "official" else location
            self._folder = find_checkpoints(location)
            weights = {"weights": "official", "files": files_digest(self._folder)}
        self.info = MetricInfo(
            id="impara",
            label="IMPARA-refit" if self._refit else "IMPARA",
            description="Estimated quality from 0 to 1, averaged over lines; 0 for a line whose "
            f"similarity to its source is {GATE} or less. Uses the {weights['weights']} weights.",
            signature=signature("impara", **weights, encoder=BERT, gate=GATE, tokens=MAX_TOKENS),
            fields=("score", "similarity", "quality"),
            votes=True,
            margin_field="quality",
        )

    def score_lines(self, lines: Sequence[Line]) -> Numbers:
        sources, hypotheses = [x.source for x in lines], [x.hypothesis for x in lines]
        source, encoder = source_vectors(self._models, sources), self._models.encoder
        rows = self._rows(hypotheses, source, encoder.pool(hypotheses, rough=True))
        # The shipped vectors are rounded, so the gate needs this on every processor.
        unsure = np.flatnonzero(abs(rows[:, 1] - GATE) < _UNSURE).tolist()
        if self._refit:
            unsure = sorted({*unsure, *near_their_source(self, self._models, lines, rows, _UNSURE)})
        if unsure:
            texts = [side[i] for side in (sources, hypotheses) for i in unsure]
            source, pooled = np.split(encoder.pool(texts, remember=False), 2)
            rows[unsure] = self._rows(texts[len(unsure) :], source[:, -1], pooled)
        return rows

    def _rows(self, hypotheses: list[str], source: Numbers, pooled: Numbers) -> Numbers:
        similarity = cosine(source, pooled[:, -1])
        if self._refit:
            quality = sigmoid(self._models.heads.apply("quality", sentence_features(pooled)))
        else:
            quality = sigmoid(self._models.classifier(self._folder).predict(hypotheses))
        return np.column_stack([quality * (similarity > GATE), similarity, quality])

    def warm(self, sources: Sequence[str]) -> None:
        source_vectors(self._models, sources)
