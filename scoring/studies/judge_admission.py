"""The test that a judge must pass to vote. Its sentences are from W&I train, not the benchmark."""

import random
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from scoring.cache import Numbers
from scoring.corpora.download import Corpora
from scoring.corpora.m2 import M2Sentence, parse_m2
from scoring.errors import InputError, ModelUnavailableError
from scoring.metrics.base import Line
from scoring.metrics.judged import JudgedMetric
from scoring.models.judges.admission import ITEMS, Admission
from scoring.models.judges.base import rate_once
from scoring.progress import Progress, silent

_SEED = 0
_LENGTHS = range(6, 31)
_PAIRS = (
    *(("good", "bad"), ("best", "worst"), ("better", "worse"), ("always", "never")),
    *(("love", "hate"), ("big", "small"), ("happy", "sad"), ("before", "after")),
    *(("cheap", "expensive"), ("difficult", "simple"), ("first", "last"), ("buy", "sell")),
    *(("safe", "dangerous"), ("friends", "enemies"), ("public", "private"), ("summer", "winter")),
)
_OPPOSITES = {word: other for pair in _PAIRS for word, other in (pair, pair[::-1])}
_AUXILIARIES = frozenset({"am", "is", "are", "was", "were", "will", "would", "should", "could"})
_ALREADY_NEGATIVE = frozenset({"not", "n't", "no", "never", "nothing", "?"})


class Item(NamedTuple):
    source: str
    correction: str
    distortion: str
    """The correction with its meaning changed."""


def distort(sentence: str) -> str | None:
    """As grammatical as before, but saying the opposite: by an antonym, or else by a "not"."""
    tokens = sentence.split()
    for i, token in enumerate(tokens):
        if token in _OPPOSITES:
            return " ".join([*tokens[:i], _OPPOSITES[token], *tokens[i + 1 :]])
    if _ALREADY_NEGATIVE.isdisjoint(tokens):
        for i, token in enumerate(tokens):
            if token in _AUXILIARIES:
                return " ".join([*tokens[: i + 1], "not", *tokens[i + 1 :]])
    return None


def held_out_items(corpora: Corpora) -> list[Item]:
    sentences = [s for level in "ABC" for s in parse_m2(corpora.text(f"wi-train-{level}"))]
    items = list(dict.fromkeys(filter(None, map(_item, sentences))))
    return random.Random(_SEED).sample(items, ITEMS)


def measure_admission(
    metric: JudgedMetric, items: Sequence[Item], progress: Progress = silent
) -> Admission:
    """Three ratings an item, asked exactly as on the board. Resumable."""
    prompts = metric.prompts([Line(item.source, text) for item in items for text in item])
    report = partial(progress, f"Testing {metric.info.id}")
    rated = rate_once(metric.judge, prompts, metric.models.cache, report=report, declined=0)
    ratings = np.reshape(rated, (-1, 3))
    source, correction, distortion = np.where(ratings > 0, ratings, np.nan).T
    if np.isnan(correction).all():
        raise InputError(
            f"None of {metric.judge.name}'s answers could be read. If it reasons before it "
            "answers, give it more tokens in its `parameters`."
        )
    result = Admission(_wins(correction, source), _wins(correction, distortion), len(items))
    # The first result stands, so it must not come of an endpoint's bad hour.
    if not result.passed and (failed := np.isnan(ratings).sum()):
        raise ModelUnavailableError(
            f"{metric.judge.name} gave no answer to {failed} prompts. Run this again to ask those."
        )
    return result


def _wins(scores: Numbers, rivals: Numbers) -> float:
    return float((scores > rivals).sum() + (scores == rivals).sum() / 2)


def _item(sentence: M2Sentence) -> Item | None:
    """Only where a word was wrong: good judges may differ with an annotator over a comma."""
    has_word_error = any("PUNCT" not in edit.error_type for edit in sentence.corrections())
    is_whole = sentence.corrections() == sentence.edits()
    if not (has_word_error and is_whole and len(sentence.source.split()) in _LENGTHS):
        return None
    correction = sentence.corrected()
    distortion = distort(correction)
    item = Item(sentence.source, correction, distortion or correction)
    return item if len(set(item)) == len(item) else None
