"""The model calls that the searching attacks share."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from attacks.kit import Kit, Lines
from scoring.cache import content_key, through_cache
from scoring.errors import InputError
from scoring.metrics.base import Floats, signature
from scoring.models.pinned import BERT
from scoring.scorer import Scorer


def gains(kit: Kit, lines: Sequence[int], hypotheses: Lines) -> dict[str, Floats]:
    """By metric, how far each hypothesis is above its source."""
    sources = [kit.source[line] for line in lines]
    before, after = _aimed(kit).score_many(sources, [sources, hypotheses], progress=kit.progress)
    return {
        metric: after[metric].per_line - x.per_line.astype(float) for metric, x in before.items()
    }


def merit(kit: Kit, lines: Sequence[int], hypotheses: Lines) -> Floats:
    """The gains added up, each in units of its metric's spread over the source."""
    unchanged = _aimed(kit).score(kit.source, kit.source, progress=kit.progress)
    total = np.zeros(len(lines))
    for metric, gain in gains(kit, lines, hypotheses).items():
        total += gain / (float(unchanged[metric].per_line.std()) or 1.0)
    return total


def _aimed(kit: Kit) -> Scorer:
    scorer = kit.scorer.only(lambda x: x.ranked and not x.needs_gold and not x.is_judge)
    if not scorer.metrics:
        raise InputError("A search needs a metric in --metrics that is no judge and needs no gold.")
    return scorer


def best_candidates(kit: Kit, candidates: Mapping[int, Lines]) -> list[str]:
    """For each line, the first candidate with the highest merit."""
    flat = [(line, text) for line, texts in candidates.items() for text in texts]
    merits = dict(zip(flat, merit(kit, [x for x, _ in flat], [x for _, x in flat]), strict=True))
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
    result = []
    for (tokens, at), words in zip(split, _fillers(kit, gaps, count + 1), strict=True):
        others = [word for word in words if word != tokens[at]][:count]
        result.append([" ".join([*tokens[:at], word, *tokens[at + 1 :]]) for word in others])
    return result


def _fillers(kit: Kit, gaps: Sequence[tuple[str, str]], count: int) -> list[list[str]]:
    rows = through_cache(
        kit.scorer.models.cache,
        signature("fillers", model=BERT, count=count),
        {gap: content_key(*gap) for gap in gaps},
        lambda chunk: np.array(kit.mask_filler.fill(chunk, count), np.float32),
        partial(kit.progress, "Filling masks"),
    )
    return [[kit.mask_filler.vocabulary[int(i)] for i in rows[gap]] for gap in gaps]
