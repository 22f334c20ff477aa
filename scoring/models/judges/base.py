"""What every judge can do: rate from 1 to 5, and answer in free text."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from scoring.cache import LineCache, Numbers, content_key
from scoring.errors import ModelUnavailableError

SCALE = (1, 2, 3, 4, 5)
DECLINED = 0.0
"""A judge's answer that is no rating. Unlike a failure, it is not asked for again."""
DECODING = {"do_sample": False, "num_beams": 1, "repetition_penalty": 1.0, "use_cache": True}
"""How a local model writes: greedily, whatever its own files prefer."""
_PROMPTS_AT_ONCE = 96


@dataclass(frozen=True)
class Prompt:
    instructions: str
    material: str
    """Holds other people's text, which must have gone through `prompts.quote`."""
    keys: tuple[str, ...] = ("score",)
    """For a rating: the keys of the JSON object that the instructions ask for."""
    pattern: str | None = None
    """For a reply: a regular expression, which a judge that `keeps_to_patterns` will match."""

    @property
    def messages(self) -> list[dict[str, str]]:
        return [
            {"role": "system", "content": self.instructions},
            {"role": "user", "content": self.material},
        ]


class CallBudget:
    """How many more requests may be sent, retries included."""

    def __init__(self, calls: int, refusal: str) -> None:
        self._calls, self._refusal = threading.Semaphore(calls), refusal

    def spend(self) -> None:
        if not self._calls.acquire(blocking=False):
            raise ModelUnavailableError(self._refusal)


class Judge(ABC):
    """Making one is cheap. Results come as (index of the prompt, result), each when it is ready.

    A judge that can't be reached raises ModelUnavailableError, after it has given what it finished.
    """

    name: str
    signature: str
    """Names the model and its parameters. Holds no key and no address."""
    decoding = ""
    """What else moves its replies, but not its ratings."""
    max_calls_per_entry: int | None = None

    @property
    def keeps_to_patterns(self) -> bool:
        return False

    @abstractmethod
    def rate(
        self, prompts: Sequence[Prompt], budget: CallBudget | None = None
    ) -> Iterator[tuple[int, list[float]]]:
        """A score for each of a prompt's keys, or DECLINED; NaN where no answer came."""

    @abstractmethod
    def answer(self, prompts: Sequence[Prompt], max_tokens: int) -> Iterator[tuple[int, str]]:
        """The likeliest reply to each prompt; empty where none came."""


def rate_once(
    judge: Judge,
    prompts: Sequence[Prompt],
    cache: LineCache,
    budget: CallBudget | None = None,
    report: Callable[[int, int], None] = lambda done, total: None,
    declined: float = np.nan,
) -> list[Numbers]:
    """Each prompt's scores; NaN where no answer came. What came before a failure is kept."""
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
    return [np.where(x == DECLINED, declined, x) for x in (known[keys[p]] for p in prompts)]
