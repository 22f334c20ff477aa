"""Choosing a reply's tokens: always the likeliest that its pattern allows, as llguidance finds."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import torch
from llguidance import LLMatcher, LLTokenizer
from llguidance.hf import from_tokenizer
from torch import Tensor

from scoring.errors import ModelUnavailableError

_CANT_BE_HELD = (
    "This model can't be held to the form of the answer. "
    "Set its `structured_output` to false in GEC_JUDGES."
)


@dataclass
class Reply:
    max_tokens: int
    endings: Collection[int]
    matcher: LLMatcher | None
    tokens: list[int] = field(default_factory=list)

    @property
    def has_ended(self) -> bool:
        return len(self.tokens) >= self.max_tokens or self.tokens[-1] in self.endings

    def add(self, logits: Tensor) -> int:
        scores = logits.cpu().numpy()
        if self.matcher:
            allowed = np.frombuffer(self.matcher.compute_logit_bias(), np.uint8)
            scores = np.where(allowed[: len(scores)], scores, -np.inf)
        token = int(scores.argmax())
        if self.matcher and not self.matcher.consume_token(token):
            raise ModelUnavailableError(_CANT_BE_HELD)
        self.tokens.append(token)
        return token

    def steer(self, written: Tensor, logits: Tensor) -> Tensor:
        """`add`, as a logits processor for `generate`."""
        chosen = torch.full_like(logits, -torch.inf)
        chosen[0, self.add(logits[0])] = 0
        return chosen


class Writer:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._size = max(len(tokenizer), model.config.get_text_config().vocab_size)
        endings = model.generation_config.eos_token_id
        self._endings = np.ravel(tokenizer.eos_token_id if endings is None else endings).tolist()

    def begin(self, pattern: str | None, max_tokens: int) -> Reply:
        if pattern is None:
            return Reply(max_tokens, self._endings, None)
        # Its log would quote the text so far.
        matcher = LLMatcher(self._vocabulary, LLMatcher.grammar_from_regex(pattern), log_level=0)
        return Reply(max_tokens, self._endings, matcher)

    @cached_property
    def _vocabulary(self) -> LLTokenizer:
        try:
            return from_tokenizer(self._tokenizer, self._size, self._endings)
        except ValueError as error:
            raise ModelUnavailableError(_CANT_BE_HELD) from error
