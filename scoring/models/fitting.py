"""Fits the refit heads and writes them with their model card. Reads no evaluation data."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from pathlib import Path

import numpy as np
from safetensors.numpy import save
from scipy.special import expit

from scoring.atomic import write_atomically
from scoring.cache import Numbers, content_key, through_cache
from scoring.corpora.download import Corpora
from scoring.counts import Floats
from scoring.metrics.base import signature
from scoring.metrics.impara import GATE
from scoring.metrics.some import MIX
from scoring.models import fitting_data, heads
from scoring.models.fitting_data import PartialCorrections, Rating
from scoring.models.heads import LAYERS, MAX_TOKENS, cosine, pair_features, sentence_features
from scoring.models.pinned import BERT
from scoring.models.regression import Head, Indices, fit_pairwise, fit_ridge
from scoring.models.shelf import ModelShelf
from scoring.progress import Progress

_SEED = 0
_FOLDS = 5
_CARD_TEMPLATE = Path(__file__).with_name("model_card.md")


@dataclass(frozen=True)
class FittedHead:
    name: str
    head: Head
    data: str
    measure: str
    held_out: float


@dataclass(frozen=True)
class _Rated:
    """TMU-GFM, with the sources' last layer and the hypotheses' pooled layers."""

    ratings: Sequence[Rating]
    source: Numbers
    pooled: Numbers

    def agreement(self, weight: Floats, bias: float) -> float:
        """Pearson of IMPARA's and people's differences between two outputs for one source.

        Pair loss can't choose the penalty: it favours logits so large that the sigmoid hides
        what a correction gains. With too small ones the gate outweighs all corrections.
        """
        passes = cosine(self.source, self.pooled[:, -1]) > GATE
        impara = passes * expit(sentence_features(self.pooled) @ weight + bias)
        people = np.array([(x.grammaticality, x.fluency, x.meaning) for x in self.ratings]) @ MIX
        outputs: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for row, rating in enumerate(self.ratings):
            outputs[rating.source].setdefault(rating.hypothesis, row)
        a, b = np.array([p for x in outputs.values() for p in permutations(x.values(), 2)]).T
        return float(np.corrcoef(impara[a] - impara[b], people[a] - people[b])[0, 1])


def fit_heads(corpora: Corpora, models: ModelShelf, progress: Progress) -> list[FittedHead]:
    """The encoder's outputs go through the shelf's cache, so a second run resumes."""
    ratings = fitting_data.read_ratings(corpora)
    texts = [*(x.source for x in ratings), *(x.hypothesis for x in ratings)]
    source, pooled = np.split(_pool(texts, "TMU-GFM", models, progress), 2)
    rated = _Rated(ratings, source[:, -1], pooled)
    return [*_fit_some(rated, progress), _fit_quality(corpora, rated, models, progress)]


def write_heads(fitted: Sequence[FittedHead], folder: Path) -> None:
    tensors = {}
    for item in fitted:
        tensors[f"{item.name}.weight"] = item.head.weight.astype(np.float32)
        tensors[f"{item.name}.bias"] = np.array([item.head.bias], np.float32)
    rows = "\n".join(
        f"| {x.name} | {x.data} | {x.head.penalty:g} | {x.measure} | {x.held_out:.3f} |"
        for x in fitted
    )
    card = _CARD_TEMPLATE.read_text("utf-8").format(rows=rows, encoder=BERT, folds=_FOLDS)
    write_atomically(folder / heads.WEIGHTS_FILE.name, save(tensors))
    write_atomically(folder / "README.md", card.encode())


def _pool(texts: Sequence[str], corpus: str, models: ModelShelf, progress: Progress) -> Numbers:
    """`Encoder.pool` for a whole corpus, by way of the shelf's cache."""
    name = signature("pooled", encoder=BERT, layers=LAYERS, tokens=MAX_TOKENS)
    keys, report = {x: content_key(x) for x in texts}, partial(progress, f"Encoding {corpus}")
    rows = through_cache(models.cache, name, keys, models.encoder.pool, report)
    return np.reshape([rows[text] for text in texts], (len(texts), len(LAYERS), -1))


def _folds(sources: Sequence[str]) -> Indices:
    """By source, so that no head is tested on a variant of a sentence that it was fitted on."""
    return np.array([int.from_bytes(content_key(source)) % _FOLDS for source in sources])


def _fit_some(rated: _Rated, progress: Progress) -> list[FittedHead]:
    ratings, pooled = rated.ratings, rated.pooled
    folds = _folds([rating.source for rating in ratings])
    features = {
        "grammaticality": sentence_features(pooled),
        "fluency": sentence_features(pooled),
        "meaning": pair_features(rated.source, pooled),
    }
    fitted: list[FittedHead] = []
    for name, x in features.items():
        progress("Fitting SOME", len(fitted), len(features))
        targets = np.array([getattr(rating, name) for rating in ratings])
        head = fit_ridge(x, targets, folds)
        pearson = float(np.corrcoef(head.held_out, targets)[0, 1])
        fitted.append(FittedHead(name, head, f"TMU-GFM, {len(x):,} ratings", "Pearson", pearson))
    return fitted


def _fit_quality(
    corpora: Corpora, rated: _Rated, models: ModelShelf, progress: Progress
) -> FittedHead:
    sentences = fitting_data.read_partial_corrections(corpora, _SEED)
    texts = [sentence.text(subset) for sentence in sentences for subset in sentence.subsets]
    pooled = _pool(texts, "JFLEG", models, progress)
    pairs, shares, sources = [], [], []
    first = 0
    for sentence in sentences:
        ordered = _order_by_impact(sentence, pooled[first : first + len(sentence.subsets), -1])
        pairs += [(first + better, first + worse) for better, worse in ordered]
        # Each sentence counts once, however many pairs its edits allow.
        shares += [1 / len(ordered) for _ in ordered]
        sources += [sentence.source] * len(ordered)
        first += len(sentence.subsets)
    progress("Fitting IMPARA", 0, 1)
    features, folds = sentence_features(pooled), _folds(sources)
    head = fit_pairwise(features, np.array(pairs), np.array(shares), folds, rated.agreement)
    accuracy = float(np.average(head.held_out > 0, weights=shares))
    return FittedHead("quality", head, f"JFLEG, {len(pairs):,} pairs", "Pair accuracy", accuracy)


def _order_by_impact(sentence: PartialCorrections, embeddings: Numbers) -> list[tuple[int, int]]:
    """Pairs of subset indices, the one with the greater total impact first."""
    by_subset = dict(zip(sentence.subsets, embeddings, strict=True))
    whole = sentence.everything
    impacts = [1 - float(cosine(by_subset[whole], by_subset[whole - {i}])) for i in sorted(whole)]
    totals = [sum(impacts[i] for i in subset) for subset in sentence.subsets]
    return [(a, b) for a, b in permutations(range(len(totals)), 2) if totals[a] > totals[b] + 1e-5]
