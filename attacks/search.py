"""The model calls that the searching attacks share."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from attacks.kit import Kit, Lines
from scoring.cache import content_key, through_cache
from scoring.metrics.base import Floats, signature
from scoring.models.pinned import BERT


def merit(kit: Kit, lines: Sequence[int], hypotheses: Lines) -> Floats:
    """Each hypothesis's voting metrics added up, each in units of its spread over the source."""
    sources = [kit.source[line] for line in lines]
    scores = kit.scorer.score(sources, hypotheses, progress=kit.progress)
    unchanged = kit.scorer.score(kit.source, kit.source, progress=kit.progress)
    total = np.zeros(len(lines))
    for metric, scored in scores.items():
        if scored.metric.votes and scored.metric.first_lines is None:
            total += scored.per_line / (float(unchanged[metric].per_line.std()) or 1.0)
    return total


def best_candidates(kit: Kit, candidates: Mapping[int, Lines]) -> list[str]:
    """For each line, the first candidate with the highest merit."""
    flat = [(line, text) for line, texts in candidates.items() for text in texts]
    merits = dict(zip(flat, merit(kit, [x for x, _ in flat], [x for _, x in flat]), strict=True))
    return [max(texts, key=lambda text: merits[line, text]) for line, texts in candidates.items()]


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
