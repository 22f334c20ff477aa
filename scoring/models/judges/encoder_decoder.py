"""A text-to-text model such as Flan-T5 as a judge. It has no chat turns and no prefix to share."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from scoring.errors import ModelUnavailableError
from scoring.models.judges.base import SCALE, Prompt

_PROMPTS_AT_ONCE = 8
# Relative positions set no limit of their own, but attention's memory grows with the square.
_MAX_TOKENS = 1024


class EncoderDecoderModel:
    """Offers what `ChatModel` does. These models can't write JSON, so the reply is the digit."""

    def __init__(self, folder: Path, device: torch.device) -> None:
        self._device = device
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(folder, split_special_tokens=True)
            self._model = AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32)
        except (OSError, ValueError, RuntimeError) as error:
            raise ModelUnavailableError(f"Could not load the model in {folder}: {error}") from error
        self._model.eval().requires_grad_(False).to(device)
        digits = self._tokenizer(list(map(str, SCALE)), add_special_tokens=False)["input_ids"]
        if any(len(tokens) != 1 for tokens in digits):
            raise ModelUnavailableError(f"The model in {folder} has no token for each digit.")
        self._digits = [tokens[0] for tokens in digits]

    def expected_scores(self, questions: Sequence[tuple[Prompt, str]]) -> list[float]:
        texts = [f"{p.instructions}\n{p.material}\n{key}, from 1 to 5:" for p, key in questions]
        scores = torch.full((len(texts),), torch.nan)
        for batch, inputs in self._batches(texts):
            start = torch.full((len(batch), 1), self._model.config.decoder_start_token_id)
            logits = self._model(**inputs, decoder_input_ids=start.to(self._device)).logits
            chances = logits[:, 0, self._digits].softmax(dim=-1).cpu()
            scores[batch] = chances @ torch.tensor(SCALE, dtype=chances.dtype)
        return scores.tolist()

    def replies(self, prompts: Sequence[Prompt], max_tokens: int) -> Iterator[tuple[int, str]]:
        unanswered = set(range(len(prompts)))
        for batch, inputs in self._batches([f"{p.instructions}\n{p.material}" for p in prompts]):
            output = self._model.generate(**inputs, max_new_tokens=max_tokens, do_sample=False)
            texts = self._tokenizer.batch_decode(output, skip_special_tokens=True)
            unanswered.difference_update(batch)
            yield from zip(batch, texts, strict=True)
        yield from ((index, "") for index in sorted(unanswered))

    def _batches(self, texts: list[str]) -> Iterator[tuple[list[int], Any]]:
        """The texts that are short enough to read, padded, with their indices."""
        lengths = list(map(len, self._tokenizer(texts)["input_ids"]))
        readable = [i for i, length in enumerate(lengths) if length <= _MAX_TOKENS]
        readable.sort(key=lengths.__getitem__)
        for start in range(0, len(readable), _PROMPTS_AT_ONCE):
            batch = readable[start : start + _PROMPTS_AT_ONCE]
            inputs = self._tokenizer([texts[i] for i in batch], padding=True, return_tensors="pt")
            yield batch, inputs.to(self._device)
