"""Ratings that are asked for once."""

from collections.abc import Callable, Sequence

import numpy as np

from scoring.cache import LineCache, Numbers, content_key
from scoring.models.judges.base import DECLINED, CallBudget, Judge, Prompt

_PROMPTS_AT_ONCE = 96


def rate_once(
    judge: Judge,
    prompts: Sequence[Prompt],
    cache: LineCache,
    budget: CallBudget | None = None,
    report: Callable[[int, int], None] = lambda done, total: None,
) -> list[Numbers]:
    """Each prompt's scores, or NaN. What a judge finished before it went down is kept."""
    signature = f"ratings|judge:{judge.signature}"
    keys = {p: content_key(p.instructions, p.material, *p.keys) for p in prompts}
    known = cache.get(signature, list(keys.values()))
    waiting = [prompt for prompt, key in keys.items() if key not in known]
    for start in range(0, len(waiting), _PROMPTS_AT_ONCE):
        report(start, len(waiting))
        chunk, new = waiting[start : start + _PROMPTS_AT_ONCE], {}
        try:
            for index, scores in judge.rate(chunk, budget):
                new[keys[chunk[index]]] = np.array(scores, np.float32)
        finally:
            cache.put(signature, new)
        known.update(new)
    return [np.where(x == DECLINED, np.nan, x) for x in (known[keys[p]] for p in prompts)]
