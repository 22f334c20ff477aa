"""SOME (Yoshimura et al. 2020): grammaticality, fluency and meaning, as people rated them."""

from collections.abc import Sequence

import numpy as np

from scoring.cache import Numbers
from scoring.metrics.base import Line, Metric, MetricInfo, signature
from scoring.metrics.close_calls import near_their_source
from scoring.models.heads import MAX_TOKENS, pair_features, sentence_features
from scoring.models.pinned import BERT, files_digest, find_checkpoints
from scoring.models.shelf import ModelShelf
from scoring.models.source_vectors import source_vectors

MIX = (0.55, 0.43, 0.02)
# The published archive spells the first one this way.
_PUBLISHED_FOLDERS = ("grammer", "fluency", "meaning")
# A score this near its source's is computed again in float32.
_UNSURE = 0.003


def _mix(ratings: list[Numbers]) -> Numbers:
    parts = (np.column_stack(ratings) - 1) / 3
    return np.column_stack([parts @ MIX, parts]).astype(np.float32)


class Some(Metric):
    """Refit scores order systems much as the published weights do, but on another scale."""

    def __init__(self, models: ModelShelf) -> None:
        self._models = models
        self._refit = models.config.some_weights == "refit"
        if self._refit:
            heads = models.heads.digest("grammaticality", "fluency", "meaning")
            weights = {"weights": "refit", "heads": heads, "encoder": BERT}
        else:
            root = find_checkpoints(models.config.some_weights)
            self._folders = [root / name for name in _PUBLISHED_FOLDERS]
            files = files_digest(*self._folders)
            weights = {"weights": "official", "files": files, "tokenizer": BERT}
        self.info = MetricInfo(
            id="some",
            label="SOME-refit" if self._refit else "SOME",
            description="Predicted human ratings, averaged over lines: 0.55 grammaticality + 0.43 "
            f"fluency + 0.02 meaning kept. Uses the {weights['weights']} weights.",
            signature=signature("some", **weights, mix=",".join(map(str, MIX)), tokens=MAX_TOKENS),
            fields=("score", "grammaticality", "fluency", "meaning"),
            votes=True,
        )

    def score_lines(self, lines: Sequence[Line]) -> Numbers:
        sources, hypotheses = [x.source for x in lines], [x.hypothesis for x in lines]
        if not self._refit:
            return _mix(self._rate_official(sources, hypotheses))
        source = source_vectors(self._models, sources)
        rows = _mix(self._rate_refit(source, self._models.encoder.pool(hypotheses, rough=True)))
        if unsure := near_their_source(self, self._models, lines, rows, _UNSURE):
            exact = self._models.encoder.pool([hypotheses[i] for i in unsure], remember=False)
            rows[unsure] = _mix(self._rate_refit(source[unsure], exact))
        return rows

    def warm(self, sources: Sequence[str]) -> None:
        if self._refit:
            source_vectors(self._models, sources)

    def _rate_refit(self, source: Numbers, pooled: Numbers) -> list[Numbers]:
        heads = self._models.heads
        return [
            heads.apply("grammaticality", sentence_features(pooled)),
            heads.apply("fluency", sentence_features(pooled)),
            heads.apply("meaning", pair_features(source, pooled)),
        ]

    def _rate_official(self, sources: list[str], hypotheses: list[str]) -> list[Numbers]:
        # The published checkpoints go with BERT's tokeniser, whatever their folders hold.
        grammaticality, fluency, meaning = (self._models.classifier(x, BERT) for x in self._folders)
        return [
            grammaticality.predict(hypotheses),
            fluency.predict(hypotheses),
            meaning.predict(sources, hypotheses),
        ]
