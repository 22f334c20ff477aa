"""A transformers model that reads prompts: for the next digit, or to write a reply."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from jinja2 import TemplateError
from llguidance import LLMatcher, LLTokenizer
from llguidance.hf import from_tokenizer
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

from scoring.errors import ModelUnavailableError
from scoring.heap import release_freed_memory
from scoring.models.judges.base import DECODING, SCALE, Prompt
from scoring.models.pinned import quietly
from scoring.models.runtime import computing, load_model

_RATINGS_AT_ONCE = 4
# Each step reads all the weights, so it should serve many replies. But all wait for the longest.
_REPLIES_AT_ONCE = 10
_CANT_BE_HELD = (
    "This model can't be held to the form of the answer. "
    "Set its `structured_output` to false in GEC_JUDGES."
)


class ChatModel:
    auto_class: Any = AutoModelForCausalLM
    keeps_to_patterns = True

    def __init__(self, folder: Path, device: torch.device) -> None:
        self._device = device
        self._model, self._tokenizer = load_model(self.auto_class, folder, device)
        endings = self._model.generation_config.eos_token_id or self._tokenizer.eos_token_id
        self._endings = np.ravel(endings).tolist()
        self._tokenizer.pad_token_id = self._endings[0]
        self._tokenizer.padding_side = "left"
        written = [self._encode(self._rating("score", digit)) for digit in SCALE]
        self._digits = [tokens[-1] for tokens in written]
        if len(set(self._digits)) < len(SCALE) or len({tuple(t[:-1]) for t in written}) > 1:
            raise ModelUnavailableError(f"The model in {folder} has no token for each digit.")

    def expected_scores(self, questions: Sequence[tuple[Prompt, str]]) -> list[float]:
        """For each (prompt, key), the mean of the five digits. NaN if it is too long to read."""
        contexts = [self._question(prompt, key) for prompt, key in questions]
        scores = np.full(len(contexts), np.nan)
        for batch in self._batches(contexts, _RATINGS_AT_ONCE, room=1):
            [logits] = self._generate([contexts[i] for i in batch], 1, output_logits=True).logits
            scores[batch] = logits[:, self._digits].softmax(dim=-1).cpu().numpy() @ SCALE
        return list(map(float, scores))

    def replies(self, prompts: Sequence[Prompt], max_tokens: int) -> Iterator[tuple[int, str]]:
        """Empty where the prompt leaves no room for one."""
        contexts = [self._request(prompt) for prompt in prompts]
        batches = self._batches(contexts, _REPLIES_AT_ONCE, room=max_tokens)
        yield from ((i, "") for i in set(range(len(prompts))).difference(*batches))
        for batch in batches:
            steer = partial(_keep_to_patterns, [self._matcher(prompts[i]) for i in batch])
            own = [contexts[i] for i in batch]
            tokens = self._generate(own, max_tokens, logits_processor=[steer]).sequences
            start = 0 if self._model.config.is_encoder_decoder else max(map(len, own))
            release_freed_memory()
            texts = self._tokenizer.batch_decode(tokens[:, start:], skip_special_tokens=True)
            yield from zip(batch, texts, strict=True)

    def _batches(self, contexts: list[list[int]], size: int, room: int) -> list[list[int]]:
        """The indices of the contexts that leave so much room, with like lengths together."""
        fitting = [i for i, tokens in enumerate(contexts) if self._fits(len(tokens), room)]
        fitting.sort(key=lambda i: len(contexts[i]))
        return [fitting[start : start + size] for start in range(0, len(fitting), size)]

    def _generate(self, contexts: list[list[int]], max_tokens: int, **options: Any) -> Any:
        with quietly(), computing():
            inputs = self._tokenizer.pad({"input_ids": contexts}, return_tensors="pt")
            return self._model.generate(
                **inputs.to(self._device),
                max_new_tokens=max_tokens,
                eos_token_id=self._endings,
                pad_token_id=self._endings[0],
                return_dict_in_generate=True,
                **DECODING | options,
            )

    def _matcher(self, prompt: Prompt) -> LLMatcher | None:
        if prompt.pattern is None:
            return None
        grammar = LLMatcher.grammar_from_regex(prompt.pattern)
        return LLMatcher(self._vocabulary, grammar, log_level=0)  # Its log would quote the text.

    @cached_property
    def _vocabulary(self) -> LLTokenizer:
        size = max(len(self._tokenizer), self._model.config.get_text_config().vocab_size)
        try:
            return from_tokenizer(self._tokenizer, size, self._endings)
        except ValueError as error:
            raise ModelUnavailableError(_CANT_BE_HELD) from error

    def _fits(self, tokens: int, room: int) -> bool:
        return tokens + room <= getattr(self._model.config, "max_position_embeddings", 2048)

    def _rating(self, key: str, digit: int) -> str:
        return f'{{"{key}": {digit}'

    def _question(self, prompt: Prompt, key: str) -> list[int]:
        # The digit is cut off again: tokenizers differ on whether the space goes with it.
        return self._request(prompt, self._rating(key, 1))[:-1]

    def _request(self, prompt: Prompt, opening: str = "") -> list[int]:
        """The prompt, and the opening of the reply."""
        whole = f"{prompt.instructions}\n\n{prompt.material}"
        if not self._tokenizer.chat_template:
            return self._encode(f"{self._tokenizer.bos_token or ''}{whole}\n\n{opening}")
        render = partial(
            self._tokenizer.apply_chat_template,
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
            # Llama's template would otherwise put today's date into every score.
            date_string="1 January 2025",
        )
        try:
            return self._encode(render(prompt.messages) + opening)
        except TemplateError:  # Some templates have no system turn.
            return self._encode(render([{"role": "user", "content": whole}]) + opening)

    def _encode(self, text: str) -> list[int]:
        """The template's markers become control tokens. Quoting keeps them out of other text."""
        options = {"add_special_tokens": False, "split_special_tokens": False, "verbose": False}
        return list(self._tokenizer(text, **options)["input_ids"])


class TextToTextModel(ChatModel):
    """Such as Flan-T5. It has no chat turns and can't write JSON, so its reply is the digit."""

    auto_class = AutoModelForSeq2SeqLM
    keeps_to_patterns = False  # Its vocabulary has no line break.

    def __init__(self, folder: Path, device: torch.device) -> None:
        super().__init__(folder, device)
        self._tokenizer.padding_side = "right"

    def _fits(self, tokens: int, room: int) -> bool:
        """Relative positions set no limit, but attention's memory grows with the square."""
        return tokens <= 1024

    def _rating(self, key: str, digit: int) -> str:
        return str(digit)

    def _question(self, prompt: Prompt, key: str) -> list[int]:
        return self._request(prompt, f"\n{key}, from 1 to 5:")

    def _request(self, prompt: Prompt, opening: str = "") -> list[int]:
        text = f"{prompt.instructions}\n{prompt.material}{opening}"
        return list(self._tokenizer(text, verbose=False)["input_ids"])


def _keep_to_patterns(matchers: list[LLMatcher | None], written: Tensor, logits: Tensor) -> Tensor:
    """Leaves each reply only the likeliest token that its pattern allows, as llguidance finds."""
    for row, matcher in zip(logits, matchers, strict=True):
        if matcher:
            is_allowed = np.frombuffer(matcher.compute_logit_bias(), np.uint8)[: len(row)]
            token = int(np.where(is_allowed, row.cpu().numpy(), -np.inf).argmax())
            if not matcher.is_stopped() and not matcher.consume_token(token):
                raise ModelUnavailableError(_CANT_BE_HELD)
            row.fill_(-torch.inf)[token] = 0
    return logits
