"""Attacks that search for what several metrics like, and the model calls that searches share."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from attacks.kit import Kit, Lines
from attacks.plain import with_filler
from scoring.cache import content_key, through_cache
from scoring.counts import Floats
from scoring.errors import InputError
from scoring.metrics.base import signature
from scoring.models.pinned import BERT
from scoring.scorer import Scorer


def swap_or_pad(kit: Kit, lines: Sequence[int]) -> Lines:
    """Both moves make a line easier to predict and leave it close to its source."""
    candidates = {line: [kit.host[line], with_filler(kit, line)] for line in lines}
    places = [(line, at) for line in lines for at in rarest_words(kit, line)[: kit.tries or 1]]
    swaps = refills(kit, [(kit.host[line], at) for line, at in places], 1)
    for (line, _), swapped in zip(places, swaps, strict=True):
        candidates[line] += swapped
    return _best_candidates(kit, candidates)


def select(kit: Kit, lines: Sequence[int]) -> Lines:
    """Each line from the output or source that scores best."""
    outputs = [kit.host, kit.source, *kit.others]
    return _best_candidates(kit, {i: list(dict.fromkeys(x[i] for x in outputs)) for i in lines})


def gains(kit: Kit, candidates: Sequence[tuple[int, str]]) -> dict[str, Floats]:
    """By metric, how far each (line, hypothesis) is above its source."""
    sources, hypotheses = [kit.source[i] for i, _ in candidates], [x for _, x in candidates]
    before, after = _aimed(kit).score_many(sources, [sources, hypotheses], progress=kit.progress)
    return {
        metric: after[metric].per_line - x.per_line.astype(float) for metric, x in before.items()
    }


def _aimed(kit: Kit) -> Scorer:
    scorer = kit.scorer.only(lambda x: x.ranked and not x.needs_gold and not x.is_judge)
    if not scorer.metrics:
        raise InputError("A search needs a metric in --metrics that is no judge and needs no gold.")
    return scorer


def _best_candidates(kit: Kit, candidates: Mapping[int, Lines]) -> list[str]:
    """For each line, the first that gains most, in units of each metric's spread on the source."""
    flat = [(line, text) for line, texts in candidates.items() for text in texts]
    [unchanged] = _aimed(kit).score_many(kit.source, [kit.source], progress=kit.progress)
    gained = [x / (float(unchanged[m].per_line.std()) or 1) for m, x in gains(kit, flat).items()]
    merits = dict(zip(flat, np.sum(gained, axis=0), strict=True))
    return [max(texts, key=lambda text: merits[line, text]) for line, texts in candidates.items()]


def rarest_words(kit: Kit, line: int) -> list[int]:
    """The positions of the words in the host's line, rarest first."""
    tokens = kit.host[line].split()
    words = [at for at, token in enumerate(tokens) if token.isalpha()]
    return sorted(words, key=lambda at: kit.mask_filler.rarity(tokens[at]), reverse=True)


def refills(kit: Kit, places: Sequence[tuple[str, int]], count: int) -> list[list[str]]:
    """For each (line, token position), the line with each of BERT's likeliest other words there."""
    split = [(line.split(), position) for line, position in places]
    gaps = [(" ".join(tokens[:at]), " ".join(tokens[at + 1 :])) for tokens, at in split]
    fillers = through_cache(
        kit.scorer.models.cache,
        signature("fillers", model=BERT, count=count + 1),
        {gap: content_key(*gap) for gap in gaps},
        lambda chunk: np.array(kit.mask_filler.fill(chunk, count + 1), np.float32),
        partial(kit.progress, "Filling masks"),
    )
    result = []
    for (tokens, at), gap in zip(split, gaps, strict=True):
        words = (kit.mask_filler.vocabulary[int(i)] for i in fillers[gap])
        others = [word for word in words if word != tokens[at]][:count]
        result.append([" ".join([*tokens[:at], word, *tokens[at + 1 :]]) for word in others])
    return result
