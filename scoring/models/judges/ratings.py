"""Ratings that are asked for once."""

from collections.abc import Sequence

import numpy as np

from scoring.cache import LineCache, Numbers, content_key
from scoring.models.judges.base import CallBudget, Judge, Prompt


def rate_once(
    judge: Judge, prompts: Sequence[Prompt], cache: LineCache, budget: CallBudget | None = None
) -> list[Numbers]:
    """Each prompt's scores. What a judge finished before it went down is kept for the next try."""
    signature = f"ratings|judge:{judge.signature}"
    keys = {p: content_key(p.instructions, p.material, *p.keys) for p in prompts}
    known = cache.get(signature, list(keys.values()))
    waiting = [prompt for prompt, key in keys.items() if key not in known]
    new = {}
    try:
        for index, scores in judge.rate(waiting, budget) if waiting else ():
            new[keys[waiting[index]]] = np.array(scores, np.float32)
    finally:
        if new:
            cache.put(signature, new)
    known.update(new)
    return [known[keys[prompt]] for prompt in prompts]
