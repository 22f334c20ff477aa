"""Scribendi (Islam and Magnani 2021): does a small change lower the perplexity?"""

from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz, utils

from scoring.cache import Numbers, content_key
from scoring.metrics.aggregation import Aggregation
from scoring.metrics.base import Line, Metric, MetricInfo, signature
from scoring.models.pinned import GPT2
from scoring.models.shelf import ModelShelf

MIN_SURFACE = 80
# A drop this near 0, over the root of the number of words, is computed again in float32.
_UNSURE = 0.45
SOURCE_SIGNATURE = signature("perplexity", model=GPT2)


def surface_similarity(source: str, hypothesis: str) -> float:
    """In percent: the greater of the Levenshtein ratio and the rounded token sort ratio."""
    sorted_ratio = fuzz.token_sort_ratio(source, hypothesis, processor=utils.default_process)
    return max(fuzz.ratio(source, hypothesis), round(sorted_ratio))


class Scribendi(Metric):
    """Passes a similarity of exactly 0.8, as the published figures do; the paper prints "> 0.8"."""

    def __init__(self, models: ModelShelf) -> None:
        self._models = models
        self.info = MetricInfo(
            id="scribendi",
            label="Scribendi",
            description="Summed over lines: +1 for a change that lowers GPT-2's perplexity and "
            "keeps the line at least 80% alike, −1 for any other change, 0 for none.",
            signature=signature("scribendi", model=GPT2, surface=MIN_SURFACE),
            fields=("score", "log_perplexity_drop"),
            aggregation=Aggregation.SUM,
            votes=True,
            decimals=0,
            margin_field="log_perplexity_drop",
        )

    def score_lines(self, lines: Sequence[Line]) -> Numbers:
        numbers = np.array(
            [(0, 0) if line.hypothesis == line.source else (-1, np.nan) for line in lines],
            np.float32,
        )
        close = {
            i: line
            for i, line in enumerate(lines)
            if numbers[i, 0] and surface_similarity(line.source, line.hypothesis) >= MIN_SURFACE
        }
        losses = self._log_perplexities(
            [line.source for line in close.values()], [line.hypothesis for line in close.values()]
        )
        unsure = [
            text
            for source, text, *_ in close.values()
            if abs(losses[source] - losses[text]) * len(text.split()) ** 0.5 < _UNSURE
        ]
        if unsure and self._models.decides_roughly:
            exact = self._models.language_model.log_perplexities(unsure)
            losses.update(zip(unsure, exact.tolist(), strict=True))
        for i, line in close.items():
            drop = losses[line.source] - losses[line.hypothesis]
            numbers[i] = (1 if drop > 0 else -1, drop)
        return numbers

    def warm(self, sources: Sequence[str]) -> None:
        self._log_perplexities(sources, [])

    def _log_perplexities(
        self, sources: Sequence[str], hypotheses: Sequence[str]
    ) -> dict[str, float]:
        """By text. The sources' are cached, because every entry needs them again.

        A source's is never rough. Beside a new source, neither are the hypotheses, as they then
        share its opening words in one pass.
        """
        keys = {source: content_key(source) for source in sources}
        cached = self._models.cache.get(SOURCE_SIGNATURE, list(keys.values()))
        losses = {text: float(cached[key][0]) for text, key in keys.items() if key in cached}
        if new := [text for text in dict.fromkeys([*sources, *hypotheses]) if text not in losses]:
            rough = keys.keys() <= losses.keys()
            computed = self._models.language_model.log_perplexities(new, rough=rough)
            losses.update(zip(new, computed.tolist(), strict=True))
            rows = {keys[t]: computed[i : i + 1] for i, t in enumerate(new) if t in keys}
            self._models.cache.put(SOURCE_SIGNATURE, rows)
        return losses
